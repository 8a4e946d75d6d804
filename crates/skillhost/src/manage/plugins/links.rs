//! Keeps the cache and agents' folders to exactly the plugin skills that the gate lets through.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use skillhost_format::{Agent, Diagnostic, Manifest, Places};

use super::Plugins;
use crate::catalog::Catalog;
use crate::error::Error;
use crate::plugins::{folders, skills_cache};
use crate::skill::Skill;
use crate::workspace::Workspace;

const BLOCK_START: &str = "# skillhost: plugins";
const BLOCK_END: &str = "# end skillhost: plugins";

impl Workspace {
    /// Links each exposed plugin skill into the folders of `install.agents`, and takes hidden ones out
    /// of those folders and the cache. It does the same for the user's own agents.
    ///
    /// A skill that cannot be linked is a diagnostic.
    pub(crate) fn link_plugin_skills(&self) -> Result<Vec<Diagnostic>, Error> {
        let Some(user) = self.user() else { return Ok(Vec::new()) };
        let exposes =
            |manifest: Manifest| manifest.plugins.values().any(|table| table.expose.is_some());
        let (by_user, mut diagnostics) = (exposes(self.user_config()?), Vec::new());
        for (global, exposed) in [(false, by_user || exposes(self.manifest()?)), (true, by_user)] {
            let plugins = self.plugins().global(global);
            // Most workspaces have no plugins, and should not pay for a catalog.
            if exposed || folders::of_workspace(user, plugins.key().as_deref()).exists() {
                diagnostics.extend(plugins.link()?);
            }
        }
        Ok(diagnostics)
    }
}

impl Plugins<'_> {
    /// After a change. A global one shows in this workspace too.
    pub(super) fn relink(&self) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics = self.link()?;
        if self.global {
            let here = self.global(false).link();
            diagnostics.extend(here.unwrap_or_else(|error| {
                vec![unlinked(format!("this workspace's agents were left as they are: {error}"))]
            }));
        }
        Ok(diagnostics)
    }

    /// After a global change, deletes every workspace's copies of `PLUGIN` or `PLUGIN/SKILL`. Their
    /// agents lose the skill at once, though the links stay until the next `sync` there.
    pub(super) fn forget_everywhere(&self, what: &str) -> Result<(), Error> {
        let cache = skills_cache(self.user()?);
        if self.global {
            children(&cache)
                .try_for_each(|(_, workspace)| folders::remove(&workspace.join(what)))?;
        }
        Ok(())
    }

    fn link(&self) -> Result<Vec<Diagnostic>, Error> {
        let (user, environment) = (self.user()?, self.workspace.environment());
        // Not the lock of `take_turn`, whose holder may be the caller.
        let _lock = crate::plugins::folders::lock(&user.state, "plugin-links.lock")?;
        let (places, manifest, catalog) = if self.global {
            (
                user.places(),
                self.workspace.user_config()?,
                Catalog::builder().user(user.clone()).environment(environment.clone()),
            )
        } else {
            (self.workspace.places(), self.workspace.manifest()?, self.workspace.catalog())
        };
        let catalog = catalog.build()?;
        let skills: Vec<_> = catalog.skills().filter(|skill| skill.plugin().is_some()).collect();
        let folder_of = |agent| places.agent(agent, |name| environment.var(name).map(Into::into));

        let mut diagnostics = Vec::new();
        let mut targets = BTreeMap::new();
        let mut wanted = BTreeSet::new();
        for folder in manifest
            .install
            .agents
            .iter()
            .copied()
            .filter_map(folder_of)
            .filter(|_| !skills.is_empty())
        {
            if is_writable(&folder, &places) {
                fs_err::create_dir_all(&folder)?;
                wanted.insert(fs_err::canonicalize(folder)?);
            } else {
                diagnostics.push(
                    unlinked(
                        "a link leads it out of the workspace, so no plugin skill is linked there",
                    )
                    .in_file(folder),
                );
            }
        }
        for skill in skills.iter().filter(|_| !wanted.is_empty()) {
            match skill.folder() {
                Ok(folder) => {
                    targets.extend(folder.map(|folder| (skill.name().to_owned(), folder)))
                }
                Err(error) => {
                    diagnostics.push(Diagnostic::error("plugin-faulty", error.to_string()))
                }
            }
        }

        // Every agent, since one may have been dropped from the list.
        let own_cache = folders::of_workspace(user, self.key().as_deref());
        let folders =
            Agent::all().filter_map(folder_of).filter_map(|folder| folder.canonicalize().ok());
        for folder in
            folders.collect::<BTreeSet<_>>().iter().filter(|folder| is_writable(folder, &places))
        {
            let none = BTreeMap::new();
            let targets = if wanted.contains(folder) { &targets } else { &none };
            // A workspace in the home folder shares its agents' folders with the user's own.
            let cache = if self.global || places.root() == user.home {
                own_cache.clone()
            } else {
                skills_cache(user)
            };
            if let Err(error) = update_links(folder, targets, &cache, self.global, &mut diagnostics)
            {
                diagnostics.push(unlinked(error.to_string()));
            }
        }
        prune(&own_cache, &skills, &targets)?;
        Ok(diagnostics)
    }
}

