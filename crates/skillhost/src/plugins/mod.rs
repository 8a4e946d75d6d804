//! Plugins: found by reading their files, run only once approved, and loaded only when needed.
//!
//! Nothing here decides who sees a skill; the gate does, from what [`discover`] reports.

#![cfg_attr(not(feature = "registry"), allow(dead_code, reason = "only management writes"))]

mod approvals;
mod binary;
mod config;
mod discover;
mod error;
mod finder;
mod folders;
mod loader;
#[cfg(feature = "registry")]
mod manage;
mod manifest;
mod protocol;
mod skill;
mod wanted;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillhost_format::{Limits, PluginTable};

pub use approvals::Approval;
pub use discover::PluginLocation;
pub(crate) use discover::{Plugin, discover};
pub use error::PluginError;
pub(crate) use folders::skills_cache;
#[cfg(feature = "registry")]
pub use manage::{
    PluginCheck, PluginEnableOptions, PluginInfo, PluginInstallOptions, PluginList, PluginOutcome,
    PluginSkillChanges, PluginSkillInfo, PluginSource, PluginState, Plugins, SkillForecast,
};
pub(crate) use skill::PluginSkill;

use crate::UserDirs;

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

/// The folders and files whose change can change what [`discover`] reports.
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

fn workspace_folder(workspace: &Path) -> PathBuf {
    workspace.join(".skillhost").join("plugins")
}

fn user_folder(user: &UserDirs) -> PathBuf {
    user.state.join("plugins")
}

/// One spelling for a workspace, however it was reached.
fn workspace_key(workspace: &Path) -> String {
    workspace.canonicalize().as_deref().unwrap_or(workspace).to_string_lossy().into_owned()
}

/// Untrusted text as one word of a command that the user is told to type.
fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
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

/// Waits for a lock file, which is held until the result is dropped.
fn lock(folder: &Path, name: &str) -> std::io::Result<fs_err::File> {
    fs_err::create_dir_all(folder)?;
    let lock = fs_err::File::create(folder.join(name))?;
    lock.file().lock()?;
    Ok(lock)
}

/// Writes beside `path` and renames, so that a reader sees the old file or the new one.
fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs_err::create_dir_all(folder)?;
    // Opened by hand for the usual permissions; a temporary file's are the owner's alone.
    let mut staged =
        tempfile::Builder::new().make_in(folder, |name| fs_err::File::create_new(name))?;
    std::io::Write::write_all(&mut staged, bytes)?;
    staged.as_file().sync_all()?;
    fs_err::rename(staged.into_temp_path(), path)
}
