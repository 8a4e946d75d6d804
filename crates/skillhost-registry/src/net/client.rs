//! The HTTP client, set up from the variables that the fetcher was given.

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use reqwest::{NoProxy, Proxy};

use super::tls;
use crate::error::Result;
use crate::{Fetcher, SourceError};

/// Some hosts serve git's protocol only to clients that call themselves git.
const USER_AGENT: &str = concat!("git/2.0 (skillhost ", env!("CARGO_PKG_VERSION"), ")");

pub(super) fn build(fetcher: &Fetcher) -> Result<Client> {
    let variable = |name: &str| {
        fetcher.variables.text(name).or_else(|| fetcher.variables.text(&name.to_uppercase()))
    };
    let mut builder = Client::builder()
        .user_agent(USER_AGENT)
        .timeout(fetcher.silence())
        .redirect(without_downgrades())
        .tls_backend_preconfigured(tls::config(fetcher)?)
        .no_proxy();
    // The first that applies is used.
    let proxies = [
        fetcher.git_config().for_every_host("proxy").map(|url| (url, Proxy::all(url))),
        variable("https_proxy").map(|url| (url, Proxy::https(url))),
        variable("http_proxy").map(|url| (url, Proxy::http(url))),
        variable("all_proxy").map(|url| (url, Proxy::all(url))),
    ];
    for (url, proxy) in proxies.into_iter().flatten() {
        let proxy =
            proxy.map_err(|_| SourceError::unreadable(&super::redact(url), "is not a proxy"))?;
        builder =
            builder.proxy(proxy.no_proxy(variable("no_proxy").and_then(NoProxy::from_string)));
    }
    Ok(builder.build().map_err(std::io::Error::other)?)
}

fn without_downgrades() -> Policy {
    Policy::custom(|attempt| {
        let was_secure = attempt.previous().iter().any(|url| url.scheme() == "https");
        if was_secure && attempt.url().scheme() != "https" {
            attempt.error("it redirects from https to plain http")
        } else {
            Policy::default().redirect(attempt)
        }
    })
}
