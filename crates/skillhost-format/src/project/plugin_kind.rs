use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// What a plugin can carry. Each is hidden until a list in `[plugins.ID]` names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PluginKind {
    /// Instructions and files for a model.
    Skill,
    /// A function that a model can call.
    Tool,
    /// A subcommand for people.
    Command,
    /// A template with arguments.
    Prompt,
    /// Allows or denies each tool call.
    Guard,
    /// Observes events.
    Hook,
}

impl PluginKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Skill, Self::Tool, Self::Command, Self::Prompt, Self::Guard, Self::Hook];

    /// The word for it in flags, JSON and the plugin ABI.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Tool => "tool",
            Self::Command => "command",
            Self::Prompt => "prompt",
            Self::Guard => "guard",
            Self::Hook => "hook",
        }
    }

    /// The key of its list in `[plugins.ID]`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Skill => "expose",
            Self::Tool => "tools",
            Self::Command => "commands",
            Self::Prompt => "prompts",
            Self::Guard => "guards",
            Self::Hook => "hooks",
        }
    }

    /// Whether it watches over tool calls. A workspace's list of those adds to the user's, where
    /// its other lists take the place of the user's.
    #[doc(hidden)]
    pub fn oversees(self) -> bool {
        matches!(self, Self::Guard | Self::Hook)
    }
}

impl fmt::Display for PluginKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for PluginKind {
    type Err = UnknownPluginKind;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let mut all = Self::ALL.iter().copied();
        all.find(|kind| kind.as_str().eq_ignore_ascii_case(word)).ok_or(UnknownPluginKind)
    }
}

/// A word names no [`PluginKind`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected skill, tool, command, prompt, guard or hook")]
#[non_exhaustive]
pub struct UnknownPluginKind;
