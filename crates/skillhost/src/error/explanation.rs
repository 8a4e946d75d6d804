//! The gate's verdict in words, which an error about a hidden skill carries.

use serde::Serialize;

/// Why a skill is in its state, and what would change that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The state and its cause, such as "hidden: it was disabled".
    pub summary: String,
    /// The command or the edit that changes it.
    pub remedy: Option<String>,
    /// Set when an agent that reads skill folders by itself can still see a hidden skill.
    pub caveat: Option<String>,
}
