//! A project's public face. Each method is one command.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillhost_format::plumbing::Places;
use skillhost_format::{Agent, Digest, Lock, Manifest, ManifestEditor, SkillFiles};

use super::commands::{
    Copied, ImportOptions, Offer, Outdated, PluginSources, RemoveOptions, SyncOptions,
    UpdateOptions, Verification, add_all, add_registry, back_up, backups, copy_in, copy_in_all,
    diff, discard, edit_manifest, import, init, list_registries, locate_registry, offer, outdated,
    outdated_plugins, registry_of, remove, remove_registry, restore_backup, set_enabled, sync,
    update, use_profile, verify,
};
use super::commands::{Ejected, Patch, eject, patch, patches, remove_all, remove_patch};
use super::commands::{Look, accept, audit, audit_files, audit_source, diff_since, look};
use super::commands::{approve, is_marketplace, revoke, whole_pack, whole_packs};
use super::edit::Edit;
use super::inventory::Inventory;
use super::session::{Needs, Session};
use super::setup::{Consent, Host, Setup};
use crate::error::ProjectResult;
use crate::fetcher::Fetcher;
use crate::outcome::{Backup, Outcome};
use crate::resolve::AddRequest;
use crate::review::{Audit, Finding, SkillDiff};
use crate::whole::WholePack;

/// A manifest, its lock and the skills installed from them: a workspace's, or the user's own.
///
/// Every method reads the files afresh, waits for other processes that are writing them, and
/// finishes what a killed one left. None overwrites or deletes anything of the user's.
///
/// ```
/// use skillhost_format::plumbing::Places;
/// use skillhost_registry::{AddRequest, Fetcher, Project};
///
/// let (workspace, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// let project = Project::new(Places::workspace(workspace.path()), Fetcher::new(cache.path()));
///
/// project.add(&AddRequest::new("starter"))?;
/// assert!(project.verify()?.drift.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Project {
    setup: Setup,
}

impl Project {
    /// The project at `places`. The fetcher's limits, variables and progress callback are also its own.
    pub fn new(places: Places, fetcher: Fetcher) -> Self {
        let fetcher = fetcher.relative_to(places.base());
        let (user, consent) = Default::default();
        Self { setup: Setup { places, fetcher, user, state: None, host: None, consent } }
    }

    /// The same project, whose commands write nothing. Those that install say what they would do,
    /// with [`Outcome::diffs`] from what is installed now, and an [`Outcome::plan`].
    ///
    /// ```
    /// # use skillhost_format::plumbing::Places;
    /// # use skillhost_registry::{AddRequest, Fetcher, Project};
    /// # let (workspace, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let project = Project::new(Places::workspace(workspace.path()), Fetcher::new(cache.path()));
    /// let request = AddRequest::new("starter");
    /// let preview = project.previewing().add(&request)?;
    /// assert!(!preview.diffs.is_empty() && project.lock()?.packs.is_empty());
    ///
    /// project.as_reviewed(preview.plan.ok_or("no plan")?).add(&request)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn previewing(&self) -> Self {
        Self { setup: Setup { consent: Consent::Nothing, ..self.setup.clone() } }
    }

    /// The same project, whose commands install only what a preview with this plan showed.
    #[must_use]
    pub fn as_reviewed(&self, plan: Digest) -> Self {
        Self { setup: Setup { consent: Consent::Plan(plan), ..self.setup.clone() } }
    }

    /// What it fetches with.
    pub fn fetcher(&self) -> &Fetcher {
        &self.setup.fetcher
    }

    /// Where its files are.
    pub fn places(&self) -> &Places {
        &self.setup.places
    }

    /// The lock as it is now. With no such file it is empty.
    pub fn lock(&self) -> ProjectResult<Lock> {
        self.setup.lock()
    }

    /// What is asked for, locked and installed now.
    pub fn inventory(&self) -> ProjectResult<Inventory> {
        Inventory::read(&self.setup)
    }

    /// Creates the manifest if there is none, and adds `agents` to `install.agents`.
    pub fn init(&self, agents: &[Agent]) -> ProjectResult<Outcome> {
        init(&self.setup, agents)
    }

    /// Edits the manifest, which is created if need be. An edit that would break it is refused.
    pub fn edit_manifest<T>(
        &self,
        edit: impl FnOnce(&mut ManifestEditor) -> T,
    ) -> ProjectResult<T> {
        edit_manifest(&self.setup, edit)
    }
}

