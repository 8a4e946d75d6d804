//! Where a skill comes from.

use std::fmt;

use serde::Serialize;

/// Where a skill was found, in order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// The program added it in code.
    Host,
    /// One of the workspace's usual folders.
    Workspace,
    /// A root that was asked for.
    Extra,
    /// One of the usual folders in the user's home.
    Home,
    /// A plugin.
    Plugin,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
