//! Turns registrations and files into plugins, each with its approval. It runs none of their code.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use skillhost_format::{Diagnostic, Digest};
use skillhost_plugin::__private::linked;

use super::approvals::{self, Approval, Record};
use super::binary::{self, Binary};
use super::config::Config;
use super::folders;
use super::folders::{user_folder, workspace_folder, workspace_key};
use super::loader::{Code, Dylib};
use super::manifest::Manifest;
use super::plugin::{Plugin, PluginLocation};
use super::scope::Scope;
use super::skill::{PluginSkill, Provider};
use crate::error::PluginError;

pub(crate) struct Finder<'a> {
    scope: Scope<'a>,
    workspace_key: Option<String>,
    approvals: Vec<Record>,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(scope: Scope<'a>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let approvals =
            scope.user.map_or(Ok(Vec::new()), approvals::read).unwrap_or_else(|error| {
                diagnostics.push(Diagnostic::error("plugin-approvals", error.to_string()));
                Vec::new()
            });
        Self { scope, workspace_key: scope.workspace.map(workspace_key), approvals }
    }

    /// Every plugin that this host could load, in order of precedence. Ids may repeat.
    pub(crate) fn candidates(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<Plugin> {
        let mut registrations: Vec<_> = linked().collect();
        registrations.sort_by_key(|registration| registration.entry);
        let mut plugins = Vec::new();
        for registration in registrations {
            match Manifest::parse(&registration.manifest.concat()) {
                Ok(manifest) => {
                    let code = Some(Code::Linked(registration));
                    plugins.push(self.assemble(
                        manifest,
                        PluginLocation::Linked,
                        None,
                        Approval::Granted,
                        code,
                    ));
                }
                Err(cause) => diagnostics.push(Diagnostic::error(
                    "plugin-unusable",
                    format!("{}: {cause}", registration.entry),
                )),
            }
        }

        let files = self.files(diagnostics);
        let examine = |(location, path): &(_, PathBuf)| self.examine(path, *location);
        // Starting the threads costs more than a few files do.
        let examined: Vec<_> = match files.len() {
            0..16 => files.iter().map(examine).collect(),
            _ => files.par_iter().map(examine).collect(),
        };
        for ((_, path), examined) in files.iter().zip(examined) {
            let problems = match examined {
                Ok((plugin, problems)) if problems.is_empty() => {
                    plugins.push(plugin);
                    continue;
                }
                Ok((_, problems)) => problems,
                Err(PluginError::Unusable { cause, .. }) => vec![cause],
                Err(error) => vec![error.to_string()],
            };
            diagnostics.extend(
                problems
                    .into_iter()
                    .map(|problem| Diagnostic::error("plugin-unusable", problem).in_file(path)),
            );
        }
        plugins
    }

    fn files(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<(PluginLocation, PathBuf)> {
        let mut files: Vec<_> =
            self.scope.files.iter().map(|file| (PluginLocation::File, file.clone())).collect();
        let folders = [
            self.scope
                .workspace
                .map(|workspace| (PluginLocation::Workspace, workspace_folder(workspace))),
            self.scope.user.map(|user| (PluginLocation::User, user_folder(user))),
        ];
        for (location, folder) in folders.into_iter().flatten() {
            match std::fs::read_dir(&folder) {
                Ok(entries) => {
                    let shown = entries
                        .flatten()
                        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
                    let paths: BTreeSet<_> = shown.map(|entry| entry.path()).collect();
                    files.extend(
                        paths
                            .into_iter()
                            .filter(|path| !self.scope.files.contains(path))
                            .map(|path| (location, path)),
                    );
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => diagnostics
                    .push(Diagnostic::error("plugin-folder", error.to_string()).in_file(folder)),
            }
        }
        files
    }

    /// A file as a plugin, and the reasons why this host will not load it.
    pub(crate) fn examine(
        &self,
        path: &Path,
        location: PluginLocation,
    ) -> Result<(Plugin, Vec<String>), PluginError> {
        let Binary { manifest, problems } = Binary::glance(path)?;
        if self.records(&manifest.id).next().is_none()
            && !self.is_approved_in_code(&manifest.id, location)
        {
            return Ok((
                self.assemble(manifest, location, Some(path), Approval::Missing, None),
                problems,
            ));
        }
        self.examine_bytes(&binary::read(path, self.scope.limits)?, path, location)
    }

    /// Like [`Self::examine`], where the manifest must be that of the very bytes that are hashed.
    pub(crate) fn examine_bytes(
        &self,
        bytes: &[u8],
        path: &Path,
        location: PluginLocation,
    ) -> Result<(Plugin, Vec<String>), PluginError> {
        let Binary { manifest, problems } = Binary::parse(bytes, path)?;
        let (sha256, config) = (Digest::of_bytes(bytes), self.config(&manifest.id).digest());
        let is_current = |record: &Record| record.file == sha256 && record.config == config;
        let approval = if self.is_approved_in_code(&manifest.id, location)
            || self.records(&manifest.id).any(is_current)
        {
            Approval::Granted
        } else if self.records(&manifest.id).next().is_some() {
            Approval::Changed
        } else {
            Approval::Missing
        };
        let code = (approval == Approval::Granted && problems.is_empty()).then(|| {
            let copies = self.scope.user.map(folders::code_cache);
            Code::Dylib(Dylib { path: path.into(), sha256, entry: manifest.entry.clone(), copies })
        });
        Ok((self.assemble(manifest, location, Some(path), approval, code), problems))
    }

    pub(crate) fn records<'s>(&'s self, id: &'s str) -> impl Iterator<Item = &'s Record> {
        self.approvals.iter().filter(move |record| record.covers(id, self.workspace_key.as_deref()))
    }

    fn is_approved_in_code(&self, id: &str, location: PluginLocation) -> bool {
        location != PluginLocation::Workspace
            && self.scope.approved.iter().any(|approved| approved == id)
    }

    fn config(&self, id: &str) -> Config {
        self.scope.tables.get(id).map(|table| Config::new(&table.config)).unwrap_or_default()
    }

    fn assemble(
        &self,
        manifest: Manifest,
        location: PluginLocation,
        path: Option<&Path>,
        approval: Approval,
        code: Option<Code>,
    ) -> Plugin {
        let mut findings = Vec::new();
        let headers = manifest.headers(self.scope.limits, &mut findings);
        let provider = Arc::new(Provider {
            config: self.config(&manifest.id),
            manifest,
            code,
            workspace: self.scope.workspace.map(Into::into),
            folders: self
                .scope
                .user
                .map(|user| folders::of_workspace(user, self.workspace_key.as_deref())),
            limits: self.scope.limits.clone(),
        });
        let skills = headers
            .into_iter()
            .map(|(index, header)| PluginSkill::new(&provider, index, header))
            .collect();
        Plugin { provider, location, path: path.map(Into::into), approval, skills, findings }
    }
}
