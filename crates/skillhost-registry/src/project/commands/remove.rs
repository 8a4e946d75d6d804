use skillhost_format::{Lock, LockedPack, LockedSkill};

use super::usable;
use crate::project::error::Result;
use crate::project::install::Install;
use crate::project::resolve::Packset;
use crate::project::session::{Needs, Session};
use crate::project::{Outcome, Project, ProjectError};

/// How to [`Project::remove`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RemoveOptions {
    /// Move a skill with local edits to a backup, where it would be refused.
    pub force: bool,
}

impl Project {
    /// Removes packs, or single skills of them. A name that is both means the pack.
    pub fn remove(&self, names: &[impl AsRef<str>], options: &RemoveOptions) -> Result<Outcome> {
        self.remove_named(names, true, options.force)
    }

    /// Removes one skill, even if a pack has the same name.
    #[doc(hidden)]
    pub fn remove_skill(&self, name: &str, force: bool) -> Result<Outcome> {
        self.remove_named(&[name], false, force)
    }

    fn remove_named(
        &self,
        names: &[impl AsRef<str>],
        packs_too: bool,
        force: bool,
    ) -> Result<Outcome> {
        self.write(Needs::Lock, |mut session| {
            let mut names =
                names.iter().map(|name| usable(name.as_ref())).collect::<Result<Vec<_>>>()?;
            names.sort();
            names.dedup();
            let (packs, skills): (Vec<_>, Vec<_>) = names
                .iter()
                .partition(|name| packs_too && session.manifest.dependencies.contains_key(*name));
            skills.iter().try_for_each(|name| session.drop_skill(name))?;
            session
                .edit(|editor| packs.iter().for_each(|name| _ = editor.remove_dependency(name)))?;

            let lock = session.resolve(Packset::None, &[])?;
            let was_asked = |name: &&String| {
                packs.contains(name)
                    || session.lock.packs.get(*name).is_some_and(|pack| {
                        pack.skills.iter().any(|skill| skills.contains(&&skill.name))
                    })
            };
            let staying =
                lock.packs.keys().filter(|name| !session.manifest.dependencies.contains_key(*name));
            for name in staying.filter(was_asked).collect::<Vec<_>>() {
                session.outcome.warn(
                    "still-required",
                    format!("`{name}` stays, since {}", requirers(&lock, name)),
                );
            }
            session.install(lock, &Install { force, ..Install::default() })
        })
    }
}

impl Session<'_> {
    /// Narrows a pack's `only`, and with its last skill, removes the pack.
    fn drop_skill(&mut self, name: &str) -> Result<()> {
        let locked = self.lock.skills().find(|(_, skill)| skill.name == name);
        if let Some(pack) = self.still_asking_for(name).filter(|_| locked.is_none()) {
            return self.narrow(&pack, name);
        }
        let Some((pack, skill)) =
            locked.filter(|(pack, _)| self.manifest.dependencies.contains_key(&pack.name))
        else {
            return self.explain_absence(name, locked.map_or(name, |(pack, _)| &pack.name));
        };
        let (pack, upstream_name) = (pack.name.clone(), skill.source_name().to_owned());
        self.narrow(&pack, &upstream_name)
    }

    /// The pack whose `only` names a skill that upstream has dropped.
    fn still_asking_for(&self, name: &str) -> Option<String> {
        let asks = |pack: &&LockedPack| {
            self.manifest.dependencies.contains_key(&pack.name)
                && pack.only.iter().flatten().any(|asked| asked == name)
                && pack.skills.iter().all(|skill| skill.source_name() != name)
        };
        self.lock.packs.values().find(asks).map(|pack| pack.name.clone())
    }

    fn narrow(&mut self, pack: &str, upstream_name: &str) -> Result<()> {
        let mut dependency = self.manifest.dependencies[pack].clone();
        let locked = self.lock.packs[pack].skills.iter();
        let all = || locked.map(LockedSkill::source_name).map(String::from).collect();
        let only = dependency.only.get_or_insert_with(all);
        only.retain(|other| other != upstream_name);
        let is_last = only.is_empty();
        dependency.rename.remove(upstream_name);
        self.edit(|editor| match is_last {
            true => _ = editor.remove_dependency(pack),
            false => editor.set_dependency(pack, &dependency),
        })
    }

    /// It is no error if the manifest has dropped the name already, as after an interrupted `remove`.
    fn explain_absence(&self, name: &str, pack: &str) -> Result<()> {
        if self.lock.packs.values().any(|other| other.requires.contains_key(pack)) {
            let problem = format!("`{name}` cannot go: {}", requirers(&self.lock, pack));
            return Err(ProjectError::request(
                problem,
                "remove that pack, or hide a skill with `skillhost disable NAME`",
            ));
        }
        let is_left_over = self.lock.packs.contains_key(pack)
            || self
                .receipts
                .skills
                .iter()
                .any(|(skill, receipt)| skill == name || receipt.pack.name == name);
        if is_left_over {
            return Ok(());
        }
        Err(match (self.project.find_skills)().into_iter().find(|(other, _)| other == name) {
            Some((_, path)) => ProjectError::request(
                format!(
                    "skillhost did not install `{name}`, and will not delete it: {}",
                    path.display()
                ),
                format!("delete it yourself, or hide it with `skillhost disable {name}`"),
            ),
            None => self.unknown(name),
        })
    }

    /// The error for a name that is neither a pack nor a skill of one.
    pub(super) fn unknown(&self, name: &str) -> ProjectError {
        let names = self
            .manifest
            .dependencies
            .keys()
            .chain(self.lock.skills().map(|(_, skill)| &skill.name));
        ProjectError::unknown(
            self.project.places.manifest().display().to_string(),
            "pack or installed skill",
            name,
            names,
        )
    }
}

fn requirers(lock: &Lock, name: &str) -> String {
    let packs = lock.packs.values().filter(|pack| pack.requires.contains_key(name));
    let names: Vec<_> = packs.map(|pack| pack.name.as_str()).collect();
    format!("the pack `{name}` is required by `{}`", names.join("` and `"))
}
