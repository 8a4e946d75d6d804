//! Approving plugins and exposing what they carry, and taking both back.

use std::path::PathBuf;

use skillhost_format::{Diagnostic, Digest, PluginKind, normalize_name};
use skillhost_registry::host::Edit;
use skillhost_system::{Canonical, canonicalize};

use super::exposure::Exposure;
use super::handle::Plugins;
use super::info::{PluginInfo, PluginOutcome, PluginState, revisions};
use super::view::View;
use crate::catalog::rival;
use crate::error::{Error, PartError, PluginError};
use crate::part::is_same_name;
use crate::plugins::approvals::{self, Record};
use crate::plugins::folders::workspace_key;
use crate::plugins::{Approval, Plugin, PluginLocation};

/// The choices of [`Plugins::enable`].
///
/// With none, the first enabling exposes every skill, and a later one leaves the list as it is.
/// The other kinds stay hidden until they are named.
#[derive(Debug, Clone, Default)]
pub struct PluginEnableOptions {
    named: Vec<(PluginKind, String)>,
    all: bool,
    exactly: bool,
    dry_run: bool,
    file: Option<PathBuf>,
    shown: Option<PluginInfo>,
}

impl PluginEnableOptions {
    /// Exposes this skill, beside any that are exposed already.
    #[must_use]
    pub fn skill(self, name: impl Into<String>) -> Self {
        self.part(PluginKind::Skill, name)
    }

    /// Like [`Self::skill`], for any kind.
    #[must_use]
    pub fn part(mut self, kind: PluginKind, name: impl Into<String>) -> Self {
        self.named.push((kind, name.into()));
        self
    }

    /// Whether to expose only what is named here, and hide all else.
    #[must_use]
    pub fn exactly(self, exactly: bool) -> Self {
        Self { exactly, ..self }
    }

    /// Whether to expose all that the plugin has now, of every kind.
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

    /// The lists that result from these choices.
    fn apply(&self, mut lists: Exposure, plugin: &PluginInfo) -> Result<Exposure, PluginError> {
        let names_skills = self.named.iter().any(|(kind, _)| *kind == PluginKind::Skill);
        let is_first = lists.list(PluginKind::Skill).is_none() && !names_skills && !self.exactly;
        for &kind in PluginKind::ALL {
            if self.exactly {
                let mut kept = lists.list(kind).map(<[String]>::to_vec);
                let is_named = |name: &String| {
                    self.named.iter().any(|it| it.0 == kind && is_same_name(&it.1, name))
                };
                kept.iter_mut().for_each(|kept| kept.retain(is_named));
                lists.set(kind, kept);
            }
            if self.all || (is_first && kind == PluginKind::Skill) {
                plugin.names(kind).for_each(|name| lists.add(kind, name));
            }
        }
        for (kind, name) in &self.named {
            lists.add(*kind, declared(plugin, *kind, name)?);
        }
        // An empty list tells a later enabling that the skills were chosen, and are to stay hidden.
        if lists.list(PluginKind::Skill).is_none()
            && !(plugin.skills.is_empty() && lists.is_enabled())
        {
            lists.set(PluginKind::Skill, Some(Vec::new()));
        }
        Ok(lists)
    }
}

