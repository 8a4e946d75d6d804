//! Installing packs, and using them straight from the cache.

use std::path::Path;

use skillhost_format::plumbing::Places;
use skillhost_format::{Agent, Diagnostic, Manifest};
use skillhost_registry::host::skills_of;
use skillhost_registry::{CacheUsage, Ejected, Fetcher, Project};

use super::host::WorkspaceHost;
use crate::catalog::CatalogBuilder;
use crate::error::Error;
use crate::skill::InlineSkill;
use crate::workspace::Workspace;

impl Workspace {
    /// A fetcher with the user's cache and limits. It needs [`Workspace::with_user`].
    pub fn fetcher(&self) -> Result<Fetcher, Error> {
        self.fetcher_with(&self.user_config()?)
    }

    /// The workspace's manifest, lock and installed skills. It needs [`Workspace::with_user`].
    ///
    /// ```
    /// use skillhost::{AddRequest, UserDirs, Workspace};
    ///
    /// let (folder, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// let workspace = Workspace::at(&folder)?.with_user(UserDirs::new(home.path(), home.path()));
    ///
    /// workspace.project()?.add(&AddRequest::new("starter"))?;
    /// assert_eq!(workspace.catalog().build()?.get("commit-messages")?.pack(), Some("starter"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn project(&self) -> Result<Project, Error> {
        #[cfg(feature = "sandbox")]
        crate::sandbox::clear_placeholders(self);
        self.project_at(self.places())
    }

    /// The user's own manifest, lock and installed skills, which `--global` works on.
    pub fn global_project(&self) -> Result<Project, Error> {
        self.project_at(self.user().ok_or(Error::NoUser)?.places())
    }

    /// Stops using skillhost here. The lock's skills become plain files to commit, the ignore blocks
    /// go, and the manifest, the lock, the patches and `.skillhost` move to the user's state folder.
    ///
    /// `skillhost_agents::eject` also takes out the hooks, and covers a monorepo's members.
    pub fn eject(&self) -> Result<Ejected, Error> {
        Ok(self.project()?.eject(&self.user().ok_or(Error::NoUser)?.state.join("ejected"))?)
    }

    /// Empties the user's cache, and returns what it held of fetched sources, and any warnings.
    pub fn clean_cache(&self) -> Result<(CacheUsage, Vec<Diagnostic>), Error> {
        let removed = self.fetcher()?.clean_cache()?;
        #[cfg(feature = "plugins")]
        crate::plugins::folders::remove_caches(self.user().ok_or(Error::NoUser)?)?;
        // Agents' links to plugins' skills lead into the cache, so those skills are written again.
        Ok((removed, [self.relink(false), self.relink(true)].concat()))
    }

    /// Brings the agents' links in line with the gate: this workspace's, or the user's own. It follows
    /// a change that has been made already, so a failure is only a warning.
    pub(super) fn relink(&self, global: bool) -> Vec<Diagnostic> {
        let relink = || Ok::<_, Error>(self.project_for(global)?.edit()?.commit()?);
        relink().unwrap_or_else(|error| {
            let whose = if global { "your own" } else { "this workspace's" };
            let message = format!("{whose} agents were left as they are: {error}");
            vec![Diagnostic::warning("plugin-not-linked", message)]
        })
    }

    pub(super) fn project_for(&self, global: bool) -> Result<Project, Error> {
        if global { self.global_project() } else { self.project() }
    }

    /// The agents that need links and seem to be in use: their folder is here, or in the user's home.
    pub fn agents_in_use(&self) -> Vec<Agent> {
        let (here, home) = (self.places(), self.user().map(|user| user.places()));
        let variable = |name: &str| self.environment().var(name).map(Into::into);
        let has_folder = |places: &Places, agent: Agent| {
            places
                .agent(agent, variable)
                .is_some_and(|skills| skills.parent().is_some_and(is_real_folder))
        };
        let is_in_use = |agent: Agent| {
            // Any project may have a `skills` or a `data` folder.
            agent.project_dir().starts_with('.') && has_folder(&here, agent)
                || home.as_ref().is_some_and(|home| has_folder(home, agent))
                || agent.id() == "claude-code" && self.root().join("CLAUDE.md").exists()
        };
        let mut folders = vec![here.skills()];
        let mut is_another = |agent: Agent| {
            let folder = here.agent(agent, variable).filter(|folder| !folders.contains(folder));
            folder.map(|folder| folders.push(folder)).is_some()
        };
        Agent::all().filter(|agent| is_in_use(*agent) && is_another(*agent)).collect()
    }

    /// Whether the skills that agents list by themselves are more than the list of some agent holds.
    ///
    /// Past about 20,000 characters of names and descriptions, Claude Code leaves descriptions out,
    /// and Codex whole skills. A pack that is added on demand takes none of that room.
    #[doc(hidden)]
    pub fn overflows_agents(&self) -> Result<bool, Error> {
        const ROOM: usize = 20_000;
        let catalog = self.catalog().home_skills(true).build()?;
        let mut taken = 0;
        Ok(catalog.visible().filter(|skill| !skill.is_on_demand()).any(|skill| {
            taken += skill.name().len() + skill.description().chars().count();
            taken > ROOM
        }))
    }

    fn fetcher_with(&self, config: &Manifest) -> Result<Fetcher, Error> {
        let report = self.on_progress.clone();
        Ok(Fetcher::new(&self.user().ok_or(Error::NoUser)?.cache)
            .progress(move |event| report.iter().for_each(|report| report.0(event)))
            .limits(config.limits.clone())
            .variables(self.environment().vars())
            .offline(self.is_offline())
            .relative_to(self.root()))
    }

    fn project_at(&self, places: Places) -> Result<Project, Error> {
        let (mut config, global) = (self.user_config()?, places.is_global());
        // Any other path that a project is given starts at its own manifest.
        let user = self.user().ok_or(Error::NoUser)?.places();
        config.policy.signers.values_mut().for_each(|file| *file = user.base().join(&file));
        // What is installed and linked must not depend on the folder that a command starts in.
        let mut workspace = self.clone();
        workspace.packages.clear();

        Ok(Project::new(places, self.fetcher_with(&config)?)
            .user_config(config)
            .state(&self.user().ok_or(Error::NoUser)?.state)
            .hosted_by(WorkspaceHost { workspace, global }))
    }
}

/// A sandbox puts placeholders where it guards a folder that does not exist.
fn is_real_folder(path: &Path) -> bool {
    let Ok(found) = path.metadata() else { return false };
    #[cfg(feature = "sandbox")]
    if crate::sandbox::is_placeholder(path, &found) {
        return false;
    }
    found.is_dir()
}

impl CatalogBuilder {
    /// Adds the skills of anything that `add` takes, from the fetcher's cache and with no workspace.
    ///
    /// Once a source is cached this works offline. A tag, a commit or an exact version is never
    /// looked up again; any other source is, and falls back on its last pin when out of reach.
    ///
    /// ```
    /// use skillhost::{Catalog, Fetcher};
    ///
    /// let cache = tempfile::tempdir()?;
    /// let catalog = Catalog::builder().source("commit-messages", &Fetcher::new(cache.path()))?.build()?;
    /// assert_eq!(catalog.skills().count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn source(self, source: &str, fetcher: &Fetcher) -> Result<Self, Error> {
        // In memory, so that what was verified is what is read, whatever happens to the cache.
        skills_of(fetcher, source)?.into_iter().try_fold(self, |builder, (name, pack, stored)| {
            let mut skill = InlineSkill::from(stored.read()?).named(name);
            skill.pack = Some(pack);
            Ok(builder.skill(skill))
        })
    }
}
