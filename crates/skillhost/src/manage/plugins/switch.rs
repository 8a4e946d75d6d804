//! Approving plugins and exposing their skills, and taking both back.

use std::path::PathBuf;

use skillhost_format::{Diagnostic, Digest, normalize_name};
use skillhost_registry::host::Edit;

use super::handle::Plugins;
use super::info::{PluginInfo, PluginOutcome, revisions};
use super::view::View;
use crate::error::{Error, PluginError};
use crate::plugins::approvals::{self, Record};
use crate::plugins::folders::workspace_key;
use crate::plugins::{Approval, Plugin, PluginLocation};

/// The choices of [`Plugins::enable`].
///
/// With none, the first enabling exposes every skill, and a later one leaves the list as it is.
#[derive(Debug, Clone, Default)]
pub struct PluginEnableOptions {
    skills: Vec<String>,
    all: bool,
    dry_run: bool,
    file: Option<PathBuf>,
    shown: Option<PluginInfo>,
}

impl PluginEnableOptions {
    /// Exposes this skill, beside any that are exposed already.
    #[must_use]
    pub fn skill(mut self, name: impl Into<String>) -> Self {
        self.skills.push(name.into());
        self
    }

    /// Whether to expose every skill that the plugin has now.
    #[must_use]
    pub fn all(self, all: bool) -> Self {
        Self { all, ..self }
    }

    /// Whether to report the outcome and write nothing.
    #[must_use]
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Which file to approve, where several claim the id.
    #[must_use]
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Approves only the file and config that the user was shown, and fails if either has changed.
    #[must_use]
    pub fn as_shown(self, shown: &PluginInfo) -> Self {
        Self { file: shown.path.clone(), shown: Some(shown.clone()), ..self }
    }
}

impl Plugins<'_> {
    /// Approves the plugin's file and config as they are now, and exposes skills.
    pub fn enable(&self, id: &str, choice: &PluginEnableOptions) -> Result<PluginOutcome, Error> {
        // Begun before anything is read, so that parallel commands cannot undo each other.
        let edit = if choice.dry_run { None } else { Some(self.project()?.edit()?) };
        let view = self.view()?;
        let (plugin, sha256) = choose(&view, id, choice)?;
        let mut info = view.describe(&view.finder(), &plugin, sha256);
        if choice
            .shown
            .as_ref()
            .is_some_and(|shown| shown.sha256 != sha256 || shown.config != info.config)
        {
            return Err(changed_meanwhile(id).into());
        }

        let before = view.expose(id);
        let mut expose = before.unwrap_or_default().to_vec();
        let mut wanted = choice
            .skills
            .iter()
            .map(|name| declared(&info, name))
            .collect::<Result<Vec<_>, _>>()?;
        if choice.all || (before.is_none() && wanted.is_empty()) {
            wanted = info.skills.iter().map(|skill| skill.name.clone()).collect();
        }
        wanted.into_iter().for_each(|name| add(&mut expose, name));

        let mut diagnostics: Vec<_> =
            plugin.findings.iter().map(|finding| plugin.about(finding.clone())).collect();
        if let Some(mut edit) = edit {
            // Unreadable approvals stop the command even for a linked plugin, which needs none.
            approvals::read(self.user()?)?;
            if before != Some(&expose) {
                edit.manifest(|editor| editor.set_plugin_expose(id, &expose))?;
            }
            if let Some(file) = sha256 {
                let config = plugin.provider.config.digest();
                self.approve(Record {
                    id: id.into(),
                    workspace: self.key(),
                    file,
                    config,
                    skills: revisions(&plugin, file),
                })?;
            }
            diagnostics.extend(self.commit(edit)?);
            let here = || self.global(false).inspect(id);
            if self.global && here().is_ok_and(|here| here.config != info.config) {
                let message = format!(
                    "this workspace has its own config for `{id}`, which `skillhost plugin enable {id}` approves"
                );
                diagnostics.push(Diagnostic::warning("plugin-config", message));
            }
        }
        info.approval = Approval::Granted;
        info.set_exposure(Some(&expose));
        let changes = info.changes.take();
        Ok(PluginOutcome { changes, ..PluginOutcome::new(info, diagnostics) })
    }

    /// Adds skills to the `expose` list, or takes them out. It approves nothing.
    pub fn set_exposed(
        &self,
        id: &str,
        skills: &[impl AsRef<str>],
        exposed: bool,
    ) -> Result<PluginOutcome, Error> {
        let mut edit = self.project()?.edit()?;
        let (view, info) = (self.view()?, self.inspect(id)?);
        if !exposed && view.expose(id).is_none() {
            let advice =
                format!("`skillhost plugin enable {id} --skill NAME` shows only that skill");
            return Err(PluginError::refusal(id, "it is not enabled").advising(advice).into());
        }
        let mut expose = view.expose(id).unwrap_or_default().to_vec();
        let resolve = |skill: &str| {
            // The list may still name a skill that an upgrade dropped.
            let listed = normalize_name(skill)
                .filter(|name| !exposed && expose.iter().any(|item| is_named(item, name)));
            listed.map_or_else(|| declared(&info, skill), Ok)
        };
        for name in
            skills.iter().map(|skill| resolve(skill.as_ref())).collect::<Result<Vec<_>, _>>()?
        {
            if exposed {
                add(&mut expose, name);
            } else {
                expose.retain(|item| !is_named(item, &name));
                self.forget_everywhere(&format!("{id}/{name}"))?;
            }
        }
        if expose != view.expose(id).unwrap_or_default() {
            edit.manifest(|editor| editor.set_plugin_expose(id, &expose))?;
        }
        self.finish(edit, id)
    }

    /// Hides all of a plugin's skills.
    ///
    /// Where withdrawing the approval does that, the manifest is left alone: it may be the team's, and
    /// enabling again brings back the same skills. Otherwise the `expose` list goes.
    pub fn disable(&self, id: &str) -> Result<PluginOutcome, Error> {
        let mut edit = self.project()?.edit()?;
        self.inspect(id)?;
        self.revoke(id, |_| false)?;
        let view = self.view()?;
        if view.expose(id).is_some()
            && view.with_id(id)?.iter().any(|plugin| plugin.approval() == Approval::Granted)
        {
            let is_inherited = !self.global
                && view.user_tables.get(id).is_some_and(|table| table.expose.is_some());
            edit.manifest(|editor| {
                if is_inherited {
                    editor.set_plugin_expose(id, &[])
                } else {
                    editor.remove_plugin_expose(id)
                }
            })?;
        }
        self.forget_everywhere(id)?;
        self.finish(edit, id)
    }

    fn finish(&self, edit: Edit, id: &str) -> Result<PluginOutcome, Error> {
        let diagnostics = self.commit(edit)?;
        Ok(PluginOutcome::new(self.inspect(id)?, diagnostics))
    }

    /// Withdraws this workspace's approval or, when global, all but those of the workspaces that `spares` names.
    pub(super) fn revoke(&self, id: &str, spares: impl Fn(&str) -> bool) -> Result<(), Error> {
        let key = self.key();
        Ok(approvals::edit(self.user()?, |records| {
            let is_spared = |record: &Record| {
                if self.global {
                    record.workspace.as_deref().is_some_and(&spares)
                } else {
                    record.workspace != key
                }
            };
            records.retain(|record| record.id != id || is_spared(record));
        })?)
    }

    fn approve(&self, approved: Record) -> Result<(), Error> {
        Ok(approvals::edit(self.user()?, |records| {
            records.retain(|record| {
                (&record.id, &record.workspace) != (&approved.id, &approved.workspace)
            });
            records.push(approved);
        })?)
    }

    pub(super) fn key(&self) -> Option<String> {
        (!self.global).then(|| workspace_key(self.workspace.root()))
    }
}

