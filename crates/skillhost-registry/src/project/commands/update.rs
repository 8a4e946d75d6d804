use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;

use skillhost_format::{Digest, Lock, LockedPack, LockedSkill};

use super::usable;
use crate::project::disk::{Files, read_files};
use crate::project::error::Result;
use crate::project::install::{Install, upstream_files};
use crate::project::resolve::Packset;
use crate::project::session::{Needs, Session};
use crate::project::{Outcome, Project, ProjectError, SkillDiff};

/// How to [`Project::update`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct UpdateOptions {
    /// The packs to update, or skills of them. None means all.
    pub names: Vec<String>,
    /// Only say what would change.
    pub dry_run: bool,
    /// Move local edits that cannot be merged, and whatever else is in the way, to a backup.
    pub force: bool,
    /// The [`Outcome::plan`] of a dry run. The update then fails unless it is that very one.
    pub reviewed: Option<Digest>,
}

impl Project {
    /// Moves packs to the newest versions within their ranges, and merges local edits into them.
    pub fn update(&self, options: &UpdateOptions) -> Result<Outcome> {
        let update = |session: Session| {
            let mut session = session.existing()?;
            let packs = options
                .names
                .iter()
                .map(|name| session.pack_named(name))
                .collect::<Result<BTreeSet<_>>>()?;
            let lock = session.resolve(
                if packs.is_empty() { Packset::All } else { Packset::Packs(packs) },
                &[],
            )?;
            let plan = Digest::of_bytes(lock.to_string().as_bytes());
            if options.reviewed.is_some_and(|reviewed| reviewed != plan) {
                let problem = "the update is no longer the one that was reviewed";
                return Err(ProjectError::request(
                    problem,
                    "review it again with `skillhost update --dry-run`",
                ));
            }
            session.outcome.plan = Some(plan);
            session.outcome.diffs = session.upstream_changes(&lock)?;
            session.install(
                lock,
                &Install { force: options.force, dry_run: options.dry_run, ..Install::default() },
            )
        };
        match options.dry_run {
            true => update(self.afresh().open(Needs::Lock)?),
            false => self.write(Needs::Lock, update),
        }
    }
}

impl Session<'_> {
    pub(super) fn pack_named(&self, typed: &str) -> Result<String> {
        let name = usable(typed)?;
        if self.manifest.dependencies.contains_key(&name) || self.lock.packs.contains_key(&name) {
            return Ok(name);
        }
        let owner = self.lock.skills().find(|(_, skill)| skill.name == name);
        owner.map(|(pack, _)| pack.name.clone()).ok_or_else(|| self.unknown(typed))
    }

    fn upstream_changes(&self, new: &Lock) -> Result<Vec<SkillDiff>> {
        type Locked<'a> = Option<(&'a LockedPack, &'a LockedSkill)>;
        let mut changed: BTreeMap<&str, [Locked; 2]> = BTreeMap::new();
        let sides = [(&self.lock, new), (new, &self.lock)].map(|(lock, other)| {
            let differs = |pack: &&LockedPack| other.packs.get(&pack.name) != Some(pack);
            lock.packs.values().filter(differs).collect::<Vec<_>>()
        });
        for (side, packs) in sides.iter().enumerate() {
            for (pack, skill) in packs.iter().flat_map(|&pack| repeat(pack).zip(&pack.skills)) {
                changed.entry(&skill.name).or_default()[side] = Some((pack, skill));
            }
        }
        // In one go for each pack, so that the skills are in the cache when they are read one by one.
        let fetch = |pack: &&LockedPack| {
            self.project.stored(&pack.pin, &pack.skills.iter().collect::<Vec<_>>()).map(drop)
        };
        let [_may_be_gone, fetched] = sides.map(|packs| self.project.fetcher.each(&packs, fetch));
        fetched.into_iter().collect::<Result<()>>()?;

        let limits = &self.project.fetcher.limits;
        let files = |side: Locked| {
            side.map_or(Ok(Files::new()), |(pack, skill)| {
                upstream_files(self.project, &pack.pin, skill)
            })
        };
        let mut diffs = Vec::new();
        for (name, [old, new]) in changed {
            // The old version may be gone from its server, which must not stop the way off it.
            let installed = || {
                self.layout
                    .check_skills()
                    .and_then(|()| read_files(&self.layout.folder(name, false), limits))
            };
            let before = files(old).or_else(|_| installed()).unwrap_or_default();
            let pack = new.or(old).map_or("", |(pack, _)| &pack.name);
            diffs.extend(SkillDiff::between(name, pack, &before, &files(new)?, limits));
        }
        Ok(diffs)
    }
}
