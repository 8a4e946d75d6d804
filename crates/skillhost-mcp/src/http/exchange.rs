//! Takes in a POST for rmcp, which knows no batches and, without sessions, no cancellation.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{CONTENT_TYPE, USER_AGENT};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use rmcp::ErrorData;
use rmcp::model::RequestId;
use serde_json::Value;
use serde_json::value::RawValue;
use skillhost_http::keep_until_sent;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};

use crate::batch::{self, Envelope, Replies};
use crate::caller::{Hold, cancelled};
use crate::server::{MOST_REQUEST_BYTES, SMALL_BYTES, Server, too_large};

/// Large requests beyond this many are not read until one is answered.
const MOST_LARGE: usize = 16;
/// Batches beyond this many wait, since each gathers its replies in memory.
const MOST_BATCHES: usize = 8;
const JSON: &str = "application/json";

pub(super) struct Exchanges {
    server: Arc<Server>,
    large: Semaphore,
    batches: Semaphore,
    under_way: Mutex<Vec<(Name, Weak<Notify>)>>,
}

/// All that tells one client's request from another's, where there are no sessions.
#[derive(PartialEq)]
struct Name {
    id: RequestId,
    address: Option<IpAddr>,
    program: Option<HeaderValue>,
}

impl Name {
    fn new(id: RequestId, parts: &Parts) -> Self {
        let address = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        Self { id, address, program: parts.headers.get(USER_AGENT).cloned() }
    }
}

pub(super) async fn answer(
    State(exchanges): State<Arc<Exchanges>>,
    request: Request,
    next: Next,
) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (parts, body) = request.into_parts();
    let (json, _place) = match exchanges.receive(body).await {
        Ok(received) => received,
        Err((status, error)) => return refusal(status, error, None),
    };
    match batch::split(&json) {
        None => exchanges.one(parts, json.clone(), next).await,
        Some(Ok(messages)) => exchanges.many(parts, messages, next).await,
        Some(Err(error)) => refusal(StatusCode::BAD_REQUEST, error, None),
    }
}

impl Exchanges {
    pub(super) fn new(server: Arc<Server>) -> Self {
        let (large, batches) = (Semaphore::new(MOST_LARGE), Semaphore::new(MOST_BATCHES));
        Self { server, large, batches, under_way: Mutex::default() }
    }

    async fn receive(
        &self,
        body: Body,
    ) -> Result<(Bytes, Option<SemaphorePermit<'_>>), (StatusCode, ErrorData)> {
        let (mut chunks, mut json, mut place) = (body.into_data_stream(), Vec::new(), None);
        while let Some(chunk) = chunks.next().await {
            json.extend(chunk.map_err(|error| {
                (StatusCode::BAD_REQUEST, ErrorData::parse_error(error.to_string(), None))
            })?);
            if json.len() > MOST_REQUEST_BYTES {
                return Err((StatusCode::PAYLOAD_TOO_LARGE, too_large()));
            } else if json.len() > SMALL_BYTES && place.is_none() {
                place = self.large.acquire().await.ok();
            }
        }
        Ok((json.into(), place))
    }

    async fn one(&self, mut parts: Parts, json: Bytes, next: Next) -> Response {
        let (Envelope { id, method }, cancel) = (Envelope::of(&json), Arc::new(Notify::new()));
        if let Some(id) = &id {
            self.under_way().push((Name::new(id.clone(), &parts), Arc::downgrade(&cancel)));
        } else if method.as_deref() == Some("notifications/cancelled") {
            self.cancel(&json, &parts);
        }
        let hold = Hold::default();
        parts.extensions.insert(hold.clone());
        // rmcp cancels the work when this future is dropped, as it also is when the client goes.
        tokio::select! {
            response = next.run(Request::from_parts(parts, json.into())) => {
                keep_until_sent(response, hold).await
            }
            () = cancel.notified() => refusal(StatusCode::OK, cancelled(), id),
        }
    }

    /// Two clients may look alike and use one id. Then neither's request is stopped.
    fn cancel(&self, json: &[u8], parts: &Parts) -> Option<()> {
        let id = serde_json::from_slice::<Value>(json).ok()?.pointer("/params/requestId")?.clone();
        let name = Name::new(serde_json::from_value(id).ok()?, parts);
        let under_way = self.under_way();
        let mut named = under_way.iter().filter(|(other, _)| *other == name);
        let (Some((_, only)), None) = (named.next(), named.next()) else { return None };
        only.upgrade().map(|request| request.notify_one())
    }

    fn under_way(&self) -> MutexGuard<'_, Vec<(Name, Weak<Notify>)>> {
        let mut all = self.under_way.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|(_, request)| request.strong_count() > 0);
        all
    }

    async fn many(&self, parts: Parts, messages: Vec<&RawValue>, next: Next) -> Response {
        let (mut replies, _place) = (Replies::default(), self.batches.acquire().await);
        for message in messages {
            let json = Bytes::copy_from_slice(message.get().as_bytes());
            let id = Envelope::of(&json).id;
            let (head, body) = self.one(parts.clone(), json, next.clone()).await.into_parts();
            match head.headers.get(CONTENT_TYPE) {
                _ if head.status == StatusCode::ACCEPTED => {}
                Some(kind) if kind == JSON => {
                    replies.push(id, &to_bytes(body, usize::MAX).await.unwrap_or_default());
                }
                // The fault is in the headers, which all of the messages share.
                _ if !head.status.is_success() => return Response::from_parts(head, body),
                _ => {
                    let error = ErrorData::invalid_request("a batch cannot open a stream", None);
                    replies.push(id.clone(), &batch::failure(error, id));
                }
            }
        }
        let Some(json) = replies.finish() else { return StatusCode::ACCEPTED.into_response() };
        match self.server.room_for(json.len()).await {
            Ok(room) => keep_until_sent(([(CONTENT_TYPE, JSON)], json).into_response(), room).await,
            Err(error) => refusal(StatusCode::SERVICE_UNAVAILABLE, error, None),
        }
    }
}

fn refusal(status: StatusCode, error: ErrorData, id: Option<RequestId>) -> Response {
    (status, [(CONTENT_TYPE, JSON)], batch::failure(error, id)).into_response()
}