/// Packs.
impl Project {
    /// Lists the skills that a request could add. Nothing is installed.
    pub fn offer(&self, request: &AddRequest) -> ProjectResult<Offer> {
        offer(&self.setup, request)
    }

    /// Adds a pack, or skills of one, to the manifest and the lock, and installs them.
    ///
    /// Whatever is locked already keeps its version, this pack included, unless another is asked for.
    pub fn add(&self, request: &AddRequest) -> ProjectResult<Outcome> {
        self.add_all(std::slice::from_ref(request))
    }

    /// Like [`Project::add`], for several sources: all of them, or none.
    pub fn add_all(&self, requests: &[AddRequest]) -> ProjectResult<Outcome> {
        add_all(&self.setup, requests)
    }

    /// Locks what the manifest asks for and is not locked yet, and installs what the lock says.
    ///
    /// Local edits stay. With nothing to do, it uses no network and writes nothing.
    pub fn sync(&self, options: &SyncOptions) -> ProjectResult<Outcome> {
        sync(&self.setup, options)
    }

    /// Asks every pack's source for something newer. Nothing changes.
    pub fn outdated(&self) -> ProjectResult<Vec<Outdated>> {
        outdated(&self.setup)
    }

    /// Asks every pinned plugin's source for something newer. Nothing changes, and no code is built.
    pub fn outdated_plugins(&self) -> ProjectResult<Vec<Outdated>> {
        outdated_plugins(&self.setup)
    }

    /// Moves packs to the newest versions within their ranges, and merges local edits into them.
    /// The pins of plugins move too, but no plugin is installed.
    ///
    /// If some packs fail and others have changes, those are made, and the outcome has an error
    /// among its diagnostics for each failure.
    pub fn update(&self, options: &UpdateOptions) -> ProjectResult<Outcome> {
        update(&self.setup, options)
    }

    /// Removes packs, or single skills of them. A name that is both means the pack.
    pub fn remove(
        &self,
        names: &[impl AsRef<str>],
        options: &RemoveOptions,
    ) -> ProjectResult<Outcome> {
        remove(&self.setup, names, true, options.force)
    }

    /// Removes one skill, even if a pack has the same name.
    pub fn remove_skill(&self, name: &str, force: bool) -> ProjectResult<Outcome> {
        remove(&self.setup, &[name], false, force)
    }

    /// Removes every pack.
    pub fn remove_all(&self, options: &RemoveOptions) -> ProjectResult<Outcome> {
        remove_all(&self.setup, options.force)
    }

    /// Takes over what the `skills` CLI installed: its lock becomes a manifest and a real lock.
    ///
    /// Plugins that Claude Code's settings enable become whole packs, and are switched off there.
    ///
    /// That lock names no commits, so each source is pinned as it is now. A folder that differs is
    /// kept: as an older version if that lock proves it unedited, and else as a skill with local
    /// edits. [`Outcome::diffs`] has the differences.
    pub fn import(&self, options: &ImportOptions) -> ProjectResult<Outcome> {
        import(&self.setup, options)
    }

    /// The local edits to these skills or packs; with no names, to all that are installed.
    pub fn diff(&self, names: &[impl AsRef<str>]) -> ProjectResult<Vec<SkillDiff>> {
        diff(&self.setup, names)
    }

    /// Hashes every installed file against the lock, and holds the lock to the manifest and policy.
    pub fn verify(&self) -> ProjectResult<Verification> {
        verify(&self.setup)
    }
}

/// Reviewing. Only [`Project::accept`] changes anything.
impl Project {
    /// What these skills or packs can do; with no names, all that are locked or hand-written here.
    pub fn audit(&self, names: &[impl AsRef<str>]) -> ProjectResult<Audit> {
        audit(&self.setup, names)
    }

