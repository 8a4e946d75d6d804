//! Streamable HTTP, with no sessions: any replica can answer any request.

mod guard;
mod options;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::serve::ListenerExt;
use axum::{Router, middleware, routing};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::guard::Guard;
pub use self::options::HttpOptions;
use crate::error::Error;
use crate::handler::{Handler, Transport};
use crate::server::{MOST_REQUEST_BYTES, Server};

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
        // rmcp's own check of hosts is off, since our guard does that and says how to allow one.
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
        tracing::debug!(%address, "listening");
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
