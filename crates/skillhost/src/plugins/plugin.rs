//! A plugin that was found, with its skills and whether it may run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use skillhost_format::Diagnostic;

use super::approvals::Approval;
use super::skill::{PluginSkill, Provider};

/// Where a plugin was found, in order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PluginLocation {
    /// It is part of the program.
    Linked,
    /// A file that was named.
    File,
    /// In the workspace's `.skillhost/plugins`.
    Workspace,
    /// In the user's plugin folder.
    User,
}

impl std::fmt::Display for PluginLocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Plugin {
    pub(crate) provider: Arc<Provider>,
    pub(crate) location: PluginLocation,
    pub(crate) path: Option<PathBuf>,
    pub(crate) approval: Approval,
    pub(crate) skills: Vec<PluginSkill>,
    /// What is wrong with its skills' headers.
    pub(crate) findings: Vec<Diagnostic>,
}

impl Plugin {
    pub(crate) fn id(&self) -> &str {
        &self.provider.manifest.id
    }

    pub(crate) fn version(&self) -> &semver::Version {
        &self.provider.manifest.version
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn approval(&self) -> Approval {
        self.approval
    }

    pub(crate) fn skills(&self) -> &[PluginSkill] {
        &self.skills
    }

    pub(crate) fn about(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.path.clone_from(&self.path);
        diagnostic
    }
}
