//! From a lock to the transaction that makes the folders match it.

mod arrange;
mod content;
mod decide;
mod ignore;
mod links;
mod merge;
mod survey;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use skillhost_format::{InstalledPack, Lock, Receipt, Receipts};

pub(super) use self::content::{named, upstream_files};
use self::decide::Verdict;
pub(super) use self::ignore::ignore_private;
pub(super) use self::survey::Slot;
use super::disk::{Found, Step, Transaction, real_path};
use super::error::Result;
use super::resolve::{Packset, Resolver};
use super::session::Session;
use super::{Action, Outcome, ProjectError};

/// How a command treats what stands in its way.
#[derive(Default)]
pub(super) struct Install {
    /// Whether things of the user's may go to a backup.
    pub(super) force: bool,
    /// The packs whose local edits go to a backup even where they are not in the way.
    pub(super) restore: Packset,
    pub(super) dry_run: bool,
    /// Folders that another tool installed, by skill. They are taken over as they are.
    pub(super) imported: BTreeMap<String, PathBuf>,
    /// Those of them that are unedited and behind upstream, which the next `sync` may replace.
    pub(super) behind: HashSet<String>,
    /// That tool's links which would be left dangling.
    pub(super) stale_links: Vec<PathBuf>,
}

/// A transaction in the making.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) transaction: Transaction,
    /// Things of the user's that stand where an agent's link belongs.
    pub(super) obstacles: Vec<PathBuf>,
    /// What will be installed.
    receipts: Receipts,
    /// The skills that were not locked before.
    newcomers: BTreeSet<String>,
    /// The skills whose folders are written.
    rewritten: HashSet<String>,
    outcome: Outcome,
}

