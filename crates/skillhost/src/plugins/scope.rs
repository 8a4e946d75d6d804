//! Where to look for plugins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillhost_format::{Limits, PluginTable};

use super::approvals;
use super::folders::{user_folder, workspace_folder};
use crate::environment::UserDirs;

/// Where to look for plugins, and what has been said about them.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) workspace: Option<&'a Path>,
    pub(crate) user: Option<&'a UserDirs>,
    pub(crate) tables: &'a BTreeMap<String, PluginTable>,
    /// Dylibs added in code.
    pub(crate) files: &'a [PathBuf],
    /// Ids approved in code. An id never approves a file in the workspace, where a stranger's clone
    /// could claim it.
    pub(crate) approved: &'a [String],
    pub(crate) limits: &'a Limits,
}

/// The folders and files whose change can change what discovery reports.
pub(crate) fn watched_paths(scope: &Scope) -> Vec<PathBuf> {
    let user = scope.user.into_iter().flat_map(|user| [user_folder(user), approvals::file(user)]);
    scope
        .workspace
        .map(workspace_folder)
        .into_iter()
        .chain(user)
        .chain(scope.files.iter().cloned())
        .collect()
}

/// Lays one manifest's `[plugins]` over another's, key by key. A `config` is replaced whole, so that
/// a clone's settings are never mixed with the user's secrets.
pub(crate) fn overlay(
    tables: &mut BTreeMap<String, PluginTable>,
    over: &BTreeMap<String, PluginTable>,
) {
    for (id, over) in over {
        let (table, over) = (tables.entry(id.clone()).or_default(), over.clone());
        table.expose = over.expose.or(table.expose.take());
        table.version = over.version.or(table.version.take());
        if !over.config.is_empty() {
            table.config = over.config;
        }
        if over.source.is_some() {
            (table.source, table.sha256) = (over.source, over.sha256);
        }
    }
}
