//! Streamable HTTP, with no sessions: any replica can answer any request.

mod guard;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::serve::ListenerExt;
use axum::{Router, middleware, routing};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::guard::Guard;
use crate::handler::{Handler, Transport};
use crate::server::MOST_REQUEST_BYTES;
use crate::{Error, Server};

/// Where a server listens, and whom it answers.
#[derive(Clone)]
#[must_use]
pub struct HttpOptions {
    address: SocketAddr,
    token: Option<String>,
    hosts: Vec<String>,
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

/// A server that has its address, and answers once it is [served](Self::serve).
#[derive(Debug)]
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    router: Router,
    stop: watch::Sender<()>,
}

impl Server {
    /// Starts listening. The endpoint is `/mcp`, and `/health` answers anyone.
    pub async fn bind(self, options: HttpOptions) -> Result<HttpServer, Error> {
        let guard = Arc::new(Guard::new(&options)?);
        let cannot_listen = |cause| Error::Listen { address: options.address, cause };
        let listener = TcpListener::bind(options.address).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;

        let (server, (stop, stopping)) = (Arc::new(self), watch::channel(()));
        let handler = move || {
            Ok(Handler::new(Arc::clone(&server), Transport::Http { stopping: stopping.clone() }))
        };
        // The guard checks hosts, and can say how to allow one.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MOST_REQUEST_BYTES);
        let service =
            StreamableHttpService::new(handler, NeverSessionManager::default().into(), config);
        let router = Router::new()
            .route_service("/", service.clone())
            .route_service("/mcp", service)
            .route_layer(middleware::from_fn_with_state(guard, guard::admit))
            .route("/health", routing::get(async || "ok\n"));
        Ok(HttpServer { listener, address, router, stop })
    }
}

impl HttpServer {
    /// The address, with the port that was chosen if it was 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` is ready, and then until the requests under way are answered.
    pub async fn serve(
        self,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> Result<(), Error> {
        let Self { listener, address, router, stop } = self;
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, router).with_graceful_shutdown(async move {
            shutdown.await;
            drop(stop);
        });
        serving.await.map_err(|cause| Error::Listen { address, cause })
    }
}
