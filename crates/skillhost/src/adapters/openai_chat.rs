//! OpenAI's Chat Completions.

use serde_json::{Value, json};

use super::strict;
use super::wire::{Wire, call, elements, flagged_text};
use crate::conversation::{ToolCall, ToolDefinition, ToolOutcome};

pub(super) struct OpenAiChat;

impl Wire for OpenAiChat {
    fn tools(&self, tools: &[ToolDefinition]) -> Vec<Value> {
        let tool = |tool| json!({"type": "function", "function": strict::function(tool)});
        tools.iter().map(tool).collect()
    }

    fn replay(&self, reply: &Value) -> Vec<Value> {
        let Some(mut message) = reply["choices"][0]["message"].as_object().cloned() else {
            return Vec::new();
        };
        // Servers send these empty, and then refuse them so in a request.
        message.retain(|key, value| key == "content" || !(value.is_null() || *value == json!([])));
        vec![message.into()]
    }

    fn calls(&self, reply: &Value) -> Vec<ToolCall> {
        let calls = elements(&reply["choices"][0]["message"]["tool_calls"]);
        calls
            .filter_map(|item| Some((&item["id"], item.get("function")?)))
            .map(|(id, function)| call(id, &function["name"], &function["arguments"]))
            .collect()
    }

    fn results(&self, answered: &[(ToolCall, ToolOutcome)]) -> Vec<Value> {
        let message = |(call, outcome): &(ToolCall, _)| json!({"role": "tool", "tool_call_id": call.id, "content": flagged_text(outcome)});
        answered.iter().map(message).collect()
    }
}
