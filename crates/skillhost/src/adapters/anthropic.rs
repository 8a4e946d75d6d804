//! Anthropic's Messages.

use serde_json::{Value, json};

use super::wire::{Wire, call, elements};
use crate::conversation::{ToolCall, ToolDefinition, ToolOutcome};

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn tools(&self, tools: &[ToolDefinition]) -> Vec<Value> {
        let tool = |ToolDefinition { name, description, parameters, .. }: &_| json!({"name": name, "description": description, "input_schema": parameters});
        tools.iter().map(tool).collect()
    }

    fn replay(&self, reply: &Value) -> Vec<Value> {
        // A turn can end with no content, which a request may not hold.
        let content = reply["content"].as_array().filter(|content| !content.is_empty());
        Vec::from_iter(content.map(|content| json!({"role": "assistant", "content": content})))
    }

    fn calls(&self, reply: &Value) -> Vec<ToolCall> {
        let calls = elements(&reply["content"]).filter(|block| block["type"] == "tool_use");
        calls.map(|block| call(&block["id"], &block["name"], &block["input"])).collect()
    }

    fn results(&self, answered: &[(ToolCall, ToolOutcome)]) -> Vec<Value> {
        let block = |(call, outcome): &(ToolCall, ToolOutcome)| {
            json!({
                "type": "tool_result",
                "tool_use_id": call.id,
                "content": outcome.text,
                "is_error": outcome.is_error,
            })
        };
        vec![json!({"role": "user", "content": Value::from_iter(answered.iter().map(block))})]
    }
}
