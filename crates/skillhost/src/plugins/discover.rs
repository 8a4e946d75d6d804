//! Settles on one plugin for each id, and says what is amiss. It runs none of their code.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use skillhost_format::Diagnostic;

use super::finder::Finder;
use super::skill::{PluginSkill, Provider};
use super::{Approval, Scope, wanted};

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
    pub(super) provider: Arc<Provider>,
    pub(super) location: PluginLocation,
    pub(super) path: Option<PathBuf>,
    pub(super) approval: Approval,
    pub(super) skills: Vec<PluginSkill>,
    /// What is wrong with its skills' headers.
    pub(super) findings: Vec<Diagnostic>,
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

    pub(super) fn about(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.path.clone_from(&self.path);
        diagnostic
    }
}

/// One plugin for each id, sorted by id.
pub(crate) fn discover(scope: &Scope, diagnostics: &mut Vec<Diagnostic>) -> Vec<Plugin> {
    let mut candidates = Finder::new(*scope, diagnostics).candidates(diagnostics);
    // An approved file keeps its id, whatever a clone brings along.
    candidates.sort_by_cached_key(|plugin| {
        (plugin.id().to_owned(), plugin.approval != Approval::Granted)
    });
    candidates.dedup_by(|rival, plugin| {
        let is_rival = rival.id() == plugin.id();
        if is_rival {
            let other = plugin
                .path()
                .map_or("one linked into this program".into(), |path| path.display().to_string());
            let message = format!(
                "plugin `{}` is ignored: it has the id of another plugin, {other}",
                rival.id()
            );
            diagnostics.push(rival.about(Diagnostic::warning("plugin-id-taken", message)));
        }
        is_rival
    });

    for plugin in &candidates {
        diagnostics.extend(plugin.findings.iter().cloned().map(|finding| plugin.about(finding)));
        if plugin.approval == Approval::Changed {
            let message = format!(
                "plugin `{0}` is hidden: its file or config has changed since it was approved; see `skillhost plugin inspect {0}`",
                plugin.id()
            );
            diagnostics.push(plugin.about(Diagnostic::warning("plugin-changed", message)));
        }
    }
    diagnostics.extend(wanted::unmet(scope, &candidates));
    candidates
}
