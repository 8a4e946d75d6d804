//! Who may talk to the server, and what a browser may do with its answers.
//!
//! The token is the first part of every path. A cookie would be sent to every other server on this
//! host too, since cookies take no notice of ports.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

pub(super) struct Guard {
    pub(super) token: String,
    /// Is exchanged for the token, once.
    pub(super) ticket: String,
    is_ticket_spent: AtomicBool,
}

impl Guard {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { token: secret()?, ticket: secret()?, is_ticket_spent: false.into() })
    }

    /// Takes the token off the request's path, or answers in the routes' place.
    fn intercept(&self, request: &mut Request) -> Option<Response> {
        if !is_from_this_page(request.headers()) {
            return Some(refusal("This page answers only to its own address."));
        }
        let target = request.uri().path_and_query().map_or("", |target| target.as_str());
        let target = target.trim_start_matches('/');
        let (secret, rest) = target.split_at(target.find('/').unwrap_or(target.len()));
        let is = |expected: &str| bool::from(secret.as_bytes().ct_eq(expected.as_bytes()));
        let is_ticket = is(&self.ticket) && !self.is_ticket_spent.swap(true, Ordering::Relaxed);
        if !is_ticket && !is(&self.token) {
            return Some(refusal(
                "Open the whole address that `skillhost ui` printed. It changes with each run.",
            ));
        }
        match rest.parse() {
            Ok(uri) if !is_ticket => *request.uri_mut() = uri,
            _ => return Some(Redirect::to(&format!("/{}/", self.token)).into_response()),
        }
        None
    }
}

pub(super) async fn protect(
    State(guard): State<Arc<Guard>>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.intercept(&mut request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        let entry = response.headers_mut().entry(HeaderName::from_static(name));
        entry.or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Whether `Host` names loopback, on any port so that a tunnel works, and `Origin` agrees with it.
fn is_from_this_page(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else {
        return false;
    };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    ["127.0.0.1", "localhost", "[::1]"].contains(&name.map_or(host, |(name, _)| name))
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

fn refusal(message: &'static str) -> Response {
    (StatusCode::FORBIDDEN, message).into_response()
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}
