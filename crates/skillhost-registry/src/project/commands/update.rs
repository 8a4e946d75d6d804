//! Moving packs to newer versions.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;

use skillhost_format::{Digest, Lock, LockedPack, LockedSkill};

use crate::content::Files;
use crate::disk::{Shelf, read_files};
use crate::error::{ProjectError, ProjectResult, Result};
use crate::outcome::Outcome;
use crate::parallel::in_parallel;
use crate::plan::{Install, upstream_files};
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::resolve::{Packset, usable_name};
use crate::review::SkillDiff;

/// How to [`Project::update`](crate::Project::update).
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

pub(crate) fn update(setup: &Setup, options: &UpdateOptions) -> ProjectResult<Outcome> {
    let mut session = Session::open(setup, Needs::Lock)?.existing()?;
    let packs = options
        .names
        .iter()
        .map(|name| pack_named(&session, name))
        .collect::<ProjectResult<BTreeSet<_>>>()?;
    let lock = session
        .resolve(if packs.is_empty() { Packset::All } else { Packset::Packs(packs) }, &[])?;
    let plan = Digest::of_bytes(lock.to_string().as_bytes());
    if options.reviewed.is_some_and(|reviewed| reviewed != plan) {
        let problem = "the update is no longer the one that was reviewed";
        return Err(ProjectError::request(
            problem,
            "review it again with `skillhost update --dry-run`",
        ));
    }
    session.outcome.plan = Some(plan);
    session.outcome.diffs = upstream_changes(&session, &lock)?;
    session.install(
        lock,
        &Install { force: options.force, dry_run: options.dry_run, ..Install::default() },
    )
}

fn pack_named(session: &Session, typed: &str) -> ProjectResult<String> {
    let name = usable_name(typed)?;
    if session.manifest.dependencies.contains_key(&name) || session.lock.packs.contains_key(&name) {
        return Ok(name);
    }
    let owner = session.lock.skills().find(|(_, skill)| skill.name == name);
    owner.map(|(pack, _)| pack.name.clone()).ok_or_else(|| session.unknown(typed))
}

fn upstream_changes(session: &Session, new: &Lock) -> ProjectResult<Vec<SkillDiff>> {
    type Locked<'a> = Option<(&'a LockedPack, &'a LockedSkill)>;
    let mut changed: BTreeMap<&str, [Locked; 2]> = BTreeMap::new();
    let sides = [(&session.lock, new), (new, &session.lock)].map(|(lock, other)| {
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
        session
            .setup
            .fetcher
            .fetch_locked(&pack.pin, &pack.skills.iter().collect::<Vec<_>>())
            .map(drop)
    };
    let [_may_be_gone, fetched] = sides.map(|packs| in_parallel(&packs, fetch));
    fetched.into_iter().collect::<Result<(), _>>()?;

    let limits = &session.setup.fetcher.context().limits;
    let files = |side: Locked| {
        side.map_or(Ok(Files::new()), |(pack, skill)| {
            upstream_files(&session.setup.fetcher, &pack.pin, skill)
        })
    };
    let mut diffs = Vec::new();
    for (name, [old, new]) in changed {
        // The old version may be gone from its server, which must not stop the way off it.
        let installed = || {
            session.layout.check_skills().and_then(|()| {
                let on_demand = old.is_some_and(|(pack, _)| pack.on_demand);
                read_files(
                    &session
                        .layout
                        .folder(name, if on_demand { Shelf::OnDemand } else { Shelf::Shared }),
                    limits,
                )
            })
        };
        let before = files(old).or_else(|_| installed()).unwrap_or_default();
        let pack = new.or(old).map_or("", |(pack, _)| &pack.name);
        diffs.extend(SkillDiff::between(name, pack, &before, &files(new)?, limits));
    }
    Ok(diffs)
}
