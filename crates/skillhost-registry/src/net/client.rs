//! The HTTP client, set up from the variables that the fetcher was given.

use std::path::PathBuf;

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use reqwest::{NoProxy, Proxy};
use url::Url;

use super::git_config::GitConfig;
use super::tls;
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::redact::redact;

/// Some hosts serve git's protocol only to clients that call themselves git.
const USER_AGENT: &str = concat!("git/2.0 (skillhost ", env!("CARGO_PKG_VERSION"), ")");

/// Why such a redirect is not followed.
pub(crate) const DOWNGRADE: &str = "it redirects from https to plain http";

/// What git's configuration says for one URL. URLs that agree in it share a client.
#[derive(Debug)]
pub(super) struct Settings<'a> {
    /// An empty one turns proxies off.
    proxy: Option<&'a str>,
    authorities: Vec<PathBuf>,
}

impl<'a> Settings<'a> {
    pub(super) fn of(url: &Url, git_config: &'a GitConfig) -> Self {
        let authorities = ["sslcainfo", "sslcapath"].map(|name| git_config.http_path(name, url));
        let authorities = authorities.into_iter().flatten().collect();
        Self { proxy: git_config.http("proxy", url), authorities }
    }
}

pub(super) fn build(context: &Context, settings: &Settings) -> Result<Client> {
    let variable = |name: &str| {
        context.variables.text(name).or_else(|| context.variables.text(&name.to_uppercase()))
    };
    let mut builder = Client::builder()
        .user_agent(USER_AGENT)
        .timeout(context.silence())
        .redirect(without_downgrades())
        .tls_backend_preconfigured(tls::config(context, &settings.authorities)?)
        .no_proxy();
    // The first that applies is used.
    let proxies = [
        settings.proxy.map(|url| (url, Proxy::all(url))),
        variable("https_proxy").map(|url| (url, Proxy::https(url))),
        variable("http_proxy").map(|url| (url, Proxy::http(url))),
        variable("all_proxy").map(|url| (url, Proxy::all(url))),
    ];
    for (url, proxy) in proxies.into_iter().flatten().take_while(|(url, _)| !url.is_empty()) {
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
            attempt.error(DOWNGRADE)
        } else {
            Policy::default().redirect(attempt)
        }
    })
}