/// Only a link into `cache` is ours; anything else in the folder is left alone.
fn update_links(
    folder: &Path,
    targets: &BTreeMap<String, PathBuf>,
    cache: &Path,
    global: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> io::Result<()> {
    let (mut linked, mut changed) = (BTreeSet::new(), false);
    for entry in fs_err::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
    {
        let (name, target) =
            (entry.file_name().to_string_lossy().into_owned(), fs_err::read_link(entry.path())?);
        if targets.get(&name) == Some(&target) {
            linked.insert(name);
        } else if target.starts_with(cache) {
            remove_link(entry.path())?;
            changed = true;
        }
    }
    for (name, target) in targets {
        let link = folder.join(name);
        if link.symlink_metadata().is_err() {
            make_link(target, &link)?;
            linked.insert(name.clone());
        } else if !linked.contains(name) {
            diagnostics.push(
                unlinked(format!("this is in the way of the plugin skill `{name}`")).in_file(link),
            );
        }
    }
    if !global && (changed || !linked.is_empty()) {
        ignore(&folder.join(".gitignore"), &linked)?;
    }
    Ok(())
}

/// The links lead into one user's cache, so they must never be committed.
fn ignore(file: &Path, names: &BTreeSet<String>) -> io::Result<()> {
    let before = match file.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => fs_err::read_to_string(file)?,
        Ok(_) => {
            return Err(io::Error::other(format!("`{}` is not a regular file", file.display())));
        }
        Err(_) => String::new(),
    };
    let (head, tail) = match before.split_once(BLOCK_START) {
        Some((head, rest)) => (
            head,
            rest.split_once(BLOCK_END)
                .map_or(rest, |(_, tail)| tail)
                .trim_start_matches(['\r', '\n']),
        ),
        None => (&*before, ""),
    };
    let mut after = head.to_owned();
    if !names.is_empty() {
        let gap = if head.is_empty() || head.ends_with('\n') { "" } else { "\n" };
        let itself = if head.is_empty() && tail.is_empty() { "/.gitignore\n" } else { "" };
        let lines: String = names.iter().map(|name| format!("/{name}\n")).collect();
        after += &format!("{gap}{BLOCK_START}\n{itself}{lines}{BLOCK_END}\n");
    }
    after += tail;
    match &*after {
        same if same == before => Ok(()),
        "" => fs_err::remove_file(file),
        _ => super::replace_file(file, after.as_bytes()),
    }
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

fn children(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .filter(|(name, _)| !name.starts_with('.'))
}

fn is_writable(folder: &Path, places: &Places) -> bool {
    places.is_global() || stays_inside(folder, places.root())
}

/// Whether a path that need not exist yet is in `root` once links are resolved.
pub(super) fn stays_inside(path: &Path, root: &Path) -> bool {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    existing
        .and_then(|existing| existing.canonicalize().ok())
        .is_some_and(|resolved| resolved.starts_with(root))
}

fn unlinked(message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning("plugin-not-linked", message)
}

#[cfg(unix)]
use fs_err::{os::unix::fs::symlink as make_link, remove_file as remove_link};
#[cfg(windows)]
use fs_err::{os::windows::fs::symlink_dir as make_link, remove_dir as remove_link};