    /// What the skills of a source can do. A source that the policy would refuse is read too, and
    /// [`Audit::refusals`] says so.
    ///
    /// ```
    /// # use skillhost_format::{FindingSeverity, plumbing::Places};
    /// # use skillhost_registry::{AddRequest, Fetcher, Project};
    /// # let (workspace, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let project = Project::new(Places::workspace(workspace.path()), Fetcher::new(cache.path()));
    /// let audit = project.audit_source(&AddRequest::new("starter"))?;
    /// assert_eq!(audit.audited.len(), 3);
    /// assert_eq!(audit.open_findings(FindingSeverity::Danger).count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn audit_source(&self, request: &AddRequest) -> ProjectResult<Audit> {
        audit_source(&self.setup, request)
    }

    /// What a skill that is held in memory can do.
    #[doc(hidden)]
    pub fn audit_files(&self, name: &str, files: &SkillFiles) -> ProjectResult<Audit> {
        audit_files(&self.setup, name, files)
    }

    /// Like [`Project::audit_source`], with the skills' files.
    pub fn look(&self, request: &AddRequest) -> ProjectResult<Look> {
        look(&self.setup, request)
    }

    /// Records findings under `[policy.accepted]`, and returns those that were not there before.
    ///
    /// A note is recorded only if the manifest denies it.
    pub fn accept(&self, findings: &[Finding]) -> ProjectResult<Vec<Finding>> {
        accept(&self.setup, findings)
    }

    /// What differs between the lock at a git commit, branch or tag and the lock as it is now:
    /// packs, skills, new findings and diffs. See [`Outcome::to_markdown`].
    pub fn diff_since(&self, reference: &str) -> ProjectResult<Outcome> {
        diff_since(&self.setup, reference)
    }
}

/// Backups.
impl Project {
    /// What was moved aside, newest first. Each lies in a folder that is named after the time.
    pub fn backups(&self) -> ProjectResult<Vec<Backup>> {
        backups(&self.setup)
    }

    /// Moves one of them back among the skills, as the user's own. Its name must be free.
    pub fn restore_backup(&self, path: &Path) -> ProjectResult<Outcome> {
        restore_backup(&self.setup, path)
    }
}

/// Patches.
impl Project {
    /// Saves a skill's local edits in a file that the manifest and the lock name, so that every
    /// `sync` applies them and `update` carries them on. Edits to a patched skill join its patch.
    ///
    /// [`Outcome::diffs`] has all that the patch changes.
    pub fn patch(&self, skill: &str) -> ProjectResult<Outcome> {
        patch(&self.setup, skill)
    }

    /// Drops a skill's patch, and moves its file to a backup. Other local edits stay.
    pub fn remove_patch(&self, skill: &str) -> ProjectResult<Outcome> {
        remove_patch(&self.setup, skill)
    }

    /// The locked patches, and what each changes.
    pub fn patches(&self) -> ProjectResult<Vec<Patch>> {
        patches(&self.setup)
    }
}

/// Whole packs.
impl Project {
    /// The whole packs that are installed, sorted by name.
    pub fn whole_packs(&self) -> ProjectResult<Vec<WholePack>> {
        whole_packs(&self.setup)
    }

    /// One of them, to show before [`Project::approve`].
    pub fn whole_pack(&self, name: &str) -> ProjectResult<WholePack> {
        whole_pack(&self.setup, name)
    }

    /// Gives agents all that starts by itself in a whole pack, for this user in this project.
    ///
    /// `reviewed` is the [`WholePack::digest`] that the user was shown. The approval lapses with any
    /// change to the pack's files.
    pub fn approve(&self, name: &str, reviewed: Digest) -> ProjectResult<Outcome> {
        approve(&self.setup, name, reviewed)
    }

    /// Takes an approval back.
    pub fn revoke(&self, name: &str) -> ProjectResult<Outcome> {
        revoke(&self.setup, name)
    }
}

/// Registries.
impl Project {
    /// The names and URLs of the registries, in the order that they are asked: the manifest's, the
    /// user's, and `community`.
    pub fn registries(&self) -> ProjectResult<Vec<(String, String)>> {
        list_registries(&self.setup)
    }

    /// The URL for what a user typed: a registry's name, a git URL, `owner/repo`, or a path from
    /// the current folder.
    pub fn locate_registry(&self, typed: &str) -> ProjectResult<String> {
        locate_registry(&self.setup, typed)
    }

    /// Names a registry in the manifest, and returns its URL as written there, without credentials.
    ///
    /// Unless offline, it first makes sure that a registry is there.
    pub fn add_registry(&self, name: &str, location: &str) -> ProjectResult<String> {
        add_registry(&self.setup, name, location)
    }

    /// Takes a registry out of the manifest, unless a dependency names it.
    pub fn remove_registry(&self, name: &str) -> ProjectResult<()> {
        remove_registry(&self.setup, name)
    }

