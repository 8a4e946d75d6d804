//! What ties a request's work to its client: whether it still wants the reply, and has read it.

use std::sync::{Arc, OnceLock};

use axum::http::request::Parts;
use rmcp::model::ErrorCode;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

/// What a reply takes up. The transport keeps a clone until the reply is written.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hold {
    /// Bounds the unread replies of a client that can ask again before it has read.
    pipeline: Option<Arc<Semaphore>>,
    place: Arc<OnceCell<Option<OwnedSemaphorePermit>>>,
    room: Arc<OnceLock<Option<OwnedSemaphorePermit>>>,
}

impl Hold {
    pub(crate) fn within(pipeline: &Arc<Semaphore>) -> Self {
        Self { pipeline: Some(Arc::clone(pipeline)), ..Self::default() }
    }

    /// Waits until the client has read enough of its earlier replies.
    pub(crate) async fn take_place(&self) {
        let place = async || self.pipeline.clone()?.acquire_owned().await.ok();
        self.place.get_or_init(place).await;
    }

    pub(crate) fn keep(&self, room: Option<OwnedSemaphorePermit>) {
        self.room.set(room).ok();
    }
}

/// The default is for the server's own work, which nobody cancels or reads.
#[derive(Debug, Clone, Default)]
pub(crate) struct Caller {
    pub(crate) hold: Hold,
    cancellation: CancellationToken,
}

impl Caller {
    pub(crate) fn of(context: &RequestContext<RoleServer>) -> Self {
        let over_http = || context.extensions.get::<Parts>()?.extensions.get::<Hold>();
        let hold = context.extensions.get::<Hold>().or_else(over_http);
        Self { hold: hold.cloned().unwrap_or_default(), cancellation: context.ct.clone() }
    }

    /// Gives up on `work` when the client cancels the request, or goes.
    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, ErrorData> {
        self.cancellation.run_until_cancelled(work).await.ok_or_else(cancelled)
    }
}

/// MCP has no code for this, so it is the Language Server Protocol's.
pub(crate) fn cancelled() -> ErrorData {
    ErrorData::new(ErrorCode(-32800), "the request was cancelled", None)
}
