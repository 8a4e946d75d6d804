//! Keeps the cache to exactly the plugin skills that the gate lets through, for agents to link to.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use skillhost_format::{Diagnostic, Manifest};
use skillhost_registry::host::Guests;

use crate::catalog::Catalog;
use crate::environment::UserDirs;

use crate::plugins::folders::{self, workspace_key};
use crate::skill::Skill;
use crate::workspace::Workspace;

/// The plugin skills of a workspace, or of the user's own agents.
pub(super) struct PluginSkills {
    /// This project's copies.
    own_cache: PathBuf,
    /// Where links may lead that this project made.
    linked_cache: PathBuf,
}

impl PluginSkills {
    /// `None` if no manifest exposes a skill, and none did before.
    pub(super) fn of(
        workspace: &Workspace,
        global: bool,
        manifests: [&Manifest; 2],
    ) -> Option<Self> {
        let user = workspace.user()?;
        let key = (!global).then(|| workspace_key(workspace.root()));
        let own_cache = folders::of_workspace(user, key.as_deref());
        let mut tables = manifests.into_iter().flat_map(|manifest| manifest.plugins.values());
        if !tables.any(|table| table.expose.is_some()) && !own_cache.exists() {
            return None;
        }
        // A workspace that was moved has links to the copies made for its old place, and those are
        // its own too. But one in the home folder shares its agents' folders with the user's links.
        let is_shared = global || workspace.root() == user.home;
        let linked_cache = if is_shared { own_cache.clone() } else { folders::skills_cache(user) };
        Some(Self { own_cache, linked_cache })
    }

    /// Writes out the exposed skills if any agent gets links, and deletes the copies of hidden ones.
    pub(super) fn add_to(
        self,
        guests: &mut Guests,
        catalog: &Catalog,
        has_agents: bool,
    ) -> io::Result<()> {
        let skills: Vec<_> = catalog.skills().filter(|skill| skill.plugin().is_some()).collect();
        for skill in skills.iter().filter(|_| has_agents) {
            match skill.folder() {
                Ok(folder) => {
                    guests.of_plugins.extend(folder.map(|folder| (skill.name().to_owned(), folder)))
                }
                Err(error) => {
                    guests.diagnostics.push(Diagnostic::error("plugin-faulty", error.to_string()))
                }
            }
        }
        guests.plugin_cache = Some(self.linked_cache);
        prune(&self.own_cache, &skills, &guests.of_plugins)
    }
}

/// Deletes every workspace's copies of `PLUGIN` or `PLUGIN/SKILL`. Their agents lose the skill at
/// once, though the links stay until the next `sync` there.
pub(super) fn forget_everywhere(user: &UserDirs, what: &str) -> io::Result<()> {
    let mut workspaces = children(&folders::skills_cache(user));
    workspaces.try_for_each(|(_, workspace)| folders::remove(&workspace.join(what)))
}

/// Deletes the copies of hidden skills, and the outdated copies of linked ones.
fn prune(cache: &Path, skills: &[&Skill], targets: &BTreeMap<String, PathBuf>) -> io::Result<()> {
    for (id, plugin) in children(cache) {
        for (name, versions) in children(&plugin) {
            if !skills.iter().any(|skill| skill.plugin() == Some(&id) && skill.name() == name) {
                folders::remove(&versions)?;
            } else if let Some(current) = targets.get(&name) {
                children(&versions)
                    .filter(|(_, version)| !current.starts_with(version))
                    .try_for_each(|(_, old)| folders::remove(&old))?;
            }
        }
    }
    Ok(())
}

fn children(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .filter(|(name, _)| !name.starts_with('.'))
}
