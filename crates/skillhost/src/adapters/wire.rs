//! What every adapter implements, and the pieces that they share.

use serde_json::Value;

use crate::conversation::{ToolCall, ToolDefinition, ToolOutcome};

/// What each API does in its own way.
pub(super) trait Wire {
    fn tools(&self, tools: &[ToolDefinition]) -> Vec<Value>;
    fn replay(&self, reply: &Value) -> Vec<Value>;
    fn calls(&self, reply: &Value) -> Vec<ToolCall>;
    fn results(&self, answered: &[(ToolCall, ToolOutcome)]) -> Vec<Value>;
}

/// The elements of what should be an array.
pub(super) fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// A call with no name is still one that the API wants answered.
pub(super) fn call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    let call = ToolCall::new(name.as_str().unwrap_or_default(), arguments.clone());
    ToolCall { id: id.as_str().map(str::to_owned), ..call }
}

/// For an API whose results have no flag for failure.
pub(super) fn flagged_text(outcome: &ToolOutcome) -> String {
    if outcome.is_error { format!("Error: {}", outcome.text) } else { outcome.text.clone() }
}
