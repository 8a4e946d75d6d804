//! Tools, calls and results in the JSON of each model API, so that any client library fits.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;
mod strict;
mod wire;

use serde_json::Value;

use self::wire::Wire;
use crate::conversation::{Conversation, ToolCall, ToolDefinition, ToolOutcome};

/// A model API's way of writing tools, calls and results.
///
/// Where a method takes a `reply`, that is the whole body of the API's response.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Adapter {
    /// OpenAI's Chat Completions, and the many servers that copy it.
    OpenAiChat,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
}

impl Adapter {
    /// The elements of a request's `tools`. Some servers refuse an empty list, so leave that out.
    pub fn tools(self, tools: &[ToolDefinition]) -> Vec<Value> {
        if tools.is_empty() { Vec::new() } else { self.wire().tools(tools) }
    }

    /// The model's own turn, to add to the history. Reasoning and signatures are kept as they came.
    pub fn replay(self, reply: &Value) -> Vec<Value> {
        self.wire().replay(reply)
    }

    /// The reply's calls to functions, in order.
    pub fn calls(self, reply: &Value) -> Vec<ToolCall> {
        self.wire().calls(reply)
    }

    /// The results of all of one reply's calls, to add to the history after its replay.
    pub fn results(self, answered: &[(ToolCall, ToolOutcome)]) -> Vec<Value> {
        if answered.is_empty() { Vec::new() } else { self.wire().results(answered) }
    }

    fn wire(self) -> &'static dyn Wire {
        match self {
            Self::OpenAiChat => &openai_chat::OpenAiChat,
            Self::OpenAiResponses => &openai_responses::OpenAiResponses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
        }
    }
}

/// A model's reply, with its calls answered.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// What to add to the history: the reply, then the results.
    pub messages: Vec<Value>,
    /// Whether the model called no tool, and so has finished.
    pub is_final: bool,
    /// Whether the system prompt must be taken anew before the next request.
    pub system_prompt_changed: bool,
    /// False when the model did nothing but load new skills.
    pub counts_as_step: bool,
}

impl Conversation {
    /// Answers every call in a reply. Those to tools that are not its own go to `host`.
    pub fn answer(
        &mut self,
        adapter: Adapter,
        reply: &Value,
        mut host: impl FnMut(&ToolCall) -> ToolOutcome,
    ) -> Turn {
        let answered = adapter.calls(reply).into_iter().map(|call| {
            let outcome = self.call(&call).unwrap_or_else(|| host(&call));
            (call, outcome)
        });
        let answered: Vec<_> = answered.collect();
        let any = |is: fn(&ToolOutcome) -> bool| answered.iter().any(|(_, outcome)| is(outcome));
        Turn {
            messages: [adapter.replay(reply), adapter.results(&answered)].concat(),
            is_final: answered.is_empty(),
            system_prompt_changed: any(|outcome| outcome.system_prompt_changed),
            counts_as_step: answered.is_empty() || any(|outcome| outcome.counts_as_step),
        }
    }
}
