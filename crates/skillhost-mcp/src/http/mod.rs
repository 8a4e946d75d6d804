//! Streamable HTTP, with no sessions: any replica can answer any request.

mod exchange;
mod guard;
mod options;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::{Router, middleware, routing};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::exchange::Exchanges;
use self::guard::Guard;
pub use self::options::HttpOptions;
use crate::error::Error;
use crate::handler::{Handler, Transport};
use crate::server::{GRACE, MOST_REQUEST_BYTES, Server};

/// How long commands may go on at shutdown. With the grace after it, this stays under the 30 s
/// after which Kubernetes kills a process.
const COMMANDS_GRACE: Duration = Duration::from_secs(20);

/// A server that has its address, and answers once it is [served](Self::serve).
#[derive(Debug)]
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    router: Router,
    server: Arc<Server>,
    client_timeout: Duration,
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
        let (shared, exchanges) = (Arc::clone(&server), Exchanges::new(Arc::clone(&server)));
        let handler = move || {
            Ok(Handler::new(Arc::clone(&shared), Transport::Http { stopping: stopping.clone() }))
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
            .route_layer(middleware::from_fn_with_state(Arc::new(exchanges), exchange::answer))
            .route_layer(middleware::from_fn_with_state(guard, guard::admit))
            .route("/health", routing::get(async || "ok\n"));
        tracing::debug!(%address, "listening");
        Ok(HttpServer {
            listener,
            address,
            router,
            server,
            client_timeout: options.client_timeout,
            stop,
        })
    }
}

impl HttpServer {
    /// The address, with the port that was chosen if it was 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` is ready, and then until the requests under way are answered.
    /// Commands get 20 seconds to end, and clients 5 more to send and to read.
    pub async fn serve(
        self,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> Result<(), Error> {
        let Self { listener, router, server, client_timeout, stop, .. } = self;
        let closing = skillhost_http::serve(listener, router, client_timeout, shutdown).await;
        drop(stop);
        let overdue = async {
            server.commands_ended(COMMANDS_GRACE).await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            () = closing.finished() => {}
            () = overdue => tracing::warn!(
                "requests were cut off at the limit for shutting down: {COMMANDS_GRACE:?} for \
                 commands, then {GRACE:?}"
            ),
        }
        // Those that were cut off are being cancelled.
        server.commands_ended(GRACE).await;
        Ok(())
    }
}
