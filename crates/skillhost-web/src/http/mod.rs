//! The server: it guards each request, and hands it to a blocking function in `pages`.

mod assets;
mod form;
mod guard;
mod routes;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use axum::{Router, middleware};
use skillhost::{CatalogBuilder, Error, Workspace};
use skillhost_http::CLIENT_TIMEOUT;

use self::guard::Guard;
use crate::app::App;

/// The web page of one workspace, on loopback.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    guard: Arc<Guard>,
    app: Arc<App>,
    client_timeout: Duration,
}

impl Server {
    /// Builds `catalog`, which should be the workspace's, and listens on a port of `127.0.0.1`.
    /// With 0, the system chooses the port.
    pub fn bind(workspace: Workspace, catalog: CatalogBuilder, port: u16) -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}"))
        })?;
        listener.set_nonblocking(true)?;
        let guard = Arc::new(Guard::new()?);
        let app = Arc::new(App::new(workspace, catalog, format!("/{}/", guard.token))?);
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            guard,
            app,
            client_timeout: CLIENT_TIMEOUT,
        })
    }

    /// Sets how long a client may idle, or stall in sending or reading. The default is 30 seconds.
    #[must_use]
    pub fn client_timeout(self, timeout: Duration) -> Self {
        Self { client_timeout: timeout, ..self }
    }

    /// The page's address. It holds this run's token: whoever knows it can act as the user.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.guard.token)
    }

    /// An address that leads to [`Self::url`] once. Give this one to a browser on its command line,
    /// which other users of the machine can read.
    pub fn one_time_url(&self) -> String {
        format!("http://{}/{}/", self.address, self.guard.ticket)
    }

    /// Serves for ever, on a runtime of its own. Within tokio, use [`Self::serve`].
    pub fn run(self) -> Result<(), Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(self.serve())
    }

    /// Serves until the future is dropped.
    pub async fn serve(self) -> Result<(), Error> {
        // The guard changes the path, so it must run before the routes look at it.
        let guarded = Router::new()
            .fallback_service(routes::router(self.app))
            .layer(middleware::from_fn_with_state(self.guard, guard::protect));
        let (listener, never) =
            (tokio::net::TcpListener::from_std(self.listener)?, std::future::pending());
        skillhost_http::serve(listener, guarded, self.client_timeout, never).await.finished().await;
        Ok(())
    }
}

impl fmt::Debug for Server {
    /// Leaves out the token.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}
