//! OpenAI's Responses.

use serde_json::{Value, json};

use super::strict;
use super::wire::{Wire, call, elements, flagged_text};
use crate::conversation::{ToolCall, ToolDefinition, ToolOutcome};

pub(super) struct OpenAiResponses;

impl Wire for OpenAiResponses {
    fn tools(&self, tools: &[ToolDefinition]) -> Vec<Value> {
        let tool = |tool| {
            let mut function = strict::function(tool);
            function["type"] = "function".into();
            function
        };
        tools.iter().map(tool).collect()
    }

    fn replay(&self, reply: &Value) -> Vec<Value> {
        elements(&reply["output"]).cloned().collect()
    }

    fn calls(&self, reply: &Value) -> Vec<ToolCall> {
        let calls = elements(&reply["output"]).filter(|item| item["type"] == "function_call");
        calls.map(|item| call(&item["call_id"], &item["name"], &item["arguments"])).collect()
    }

    fn results(&self, answered: &[(ToolCall, ToolOutcome)]) -> Vec<Value> {
        let item = |(call, outcome): &(ToolCall, _)| {
            let output = flagged_text(outcome);
            json!({"type": "function_call_output", "call_id": call.id, "output": output})
        };
        answered.iter().map(item).collect()
    }
}
