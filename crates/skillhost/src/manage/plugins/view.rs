//! The settings and plugins as they are at one moment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillhost_format::{Digest, Limits, PluginTable, nearest};

use skillhost_plugin::__private::linked;

use super::info::{PluginInfo, PluginSkillChanges, revisions};
use crate::error::{Error, PluginError};
use crate::plugins::finder::Finder;
use crate::plugins::manifest::Manifest;
use crate::plugins::{Approval, Plugin, PluginLocation, Scope, binary, overlay, wanted};
use crate::workspace::Workspace;

pub(super) struct View<'a> {
    workspace: &'a Workspace,
    pub(super) user_tables: BTreeMap<String, PluginTable>,
    /// The user's, overlaid by the workspace's unless the view is global.
    pub(super) tables: BTreeMap<String, PluginTable>,
    pub(super) limits: Limits,
}

impl<'a> View<'a> {
    pub(super) fn new(workspace: &'a Workspace, global: bool) -> Result<Self, Error> {
        let config = workspace.user_config()?;
        let mut tables = config.plugins.clone();
        if !global {
            overlay(&mut tables, &workspace.manifest()?.plugins);
        }
        Ok(Self { workspace, tables, user_tables: config.plugins, limits: config.limits })
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope {
            workspace: Some(self.workspace.root()),
            user: self.workspace.user(),
            tables: &self.tables,
            files: &[],
            approved: &[],
            limits: &self.limits,
        }
    }

    pub(super) fn finder(&self) -> Finder<'_> {
        Finder::new(self.scope(), &mut Vec::new())
    }

    pub(super) fn expose(&self, id: &str) -> Option<&[String]> {
        self.tables.get(id)?.expose.as_deref()
    }

    /// The plugins with this id, starting with the one that discovery takes. Never empty.
    pub(super) fn with_id(&self, id: &str) -> Result<Vec<Plugin>, PluginError> {
        let mut diagnostics = Vec::new();
        let (mut found, others): (Vec<_>, Vec<_>) = self
            .finder()
            .candidates(&mut diagnostics)
            .into_iter()
            .partition(|plugin| plugin.id() == id);
        found.sort_by_key(|plugin| plugin.approval() != Approval::Granted);
        if !found.is_empty() {
            return Ok(found);
        }
        let refusal = diagnostics.into_iter().find_map(|refusal| {
            let path = refusal.path.filter(|path| is_file_of(path, id))?;
            Some(PluginError::Unusable { path, cause: refusal.message })
        });
        Err(refusal.unwrap_or_else(|| PluginError::Unknown {
            id: id.into(),
            install: self.tables.get(id).and_then(|table| wanted::install_command(id, table)),
            nearest: nearest(id, others.iter().map(Plugin::id)),
        }))
    }

    /// Reads a file once, so that the hash is of the plugin that is returned.
    pub(super) fn read(
        &self,
        path: &Path,
        location: PluginLocation,
    ) -> Result<(Plugin, Vec<u8>), PluginError> {
        let bytes = binary::read(path, &self.limits)?;
        Ok((self.usable(&bytes, path, location)?, bytes))
    }

    pub(super) fn usable(
        &self,
        bytes: &[u8],
        path: &Path,
        location: PluginLocation,
    ) -> Result<Plugin, PluginError> {
        match self.finder().examine_bytes(bytes, path, location)? {
            (plugin, problems) if problems.is_empty() => Ok(plugin),
            (_, problems) => {
                Err(PluginError::Unusable { path: path.into(), cause: problems.join("; ") })
            }
        }
    }

    pub(super) fn sha256(&self, plugin: &Plugin) -> Option<Digest> {
        Some(Digest::of_bytes(&binary::read(plugin.path()?, &self.limits).ok()?))
    }

    pub(super) fn describe(
        &self,
        finder: &Finder,
        plugin: &Plugin,
        sha256: Option<Digest>,
    ) -> PluginInfo {
        let approved =
            finder.records(plugin.id()).last().filter(|_| plugin.approval() == Approval::Changed);
        let changes = approved.zip(sha256).map(|(record, sha256)| {
            PluginSkillChanges::between(&record.skills, &revisions(plugin, sha256))
        });
        PluginInfo { changes, ..PluginInfo::new(plugin, self.tables.get(plugin.id()), sha256) }
    }
}

/// Whether a file is this plugin's, by its manifest or, if that cannot be read, by its name.
fn is_file_of(path: &Path, id: &str) -> bool {
    match binary::Binary::glance(path) {
        Ok(binary) => binary.manifest.id == id,
        Err(_) => path.file_name().is_some_and(|name| *name == *file_name(id)),
    }
}

pub(super) fn is_linked(id: &str) -> bool {
    linked().any(|plugin| {
        Manifest::parse(&plugin.manifest.concat()).is_ok_and(|manifest| manifest.id == id)
    })
}

pub(super) fn file_name(id: &str) -> String {
    format!("{id}{}", std::env::consts::DLL_SUFFIX)
}

pub(super) fn files_of(folder: &Path, id: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| is_file_of(path, id)).collect()
}