impl Session<'_> {
    /// Makes the folders match `lock`, and writes it with the manifest.
    pub(super) fn install(mut self, lock: Lock, how: &Install) -> Result<Outcome> {
        let Plan { transaction, receipts, outcome, .. } = self.plan(&lock, how)?;
        self.outcome.absorb(outcome);
        self.outcome.record_packs(&self.lock, &lock);
        if how.dry_run {
            return Ok(self.outcome);
        }
        self.receipts = receipts;
        self.commit(transaction, Some(&lock))
    }

    /// Writes the manifest, and moves and links what is installed as it now says. Nothing is fetched.
    pub(super) fn rearrange(mut self) -> Result<Outcome> {
        let Plan { transaction, receipts, outcome, .. } =
            self.plan_arrangement(&self.locate(None, &Install::default())?)?;
        self.outcome.absorb(outcome);
        self.receipts = receipts;
        self.commit(transaction, None)
    }

    pub(super) fn plan_arrangement(&self, slots: &[Slot]) -> Result<Plan> {
        let mut plan = Plan { receipts: self.receipts.clone(), ..Plan::default() };
        let how = Install::default();
        for slot in slots {
            self.relocate(slot, &how, &mut plan)?;
        }
        self.arrange(slots, &how, &mut plan)?;
        Ok(plan)
    }

    fn plan(&self, lock: &Lock, how: &Install) -> Result<Plan> {
        let mut slots = self.locate(Some(lock), how)?;
        survey::examine_unsettled(&mut slots, how)?;
        let mut plan = Plan::default();
        plan.transaction.unlinks.clone_from(&how.stale_links);
        self.note_newcomers(&slots, how, &mut plan)?;
        let mut contents = self.contents(&slots, &mut plan.outcome)?;

        let packs: HashMap<_, _> = (lock.packs.iter())
            .map(|(name, pack)| (name, Arc::new(InstalledPack::from(pack))))
            .collect();
        let mut receipts = Vec::with_capacity(slots.len());
        for slot in &slots {
            let content = contents.remove(slot.name);
            let pristine = content.as_ref().map(|content| content.digest());
            let verdict = match self.decide(slot, content, how, &mut plan.outcome) {
                Err(error) if how.dry_run && error.is_obstacle() => {
                    plan.block(slot, &error);
                    Verdict::Keep(None)
                }
                verdict => verdict?,
            };
            let mut parked = slot.is_parked;
            if let Some((pack, skill)) = slot.wanted {
                parked = self.relocate(slot, how, &mut plan)?;
                let kept = slot.receipt.filter(|_| slot.found.is_none());
                let pristine = pristine.or(kept.map(|old| old.pristine)).unwrap_or(skill.digest);
                let mut receipt = Receipt::new(packs[&pack.name].clone(), skill.clone(), pristine);
                receipt.copy = slot.receipt.and_then(|old| old.copy);
                let found = slot.found.as_ref().and_then(Found::digest);
                if let Some(older) = found.filter(|_| !how.force && how.behind.contains(slot.name))
                {
                    (receipt.skill.digest, receipt.pristine) = (older, older);
                }
                receipts.push((slot.name.to_owned(), receipt));
            }
            plan.follow(slot, parked, verdict);
        }
        plan.receipts.skills = receipts.into_iter().collect();
        self.arrange(&slots, how, &mut plan)?;
        plan.outcome.diagnostics.extend(self.yanked(&slots, &plan));
        Ok(plan)
    }

    /// A skill that is new to the lock must not shadow one of the user's, wherever that is.
    fn note_newcomers(&self, slots: &[Slot], how: &Install, plan: &mut Plan) -> Result<()> {
        let is_new = |slot: &&Slot| slot.receipt.is_none() && slot.locked.is_none();
        let newcomers: Vec<_> = slots.iter().filter(is_new).collect();
        let existing = if newcomers.is_empty() { Vec::new() } else { (self.project.find_skills)() };
        for (name, path) in existing {
            let Ok(index) = newcomers.binary_search_by(|slot| slot.name.cmp(&name)) else {
                continue;
            };
            let slot = newcomers[index];
            if slot.at.as_ref() == Some(&real_path(&path)?) || how.imported.contains_key(&name) {
                continue;
            }
            let path = self.layout.entry(&path)?;
            if slot.at.as_ref() != Some(&path) {
                plan.make_way(slot, path, how)?;
            }
        }
        plan.newcomers = newcomers.iter().map(|slot| slot.name.to_owned()).collect();
        Ok(())
    }

    /// Warnings for the yanked packs that are restored from the old lock.
    fn yanked(&self, slots: &[Slot], plan: &Plan) -> Vec<skillhost_format::Diagnostic> {
        let restored = slots.iter().filter(|slot| plan.rewritten.contains(slot.name));
        let packs = restored.filter(|slot| !slot.is_newly_pinned()).filter_map(|slot| slot.wanted);
        let packs: BTreeMap<_, _> = packs.map(|(pack, _)| (&pack.name, pack)).collect();
        let listed: Vec<_> = packs.into_values().filter(|pack| pack.registry.is_some()).collect();
        let resolver = self.resolver();
        let warnings = self.project.fetcher.each(&listed, |pack| resolver.yank_warning(pack));
        warnings.into_iter().flatten().collect()
    }

    pub(super) fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self.project, &self.manifest, &self.lock)
    }
}

impl Plan {
    fn follow(&mut self, slot: &Slot, parked: bool, verdict: Verdict) {
        let (content, disposable, action) = match verdict {
            Verdict::Keep(None) => return,
            Verdict::Keep(Some(action)) => {
                return self.outcome.record(slot.name, slot.pack(), action);
            }
            Verdict::Write { content, disposable, action } => (Some(content), disposable, action),
            Verdict::Remove { disposable } => (None, disposable, Action::Removed),
        };
        self.outcome.record(slot.name, slot.pack(), action);
        self.rewritten.insert(slot.name.into());
        let (name, displaces) = (slot.name.into(), slot.at.is_some());
        self.transaction.steps.push(Step { name, parked, content, displaces, disposable });
    }

    /// Moves something of the user's to a backup, if the command may.
    fn make_way(&mut self, slot: &Slot, path: PathBuf, how: &Install) -> Result<()> {
        let name = slot.name.to_owned();
        match (how.force, how.dry_run) {
            (true, _) => self.transaction.evictions.push((name, path)),
            (false, true) => self.block(slot, &ProjectError::Taken { name, path }),
            (false, false) => return Err(ProjectError::Taken { name, path }),
        }
        Ok(())
    }

    fn block(&mut self, slot: &Slot, obstacle: &ProjectError) {
        self.outcome.record(slot.name, slot.pack(), Action::Blocked);
        self.outcome.warn("blocked", obstacle.to_string());
    }
}
