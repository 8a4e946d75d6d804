//! Several messages in one JSON array, which protocol 2025-03-26 allows, on either transport.

use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde_json::value::RawValue;

const MOST_MESSAGES: usize = 1000;
/// The replies are sent together, so all are in memory at once.
const MOST_REPLY_BYTES: usize = 32 << 20;

/// The messages of a batch, or `None` if this is not one.
pub(crate) fn split(json: &[u8]) -> Option<Result<Vec<&RawValue>, ErrorData>> {
    let messages: Vec<&RawValue> = serde_json::from_slice(json).ok()?;
    Some(if (1..=MOST_MESSAGES).contains(&messages.len()) {
        Ok(messages)
    } else {
        let message = format!("a batch must hold from 1 to {MOST_MESSAGES} messages");
        Err(ErrorData::invalid_request(message, None))
    })
}

/// What can be told of a message without understanding it.
#[derive(Default, Deserialize)]
pub(crate) struct Envelope {
    pub(crate) id: Option<RequestId>,
    pub(crate) method: Option<String>,
}

impl Envelope {
    pub(crate) fn of(json: &[u8]) -> Self {
        // serde would also fill the fields from an array.
        let object = Some(json).filter(|json| json.trim_ascii_start().starts_with(b"{"));
        object.and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default()
    }
}

/// A JSON-RPC error as it is sent.
pub(crate) fn failure(error: ErrorData, id: Option<RequestId>) -> Vec<u8> {
    serde_json::to_vec(&ServerJsonRpcMessage::error(error, id)).unwrap_or_default()
}

/// The replies to a batch so far.
#[derive(Default)]
pub(crate) struct Replies(Vec<u8>);

impl Replies {
    pub(crate) fn push(&mut self, id: Option<RequestId>, reply: &[u8]) {
        self.0.push(if self.0.is_empty() { b'[' } else { b',' });
        if self.0.len() + reply.len() <= MOST_REPLY_BYTES {
            self.0.extend(reply);
        } else {
            let most = MOST_REPLY_BYTES >> 20;
            let message = format!("the replies to one batch are past the limit of {most} MiB");
            self.0.extend(failure(ErrorData::invalid_request(message, None), id));
        }
    }

    /// The array. A batch of notifications alone gets none.
    pub(crate) fn finish(mut self) -> Option<Vec<u8>> {
        (!self.0.is_empty()).then(|| {
            self.0.push(b']');
            self.0
        })
    }
}