/// The plugin to approve, and the hash of the bytes that it was read from.
fn choose(
    view: &View,
    id: &str,
    choice: &PluginEnableOptions,
) -> Result<(Plugin, Option<Digest>), PluginError> {
    let mut candidates = view.with_id(id)?;
    if candidates[0].location == PluginLocation::Linked {
        return Ok((candidates.swap_remove(0), None));
    }
    let paths: Vec<PathBuf> =
        candidates.iter().filter_map(|plugin| plugin.path().map(Into::into)).collect();
    let chosen = match &choice.file {
        Some(file) => {
            let file = fs_err::canonicalize(file)?;
            candidates.iter().find(|plugin| {
                plugin.path().and_then(|path| path.canonicalize().ok()).as_ref() == Some(&file)
            })
        }
        None => candidates.first().filter(|first| {
            first.approval() == Approval::Granted
                || candidates[1..].iter().all(|other| view.sha256(other) == view.sha256(first))
        }),
    };
    let Some((path, location)) = chosen.and_then(|plugin| Some((plugin.path()?, plugin.location)))
    else {
        return Err(match &choice.file {
            Some(file) => PluginError::Unusable {
                path: file.clone(),
                cause: format!("it is not an installed file of plugin `{id}`"),
            },
            None => PluginError::Ambiguous { id: id.into(), paths },
        });
    };
    let (plugin, bytes) = view.read(path, location)?;
    if plugin.id() != id {
        return Err(changed_meanwhile(id));
    }
    Ok((plugin, Some(Digest::of_bytes(&bytes))))
}

fn changed_meanwhile(id: &str) -> PluginError {
    PluginError::refusal(id, "its file or config changed while it was being approved")
        .advising(format!("look at it again with `skillhost plugin inspect {id}`"))
}

fn declared(plugin: &PluginInfo, skill: &str) -> Result<String, PluginError> {
    let mut names = plugin.skills.iter().map(|skill| skill.name.clone());
    let all = names.clone();
    names.find(|name| is_named(skill, name)).ok_or_else(|| PluginError::UnknownSkill {
        id: plugin.id.clone(),
        skill: skill.into(),
        declared: all.collect(),
    })
}

fn add(expose: &mut Vec<String>, name: String) {
    if !expose.iter().any(|item| is_named(item, &name)) {
        expose.push(name);
    }
}

fn is_named(written: &str, name: &str) -> bool {
    normalize_name(written).is_some_and(|written| written == name)
}