impl Plugins<'_> {
    /// Approves the plugin's file and config as they are now, and exposes what is chosen.
    ///
    /// It then computes the exposed skills that are computed. One that fails is a `skill-not-computed`
    /// error among the outcome's diagnostics.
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

        let before = view.lists(id);
        let mut lists = before.clone();
        view.approved_guards(id).iter().for_each(|name| lists.add(PluginKind::Guard, name));
        let lists = choice.apply(lists, &info)?;
        self.refuse_clashes(&plugin, &before, &lists)?;
        let guards: Vec<_> = info
            .names(PluginKind::Guard)
            .filter(|it| lists.has(PluginKind::Guard, it))
            .map(String::from)
            .collect();
        if self.global && plugin.location == PluginLocation::Workspace && !guards.is_empty() {
            let error = PluginError::refusal(
                id,
                "its file is in this workspace, so its guards would deny every call elsewhere",
            );
            return Err(error
                .advising("install it with `skillhost plugin install --global`")
                .into());
        }

        let mut diagnostics: Vec<_> =
            plugin.findings.iter().map(|finding| plugin.about(finding.clone())).collect();
        info.approval = Approval::Granted;
        if let Some(mut edit) = edit {
            // Unreadable approvals stop the command even for a linked plugin, which needs none.
            approvals::read(self.user()?)?;
            if lists != before {
                edit.manifest(|editor| lists.write(editor, id, &before))?;
            }
            if let Some(file) = sha256 {
                let (config, skills) = (plugin.provider.config.digest(), revisions(&plugin, file));
                self.approve(Record {
                    id: id.into(),
                    workspace: self.key(),
                    file,
                    config,
                    skills,
                    guards,
                })?;
            }
            diagnostics.extend(self.commit(edit)?);
            let faults = self.computed_faults(&info, &lists);
            diagnostics.retain(|known| faults.iter().all(|fault| fault.message != known.message));
            diagnostics.extend(faults);
        }
        diagnostics.extend(self.unused_config(&view, &info, &lists));
        info.set_exposure(&view.with_users_own(id, lists));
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
        self.set_parts_exposed(id, PluginKind::Skill, skills, exposed)
    }

    /// Like [`Self::set_exposed`], for any kind.
    pub fn set_parts_exposed(
        &self,
        id: &str,
        kind: PluginKind,
        names: &[impl AsRef<str>],
        exposed: bool,
    ) -> Result<PluginOutcome, Error> {
        let mut edit = self.project()?.edit()?;
        let (view, info) = (self.view()?, self.inspect(id)?);
        if !exposed && info.state == PluginState::NotEnabled {
            let advice = format!("`skillhost plugin enable {id} --{kind} NAME` shows that {kind}");
            return Err(PluginError::refusal(id, "it is not enabled").advising(advice).into());
        }
        let (before, users_own) = (view.lists(id), view.with_users_own(id, Exposure::default()));
        let (mut lists, mut guards) = (before.clone(), Exposure::default());
        guards.set(PluginKind::Guard, Some(view.approved_guards(id)));
        for name in names.iter().map(AsRef::as_ref) {
            // The list may still name what an upgrade dropped.
            let is_listed = !exposed && (lists.has(kind, name) || guards.has(kind, name));
            let name = if is_listed { name } else { declared(&info, kind, name)? };
            if exposed {
                lists.add(kind, name);
                guards.add(kind, name);
            } else if users_own.has(kind, name) && !is_listed {
                let error = PluginError::refusal(
                    name,
                    format!("you turned this {kind} on for every workspace"),
                );
                return Err(error
                    .advising(format!(
                        "run `skillhost plugin disable {id} --{kind} {name} --global`"
                    ))
                    .into());
            } else {
                lists.remove(kind, name);
                guards.remove(kind, name);
            }
            if let Some(skill) =
                normalize_name(name).filter(|_| kind == PluginKind::Skill && !exposed)
            {
                self.forget_everywhere(&format!("{id}/{skill}"))?;
            }
        }
        if exposed {
            self.refuse_clashes(&view.with_id(id)?.swap_remove(0), &before, &lists)?;
        }
        if lists != before {
            edit.manifest(|editor| lists.write(editor, id, &before))?;
        }
        if let Some(guards) = guards.list(kind).filter(|_| kind == PluginKind::Guard) {
            let key = self.key();
            approvals::edit(self.user()?, |records| {
                let own = records.iter_mut().filter(|it| it.id == id && it.workspace == key);
                own.for_each(|record| record.guards = guards.into());
            })?;
        }
        self.finish(edit, id)
    }

    /// Hides all that a plugin carries.
    ///
    /// Where withdrawing the approval does that, the manifest is left alone: it may be the team's, and
    /// enabling again brings back the same. Otherwise its lists go.
    pub fn disable(&self, id: &str) -> Result<PluginOutcome, Error> {
        let mut edit = self.project()?.edit()?;
        self.inspect(id)?;
        self.revoke(id, |_| false)?;
        let view = self.view()?;
        let before = view.lists(id);
        if before.is_enabled()
            && view.with_id(id)?.iter().any(|plugin| plugin.approval() == Approval::Granted)
        {
            let inherited = view.user_tables.get(id).filter(|_| !self.global);
            let mut lists = Exposure::default();
            for &kind in PluginKind::ALL.iter().filter(|kind| !kind.oversees()) {
                lists.set(kind, inherited.and_then(|table| table.list(kind)).map(|_| Vec::new()));
            }
            edit.manifest(|editor| lists.write(editor, id, &before))?;
        }
        self.forget_everywhere(id)?;
        let mut outcome = self.finish(edit, id)?;
        let users_own = view.with_users_own(id, Exposure::default());
        if outcome.plugin.parts.iter().any(|part| users_own.has(part.kind, &part.name)) {
            let message = format!(
                "the guards and hooks that you turned on for every workspace stay on; `skillhost plugin disable {id} --global` ends them"
            );
            outcome.diagnostics.push(Diagnostic::warning("plugin-still-on", message));
        }
        Ok(outcome)
    }

    /// Withdraws the approval of a plugin that [`Self::disable`] cannot look at, because its file is
    /// gone or the manifest is broken. Its guards deny every call until then. Says whether it had one.
    #[doc(hidden)]
    pub fn withdraw(&self, id: &str) -> Result<bool, Error> {
        let before = approvals::read(self.user()?)?;
        self.revoke(id, |_| false)?;
        Ok(approvals::read(self.user()?)? != before)
    }

    /// A warning if this workspace has its own config for the plugin, and these lists leave it unused.
    /// The user's own guards and hooks never read it, so the workspace must run them a second time.
    fn unused_config(
        &self,
        view: &View,
        info: &PluginInfo,
        lists: &Exposure,
    ) -> Option<Diagnostic> {
        let id = &info.id;
        let other = self.global(!self.global).inspect(id).ok()?;
        if other.config == info.config {
            return None;
        }
        let users_own = view.with_users_own(id, Exposure::default());
        let unaware = info.parts.iter().filter(|part| {
            let is_listed = lists.has(part.kind, &part.name);
            let is_only_users = users_own.has(part.kind, &part.name) && !is_listed;
            part.kind.oversees() && if self.global { is_listed } else { is_only_users }
        });
        let flags: String = unaware.map(|part| format!(" --{} {}", part.kind, part.name)).collect();
        let command = format!("`skillhost plugin enable {id}{flags}`");
        let message = if self.global {
            format!("this workspace has its own config for `{id}`, which {command} approves")
        } else if flags.is_empty() {
            return None;
        } else {
            format!(
                "this workspace's config for `{id}` is not in force for what you turned on with `--global`, which keeps your own config; {command} runs that with this workspace's as well"
            )
        };
        Some(Diagnostic::warning("plugin-config", message))
    }

    /// Fails if these lists would add a part under a name that is in use here.
    fn refuse_clashes(
        &self,
        plugin: &Plugin,
        before: &Exposure,
        lists: &Exposure,
    ) -> Result<(), Error> {
        let exposed = plugin.parts().iter().filter(|it| {
            !it.kind.oversees() && lists.has(it.kind, &it.name) && !before.has(it.kind, &it.name)
        });
        let exposed: Vec<_> = exposed.map(|part| plugin.to_part(part, true, true)).collect();
        // A global change must not hang on this workspace's manifest being whole.
        let Some(Ok(catalog)) = (!exposed.is_empty()).then(|| self.workspace.catalog().build())
        else {
            return Ok(());
        };
        for part in exposed {
            if let Some(second) = rival(&part, catalog.all_parts(), catalog.all()) {
                return Err(PartError::Clash {
                    name: part.name().into(),
                    first: part.whereabouts(),
                    second,
                }
                .into());
            }
        }
        Ok(())
    }

    /// An error for each exposed skill that the plugin fails to compute.
    fn computed_faults(&self, plugin: &PluginInfo, lists: &Exposure) -> Vec<Diagnostic> {
        let is_wanted = |name: &str| {
            lists.has(PluginKind::Skill, name)
                && plugin.skills.iter().any(|it| it.computed && it.name == name)
        };
        let approved = || self.view().ok()?.with_id(&plugin.id).ok()?.into_iter().next();
        let approved =
            plugin.skills.iter().any(|skill| is_wanted(&skill.name)).then(approved).flatten();
        let skills = approved
            .iter()
            .flat_map(Plugin::skills)
            .filter(|skill| is_wanted(&skill.header().name));
        let faults = skills.filter_map(|skill| skill.files().err());
        faults.map(|fault| Diagnostic::error("skill-not-computed", fault.to_string())).collect()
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
            let file = canonicalize(file)?;
            candidates.iter().find(|plugin| {
                plugin.path().and_then(|path| path.canonical().ok()).as_ref() == Some(&file)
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

/// The name as the plugin spells it.
fn declared<'a>(
    plugin: &'a PluginInfo,
    kind: PluginKind,
    name: &str,
) -> Result<&'a str, PluginError> {
    plugin.names(kind).find(|known| is_same_name(known, name)).ok_or_else(|| {
        let (id, declared) = (plugin.id.clone(), plugin.names(kind).map(String::from).collect());
        match kind {
            PluginKind::Skill => PluginError::UnknownSkill { id, skill: name.into(), declared },
            kind => PluginError::UnknownPart { id, kind, name: name.into(), declared },
        }
    })
}