    /// Whether `add PLUGIN@NAME` would find a marketplace under this name.
    #[doc(hidden)]
    pub fn is_marketplace(&self, name: &str) -> ProjectResult<bool> {
        is_marketplace(&self.setup, name)
    }

    /// The URL of the one named registry that lists a pack.
    pub fn registry_of(&self, pack: &str) -> ProjectResult<String> {
        registry_of(&self.setup, pack)
    }
}

/// For the `skillhost` crate, whose `Workspace` is the way to these.
#[doc(hidden)]
impl Project {
    /// The user's config, whose registries, policy and disabled skills count here too.
    pub fn user_config(self, config: Manifest) -> Self {
        Self { setup: Setup { user: Arc::new(config), ..self.setup } }
    }

    /// A folder of the user's, in which to remember the local sources outside the workspace that
    /// they have added. Without it, only `add` reads such a source beyond what the lock pins.
    pub fn state(self, folder: impl Into<PathBuf>) -> Self {
        Self { setup: Setup { state: Some(folder.into()), ..self.setup } }
    }

    /// Who to ask about the skills that no pack installed.
    pub fn hosted_by(self, host: impl Host + 'static) -> Self {
        Self { setup: Setup { host: Some(Arc::new(host)), ..self.setup } }
    }

    /// Waits for the project, and begins a change to its manifest and plugins.
    pub fn edit(&self) -> ProjectResult<Edit> {
        Edit::begin(&self.setup)
    }

    /// The ways to a plugin's code, under the policy.
    pub fn plugin_sources(&self) -> PluginSources<'_> {
        PluginSources(&self.setup)
    }

    /// Takes a skill out of `skills.disabled`, or puts it in.
    ///
    /// Agents read folders and know nothing of that list, so an installed skill also moves into or
    /// out of theirs, with its local edits.
    pub fn set_enabled(&self, name: &str, enabled: bool) -> ProjectResult<Outcome> {
        self.set_all_enabled(&[name], enabled)
    }

    /// Like [`Project::set_enabled`], for several skills: all of them, or none.
    pub fn set_all_enabled(&self, names: &[&str], enabled: bool) -> ProjectResult<Outcome> {
        set_enabled(&self.setup, names, enabled)
    }

    /// Leaves the skills as plain files, and moves our own to a new folder in `keep_in`.
    pub fn eject(&self, keep_in: &Path) -> ProjectResult<Ejected> {
        eject(&self.setup, keep_in)
    }

    /// Keeps agents' folders to one profile from now on, or with `None`, to none.
    ///
    /// Installed skills that it leaves out are set aside with their edits, unless they are committed.
    pub fn use_profile(&self, name: Option<&str>) -> ProjectResult<Outcome> {
        use_profile(&self.setup, name)
    }

    /// The name that [`Project::use_profile`] was last given.
    pub fn profile_in_use(&self) -> ProjectResult<Option<String>> {
        Ok(self.setup.receipts()?.profile)
    }

    /// Brings the agents' folders in line with the manifest and the user's config.
    pub fn arrange(&self) -> ProjectResult<Outcome> {
        Session::open(&self.setup, Needs::NoLock)?.rearrange()
    }

    /// Writes a skill that is then the user's own, whole or not at all.
    ///
    /// With `replace`, a hand-written skill of that name goes to a backup. An installed one is
    /// never replaced.
    pub fn copy_in(&self, name: &str, files: &SkillFiles, replace: bool) -> ProjectResult<Copied> {
        copy_in(&self.setup, name, files, replace)
    }

    /// Like [`Project::copy_in`], for several skills: all of them, or none.
    pub fn copy_in_all(
        &self,
        skills: &[(&str, &SkillFiles)],
        replace: bool,
    ) -> ProjectResult<Outcome> {
        copy_in_all(&self.setup, skills, replace)
    }

    /// Keeps the bytes of a skill's `SKILL.md` in a backup, before they are overwritten.
    pub fn back_up(&self, name: &str, skill_md: &[u8]) -> ProjectResult<Outcome> {
        back_up(&self.setup, name, skill_md)
    }

    /// Moves a hand-written skill's folder or file to a backup. Of a link, only the link moves.
    pub fn discard(&self, path: &Path) -> ProjectResult<Outcome> {
        discard(&self.setup, path)
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Project").field("places", self.places()).finish_non_exhaustive()
    }
}
