//! What a program can observe in a conversation.

use serde::{Deserialize, Serialize};

/// Something that happened in a [`Conversation`](crate::Conversation).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Event {
    /// A skill's text was given to the model.
    #[non_exhaustive]
    Activated { skill: String, by: Activator },
    /// A skill is no longer active.
    #[non_exhaustive]
    Deactivated { skill: String },
    /// The model read one of a skill's files.
    #[non_exhaustive]
    FileRead { skill: String, path: String },
    /// The model searched, and found the skills of these names.
    #[non_exhaustive]
    Searched { query: String, found: Vec<String> },
    /// A call to a tool was answered with this error.
    #[non_exhaustive]
    Failed { tool: String, message: String },
    /// The cause of the failure that follows, kept from the model because it may hold a path.
    #[non_exhaustive]
    Withheld { message: String },
}

/// What made a skill active.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activator {
    /// The profile or the options put it in every prompt.
    Always,
    /// The model loaded it.
    Model,
    /// The program activated or invoked it.
    Program,
    /// It was among the best for a task.
    Routing,
}
