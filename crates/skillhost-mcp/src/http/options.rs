//! The settings of a server on HTTP.

use std::fmt;
use std::net::SocketAddr;

/// Where a server listens, and whom it answers.
#[derive(Clone)]
#[must_use]
pub struct HttpOptions {
    pub(super) address: SocketAddr,
    pub(super) token: Option<String>,
    pub(super) hosts: Vec<String>,
}

impl HttpOptions {
    /// Listens on this address. Any but a loopback address needs a [token](Self::token).
    pub fn new(address: SocketAddr) -> Self {
        Self { address, token: None, hosts: Vec::new() }
    }

    /// Answers only requests with `Authorization: Bearer TOKEN`.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.token = Some(token.into());
        self
    }

    /// Takes this name in `Host` and `Origin`, on any port, besides loopback and the bound address.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }
}

impl fmt::Debug for HttpOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, hosts, token: _ } = self;
        f.debug_struct("HttpOptions")
            .field("address", address)
            .field("hosts", hosts)
            .finish_non_exhaustive()
    }
}
