//! The tools through which a model reaches skills.

mod load;
mod read;
mod search;
mod types;

use serde_json::{Value, json};
use types::echo;
pub use types::{ToolCall, ToolDefinition, ToolNames, ToolOutcome};

use crate::error::did_you_mean;
use crate::{Conversation, Error, Event, Skill};

/// Tools that another part of this crate adds to a conversation.
pub(crate) trait Extension: Send + Sync {
    fn tools(&self, conversation: &Conversation) -> Vec<ToolDefinition>;

    /// `None` if the tool is not one of these.
    fn call(&self, conversation: &mut Conversation, call: &ToolCall) -> Option<ToolOutcome>;

    /// Where the model finds a skill's files, if not where they lie on this machine.
    fn folder(&self, _skill: &Skill) -> Option<String> {
        None
    }
}

/// Either way the model is told, but an error can leave early with `?`.
type Answer = Result<ToolOutcome, ToolOutcome>;

impl Conversation {
    /// The tools to offer the model. Loading a skill does not change them.
    pub fn tools(&self) -> Vec<ToolDefinition> {
        let mut tools = Vec::new();
        if self.options.style.command.is_none() {
            let can_load = !self.index.text().is_empty()
                || self.is_stateless() && self.catalog.visible().next().is_some();
            let can_read = can_load || self.active.iter().any(|active| active.has_files);
            // A stateless server's client may cut the index without telling it.
            let can_search = self.index.is_cut() || self.is_stateless() && can_load;
            tools.extend(can_load.then(|| load::definition(self)));
            tools.extend(can_read.then(|| read::definition(self)));
            tools.extend(can_search.then(|| search::definition(self)));
        }
        tools.extend(self.options.extensions.iter().flat_map(|extension| extension.tools(self)));
        tools
    }

    /// Answers a call to one of its tools, or returns `None` if the tool is one of yours.
    ///
    /// Whatever goes wrong is an outcome with `is_error`, in words for the model.
    pub fn call(&mut self, call: &ToolCall) -> Option<ToolOutcome> {
        let names = &self.options.style.names;
        let (Ok(outcome) | Err(outcome)) = match &call.name {
            name if *name == names.load => load::call(self, call),
            name if *name == names.read => read::call(self, call),
            name if *name == names.search => search::call(self, call),
            _ => {
                let mut extensions = self.options.extensions.clone().into_iter();
                Ok(extensions.find_map(|extension| extension.call(self, call))?)
            }
        };
        if outcome.is_error {
            self.emit(Event::Failed { tool: call.name.clone(), message: outcome.text.clone() });
        }
        Some(outcome)
    }

    /// An error in words for the model, which has no use for the user's hints.
    pub(crate) fn refusal(&self, error: &Error) -> ToolOutcome {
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

fn schema(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({"type": "object", "properties": {}, "required": required});
    schema["properties"] = properties;
    schema["additionalProperties"] = false.into();
    schema
}
