//! The settings of a server on HTTP.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use skillhost_http::CLIENT_TIMEOUT;

/// Where a server listens, and whom it answers.
#[derive(Clone)]
#[must_use]
pub struct HttpOptions {
    pub(super) address: SocketAddr,
    pub(super) token: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) client_timeout: Duration,
}

impl HttpOptions {
    /// Listens on this address. Any but a loopback address needs a [token](Self::token).
    pub fn new(address: SocketAddr) -> Self {
        Self { address, token: None, hosts: Vec::new(), client_timeout: CLIENT_TIMEOUT }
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

    /// Sets how long a client may idle, or stall in sending or reading. The default is 30 seconds.
    pub fn client_timeout(mut self, timeout: Duration) -> Self {
        self.client_timeout = timeout;
        self
    }
}

impl fmt::Debug for HttpOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, hosts, client_timeout, token: _ } = self;
        f.debug_struct("HttpOptions")
            .field("address", address)
            .field("hosts", hosts)
            .field("client_timeout", client_timeout)
            .finish_non_exhaustive()
    }
}
