//! The bodies of requests and replies.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::sync::Notify;

/// How much of a body must come within each timeout. Were any byte enough, a trickle would last.
const STEP: usize = 16 << 10;

/// Answers in the route's place when a request's body stalls or trickles.
pub(crate) async fn pace(
    State(timeout): State<Duration>,
    request: Request,
    next: Next,
) -> Response {
    let stalled = Arc::new(Notify::new());
    let request = request.map(|body| paced(body, timeout, Arc::clone(&stalled)));
    tokio::select! {
        response = next.run(request) => response,
        () = stalled.notified() => {
            let message = format!(
                "the request came too slowly: the limit is {} s for each {} KiB (--client-timeout)\n",
                timeout.as_secs_f64(),
                STEP >> 10,
            );
            (StatusCode::REQUEST_TIMEOUT, [(header::CONNECTION, "close")], message).into_response()
        }
    }
}

fn paced(body: Body, timeout: Duration, stalled: Arc<Notify>) -> Body {
    let start = (body.into_data_stream(), stalled, Duration::ZERO, 0);
    let chunks = stream::unfold(start, move |(mut chunks, stalled, waited, bytes)| async move {
        let (waited, bytes) = if bytes < STEP { (waited, bytes) } else { (Duration::ZERO, 0) };
        let asked = Instant::now();
        let next = tokio::time::timeout(timeout.saturating_sub(waited), chunks.next());
        let Ok(chunk) = next.await else {
            stalled.notify_one();
            return std::future::pending().await;
        };
        let chunk = chunk?;
        let bytes = bytes + chunk.as_ref().map_or(0, Bytes::len);
        Some((chunk, (chunks, stalled, waited + asked.elapsed(), bytes)))
    });
    Body::from_stream(chunks.fuse())
}

/// Keeps `permit` until the reply has left this process or its client has gone. An event stream
/// holds nothing large, and lets go at once.
pub async fn keep_until_sent(response: Response, permit: impl Send + 'static) -> Response {
    struct Kept<T> {
        bytes: Bytes,
        _permit: T,
    }
    impl<T> AsRef<[u8]> for Kept<T> {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }
    if axum::body::HttpBody::size_hint(response.body()).exact().is_none() {
        return response;
    }
    // hyper drops a body as soon as it has taken its bytes, so the permit goes with those.
    let (parts, body) = response.into_parts();
    let Ok(bytes) = axum::body::to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    Response::from_parts(parts, Bytes::from_owner(Kept { bytes, _permit: permit }).into())
}
