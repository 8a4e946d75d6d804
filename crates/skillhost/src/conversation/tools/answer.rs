//! What the tools share: the shape of a schema, and how a failure is worded.

use serde_json::{Value, json};

use crate::conversation::call::{ToolOutcome, echo};
use crate::conversation::event::Event;
use crate::conversation::state::Conversation;
use crate::error::Error;
use crate::text::did_you_mean;

/// The model is told either outcome. It is a `Result` only so that a failure can leave with `?`.
pub(super) type Answer = Result<ToolOutcome, ToolOutcome>;

impl Conversation {
    /// An error in words for the model, which has no use for the user's hints.
    pub(super) fn refusal(&self, error: &Error) -> ToolOutcome {
        let message = echo(&error.to_string());
        ToolOutcome::error(match error {
            Error::UnknownSkill { nearest, .. } | Error::UnknownFile { nearest, .. } => {
                match did_you_mean(nearest) {
                    Some(suggestion) => format!("{message}; {}", echo(&suggestion)),
                    None => message,
                }
            }
            Error::InvalidPath(_) => message,
            _ if self.options.style.paths => message,
            _ => {
                self.emit(Event::Withheld { message: error.to_string() });
                "that failed on the host's side".to_owned()
            }
        })
    }
}

pub(super) fn schema(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({"type": "object", "properties": {}, "required": required});
    schema["properties"] = properties;
    schema["additionalProperties"] = false.into();
    schema
}
