//! The HTTP client, set up from the variables that the fetcher was given.

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use reqwest::{NoProxy, Proxy};

use super::git_config::GitConfig;
use super::tls;
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::redact::redact;

/// Some hosts serve git's protocol only to clients that call themselves git.
const USER_AGENT: &str = concat!("git/2.0 (skillhost ", env!("CARGO_PKG_VERSION"), ")");

pub(super) fn build(context: &Context, git_config: &GitConfig) -> Result<Client> {
    let variable = |name: &str| {
        context.variables.text(name).or_else(|| context.variables.text(&name.to_uppercase()))
    };
    let mut builder = Client::builder()
        .user_agent(USER_AGENT)
        .timeout(context.silence())
        .redirect(without_downgrades())
        .tls_backend_preconfigured(tls::config(context, git_config)?)
        .no_proxy();
    // The first that applies is used.
    let proxies = [
        git_config.for_every_host("proxy").map(|url| (url, Proxy::all(url))),
        variable("https_proxy").map(|url| (url, Proxy::https(url))),
        variable("http_proxy").map(|url| (url, Proxy::http(url))),
        variable("all_proxy").map(|url| (url, Proxy::all(url))),
    ];
    for (url, proxy) in proxies.into_iter().flatten() {
        let proxy = proxy.map_err(|_| SourceError::unreadable(&redact(url), "is not a proxy"))?;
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
