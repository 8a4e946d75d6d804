use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use skillhost_format::{Agent, Lock};

use super::foreign_lock::{ForeignSkill, folder_name};
use super::{AddRequest, usable};
use crate::project::disk::{read_files, real_path};
use crate::project::error::Result;
use crate::project::install::{Install, upstream_files};
use crate::project::session::{Needs, Session};
use crate::project::{FileChange, Outcome, Project, ProjectError, SkillDiff};

/// How to [`Project::import`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Move a folder that differs from upstream to a backup, and install upstream's.
    pub force: bool,
}

impl Project {
    /// Takes over what the `skills` CLI installed: its lock becomes a manifest and a real lock.
    ///
    /// That lock names no commits, so each source is pinned as it is now. A folder that differs is
    /// kept: as an older version if that lock proves it unedited, and else as a skill with local
    /// edits. [`Outcome::diffs`] has the differences.
    pub fn import(&self, options: &ImportOptions) -> Result<Outcome> {
        self.write(Needs::Lock, |mut session| {
            let foreign = session.project.foreign_lock()?;
            session.layout.check_skills()?;
            let mut how = Install { force: options.force, ..Install::default() };
            let (mut requests, mut skills) = (BTreeMap::new(), BTreeMap::new());
            for (written, skill) in &foreign.skills {
                let name = usable(written)?;
                let Some(source) = skill.source().filter(|source| session.is_importable(source)) else {
                    let message = format!("`{name}` is left as it is: its source is of the kind `{}`, or outside the workspace", skill.source_type);
                    session.outcome.warn("not-imported", message);
                    continue;
                };
                let request = requests.entry(source.clone()).or_insert_with(|| AddRequest::new(source));
                request.agents.extend(session.take_over(&name, &folder_name(written), &mut how)?);
                request.skills.push(name.clone());
                skills.insert(name, skill);
            }
            let mut requests: Vec<_> = requests.into_values().collect();
            let lock = session.lock_what_remains(&mut requests)?;
            session.compare(&lock, &skills, &mut how)?;
            session.install(lock, &how)
        })
    }
}

impl Session<'_> {
    /// The foreign lock may be a stranger's, and must not copy the user's other files in.
    fn is_importable(&self, source: &str) -> bool {
        match crate::Source::parse(source) {
            Ok(crate::Source::Local(path)) => {
                self.layout.confine(&self.project.places.base().join(path)).is_ok()
            }
            _ => true,
        }
    }

    /// Notes where the skill's folder is, and returns the agents that were given it.
    fn take_over(&self, name: &str, folder: &str, how: &mut Install) -> Result<Vec<Agent>> {
        let variable = |name: &str| self.project.fetcher.variables.get(name).map(OsStr::to_owned);
        let shared = self.layout.skills.join(folder);
        let mut original =
            Some(shared.clone()).filter(|shared| !folder.is_empty() && shared.is_dir());
        let (mut agents, mut seen) = (Vec::new(), vec![self.layout.skills.clone()]);
        for agent in Agent::all().filter(|_| !folder.is_empty()) {
            let theirs = self
                .project
                .places
                .agent(agent, variable)
                .filter(|theirs| theirs.join(folder).exists());
            let Some(Ok(theirs)) = theirs.map(|theirs| self.layout.confine(&theirs)) else {
                continue;
            };
            let entry: PathBuf = theirs.join(folder);
            // A real folder in plain `skills/` is more likely the source than a copy.
            let is_copy = !entry.is_symlink() && agent.project_dir().starts_with('.');
            if seen.contains(&theirs)
                || !is_copy && (!entry.is_symlink() || real_path(&entry)? != shared)
            {
                continue;
            } else if is_copy {
                original.get_or_insert(entry);
            } else if folder != name {
                how.stale_links.push(entry);
            }
            seen.push(theirs);
            agents.push(agent);
        }
        how.imported.extend(
            original
                .filter(|_| !self.receipts.skills.contains_key(name))
                .map(|path| (name.into(), path)),
        );
        Ok(agents)
    }

    /// Locks the requests, less any skill that its source no longer has.
    fn lock_what_remains(&mut self, requests: &mut Vec<AddRequest>) -> Result<Lock> {
        loop {
            let before = self.checkpoint();
            let (place, name) = match self.depend_on(requests) {
                Err(ProjectError::Unknown { kind: "skill", place, name, .. })
                    if requests.iter().any(|request| request.skills.contains(&name)) =>
                {
                    (place, name)
                }
                locked => return Ok(locked?.0),
            };
            self.edit(|editor| *editor = before)?;
            self.outcome.warn(
                "not-imported",
                format!("`{name}` is left as it is: {place} no longer has it"),
            );
            requests.iter_mut().for_each(|request| request.skills.retain(|other| *other != name));
            requests.retain(|request| !request.skills.is_empty());
        }
    }

    fn compare(
        &mut self,
        lock: &Lock,
        foreign: &BTreeMap<String, &ForeignSkill>,
        how: &mut Install,
    ) -> Result<()> {
        let limits = &self.project.fetcher.limits;
        for (pack, skill) in lock.skills() {
            let name = &skill.name;
            let Some(folder) = how.imported.get(name).filter(|folder| !folder.is_symlink()) else {
                continue;
            };
            let (theirs, ours) =
                (upstream_files(self.project, &pack.pin, skill)?, read_files(folder, limits)?);
            let Some(diff) = SkillDiff::between(name, &pack.name, &theirs, &ours, limits) else {
                continue;
            };
            if diff.files.iter().all(|file| {
                file.change == FileChange::Removed && file.path.ends_with("metadata.json")
            }) {
                continue;
            }
            let cause = match foreign.get(name).is_some_and(|skill| skill.is_unedited(&ours)) {
                true => {
                    how.behind.insert(name.clone());
                    "upstream has changed since it was installed, and `skillhost sync` takes that"
                }
                false => "it was edited here, or upstream has changed",
            };
            self.outcome.warn("differs", format!("`{name}` differs from upstream: {cause}"));
            self.outcome.diffs.push(diff);
        }
        Ok(())
    }
}
