//! The plan for a whole lock.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use skillhost_format::{Diagnostic, InstalledPack, Lock, LockedPack, Receipt};
use skillhost_system::real_path;

use super::arrange::{arrange, relocate};
use super::decide::{Verdict, decide};
use super::draft::Plan;
use super::given::{Install, Present};
use super::survey::Surveyed;
use crate::content::{Content, Loadable};
use crate::disk::{Found, Shelf};
use crate::error::ProjectResult;
use crate::parallel::in_parallel;
use crate::resolve::Registries;
use crate::yanks::known_yank;

/// `own_skills` lists the skills that are here already. It is called only if the lock has new ones.
pub(crate) fn plan_install(
    present: Present,
    (lock, surveyed): (&Lock, &[Surveyed]),
    admitted: Vec<Loadable>,
    own_skills: impl FnOnce() -> Vec<(String, PathBuf)>,
    how: &Install,
) -> ProjectResult<Plan> {
    let mut plan = Plan { receipts: present.receipts.without_skills(), ..Plan::default() };
    plan.transaction.unlinks.clone_from(&how.stale_links);
    note_newcomers(present, surveyed, own_skills, how, &mut plan)?;
    let contents =
        admitted.into_par_iter().map(|skill| Ok((skill.name(), skill.into_installed()?)));
    let mut contents = contents.collect::<ProjectResult<HashMap<_, _>>>()?;

    let packs: HashMap<_, _> = (lock.packs.iter())
        .map(|(name, pack)| (name, Arc::new(InstalledPack::from(pack))))
        .collect();
    let mut receipts = Vec::with_capacity(surveyed.len());
    for seen in surveyed {
        let content = contents.remove(seen.name);
        let pristine = content.as_ref().map(Content::digest);
        let verdict = match decide(present, seen, content, how, &mut plan.outcome) {
            Err(error) if how.dry_run && error.is_obstacle() => {
                plan.block(seen, &error);
                Verdict::Keep(None)
            }
            verdict => verdict?,
        };
        let mut shelf = seen.shelf;
        if let Some((pack, skill)) = seen.wanted {
            relocate(present, seen, how, &mut plan)?;
            shelf = seen.destination;
            let kept = seen.receipt.filter(|_| seen.found.is_none());
            let pristine = pristine.or(kept.map(|old| old.pristine)).unwrap_or(skill.digest);
            let mut receipt = Receipt::new(packs[&pack.name].clone(), skill.clone(), pristine)
                .succeeding(seen.receipt);
            receipt.on_demand = pack.on_demand;
            let found = seen.found.as_ref().and_then(Found::digest);
            if let Some(older) = found.filter(|_| !how.force && how.behind.contains(seen.name)) {
                (receipt.skill.digest, receipt.pristine) = (older, older);
            }
            receipts.push((seen.name.to_owned(), receipt));
        }
        plan.follow(seen, shelf, verdict);
    }
    plan.receipts.skills = receipts.into_iter().collect();
    arrange(present, surveyed, how, &mut plan)?;
    plan.outcome.diagnostics.extend(yanked(present, lock, surveyed, &plan));
    Ok(plan)
}

/// A skill that is new to the lock must not shadow one of the user's, wherever that is.
fn note_newcomers(
    present: Present,
    surveyed: &[Surveyed],
    own_skills: impl FnOnce() -> Vec<(String, PathBuf)>,
    how: &Install,
    plan: &mut Plan,
) -> ProjectResult<()> {
    let is_new = |seen: &&Surveyed| seen.receipt.is_none() && seen.locked.is_none();
    let newcomers: Vec<_> = surveyed.iter().filter(is_new).collect();
    if newcomers.is_empty() {
        return Ok(());
    }
    for (name, path) in own_skills() {
        let Ok(index) = newcomers.binary_search_by(|seen| seen.name.cmp(&name)) else { continue };
        let seen = newcomers[index];
        if seen.at.as_ref() == Some(&real_path(&path)?) || how.imported.contains_key(&name) {
            continue;
        }
        let path = present.layout.entry(&path)?;
        if seen.at.as_ref() != Some(&path) {
            plan.make_way(seen, path, how)?;
        }
    }
    for seen in newcomers.iter().filter(|seen| seen.destination == Shelf::Disabled) {
        let (name, flag) =
            (seen.name, if present.disabled.by_project(seen.name) { "" } else { " --global" });
        plan.outcome.warn(
            "disabled",
            format!("`{name}` is disabled; `skillhost enable {name}{flag}` shows it"),
        );
    }
    plan.newcomers = newcomers.iter().map(|seen| seen.name.to_owned()).collect();
    Ok(())
}

/// Warnings for the yanked packs that stay as the old lock has them. Only for one that is being
/// restored is its registry asked, since the network is in use then anyway.
fn yanked(present: Present, lock: &Lock, surveyed: &[Surveyed], plan: &Plan) -> Vec<Diagnostic> {
    let restored = surveyed.iter().filter(|seen| plan.rewritten.contains(seen.name));
    let restored: HashSet<_> = restored.map(Surveyed::pack).collect();
    let stays = |pack: &&LockedPack| {
        present.lock.packs.get(&pack.name).is_some_and(|old| old.pin == pack.pin)
    };
    let listed = lock.packs.values().filter(|pack| pack.registry.is_some()).filter(stays);
    let (asked, others): (Vec<_>, Vec<_>) =
        listed.partition(|pack| restored.contains(pack.name.as_str()));
    let warnings = in_parallel(&asked, |pack| Registries(present.scope).yank_warning(pack));
    let known = others
        .into_iter()
        .map(|pack| known_yank(&present.scope.fetcher.context().cache, &pack.into()));
    warnings.into_iter().chain(known).flatten().collect()
}
