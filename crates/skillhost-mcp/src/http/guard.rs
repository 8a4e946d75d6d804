//! Who may talk to the server: `Host`, `Origin` and the bearer token.
//!
//! A web page can reach loopback by pointing a name of its own there, so names must be known.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use skillhost::format::Digest;
use subtle::ConstantTimeEq;
use url::{Host, Url};

use super::options::HttpOptions;
use crate::error::Error;

pub(super) struct Guard {
    hosts: Vec<Host>,
    /// Whether it listens on all of the machine's addresses, which it does not know.
    takes_any_address: bool,
    /// The token's digest. Digests are all of one length, so the time to compare them reveals nothing.
    token: Option<String>,
}

impl Guard {
    pub(super) fn new(options: &HttpOptions) -> Result<Self, Error> {
        let HttpOptions { address, token, hosts, .. } = options;
        match token {
            None if !address.ip().to_canonical().is_loopback() => {
                return Err(Error::NeedsToken { address: *address });
            }
            Some(token)
                if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                return Err(Error::InvalidToken);
            }
            _ => {}
        }
        let own = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into(), address.ip()];
        let own = own.map(|ip| match ip {
            IpAddr::V4(ip) => Host::Ipv4(ip),
            IpAddr::V6(ip) => Host::Ipv6(ip),
        });
        let named = ["localhost"].into_iter().chain(hosts.iter().map(String::as_str));
        let named = named.map(|name| host(name).ok_or(Error::InvalidHost { host: name.into() }));
        Ok(Self {
            hosts: named.chain(own.map(Ok)).collect::<Result<_, _>>()?,
            takes_any_address: address.ip().is_unspecified(),
            token: token.as_deref().map(digest),
        })
    }

    fn knows_host(&self, request: &Request) -> bool {
        let mut given = request.headers().get_all(HOST).iter();
        let (Some(given), None) = (given.next(), given.next()) else { return false };
        given.to_str().ok().and_then(host).is_some_and(|host| {
            self.hosts.contains(&host) || self.takes_any_address && !matches!(host, Host::Domain(_))
        })
    }

    /// Only browsers send an origin, so a request without one passes.
    fn knows_origin(&self, request: &Request) -> bool {
        let host =
            |origin: &HeaderValue| Some(Url::parse(origin.to_str().ok()?).ok()?.host()?.to_owned());
        let mut origins = request.headers().get_all(ORIGIN).iter();
        origins.all(|origin| host(origin).is_some_and(|host| self.hosts.contains(&host)))
    }

    fn has_token(&self, request: &Request) -> bool {
        let Some(expected) = &self.token else { return true };
        let given = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        given.and_then(|value| value.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && digest(token.trim()).as_bytes().ct_eq(expected.as_bytes()).into()
        })
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let forbid = |what| {
        tracing::debug!("refused a request for its {what}");
        let message = format!("unknown {what}; `skillhost serve --allow-host NAME` allows one\n");
        (StatusCode::FORBIDDEN, message).into_response()
    };
    if !guard.knows_host(&request) {
        forbid("Host")
    } else if !guard.knows_origin(&request) {
        forbid("Origin")
    } else if !guard.has_token(&request) {
        tracing::debug!("refused a request for its token");
        let challenge = [(WWW_AUTHENTICATE, "Bearer")];
        (StatusCode::UNAUTHORIZED, challenge, "the bearer token is missing or wrong\n")
            .into_response()
    } else {
        next.run(request).await
    }
}

/// The host of `name` or `name:port`.
fn host(authority: &str) -> Option<Host> {
    let is_plain = !authority.contains(['@', '*']);
    Host::parse(authority.parse::<Authority>().ok().filter(|_| is_plain)?.host()).ok()
}

fn digest(token: &str) -> String {
    Digest::of_bytes(token.as_bytes()).hex()
}
