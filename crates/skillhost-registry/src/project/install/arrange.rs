//! Keeps the folders that agents read true to the gate: a disabled skill is in none of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::PathBuf;

use super::ignore::{ignore_private, ignore_skills};
use super::{Install, Plan, Slot};
use crate::project::Action;
use crate::project::disk::{examine, is_taken};
use crate::project::error::Result;
use crate::project::session::Session;

impl Session<'_> {
    /// One user's choice must not delete files that the team has committed.
    pub(super) fn is_disabled(&self, name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|other| other == name);
        let is_users_call = !self.project.places.is_global() && !self.manifest.install.commit;
        is_in(&self.manifest.skills.disabled)
            || is_users_call && is_in(&self.project.user.skills.disabled)
    }

    /// Moves a skill to where it belongs, and says whether that is among the disabled.
    pub(super) fn relocate(&self, slot: &Slot, how: &Install, plan: &mut Plan) -> Result<bool> {
        let parked = self.is_disabled(slot.name);
        let Some(at) = &slot.at else { return Ok(parked) };
        let home = self.layout.folder(slot.name, parked);
        if *at == home {
            return Ok(parked);
        }
        if is_taken(&home) {
            // Git puts back a committed skill that was moved away.
            match slot.receipt.map(|receipt| receipt.pristine) {
                pristine @ Some(_) if examine(&home)?.is_just(pristine) => {
                    plan.transaction.unlinks.push(home.clone())
                }
                _ => plan.make_way(slot, home.clone(), how)?,
            }
        }
        if parked != slot.is_parked {
            let action = if parked { Action::Disabled } else { Action::Enabled };
            plan.outcome.record(slot.name, slot.pack(), action);
        }
        plan.transaction.moves.push((at.clone(), home));
        Ok(parked)
    }

    /// Plans the links and the `.gitignore` files for what will be installed.
    pub(super) fn arrange(&self, slots: &[Slot], how: &Install, plan: &mut Plan) -> Result<()> {
        plan.receipts.agents.clone_from(&self.manifest.install.agents);
        if slots.is_empty() {
            return Ok(());
        }
        let will_be_there = |slot: &&Slot| {
            (slot.wanted.is_some()
                || slot.at.is_some() && plan.receipts.skills.contains_key(slot.name))
                && !self.is_disabled(slot.name)
        };
        let shown: BTreeSet<_> = slots.iter().filter(will_be_there).map(|slot| slot.name).collect();
        let nothing = BTreeSet::new();
        let mut ignored = Vec::new();
        for (folder, is_wanted) in self.agent_folders(plan)? {
            let linked = self.plan_links(
                &folder,
                slots,
                if is_wanted { &shown } else { &nothing },
                how,
                plan,
            )?;
            ignored.push((folder, linked));
        }
        if self.layout.is_global() {
            return Ok(());
        }
        ignored.push((self.layout.skills.clone(), shown));
        for (folder, names) in ignored {
            let names = if self.manifest.install.commit { &nothing } else { &names };
            ignore_skills(&folder, names, &mut plan.transaction, &mut plan.outcome)?;
        }
        ignore_private(&self.layout, &mut plan.transaction);
        Ok(())
    }

    /// The folders of the agents that get links, or got them before, and whether they still do.
    fn agent_folders(&self, plan: &mut Plan) -> Result<BTreeMap<PathBuf, bool>> {
        let variable = |name: &str| self.project.fetcher.variables.get(name).map(OsStr::to_owned);
        let wanted = &self.manifest.install.agents;
        let mut folders = BTreeMap::new();
        for agent in
            wanted.iter().chain(self.receipts.agents.iter().filter(|agent| !wanted.contains(agent)))
        {
            let is_wanted = wanted.contains(agent);
            let folder = match self
                .project
                .places
                .agent(*agent, variable)
                .map(|folder| self.layout.confine(&folder))
            {
                Some(Ok(folder)) => folder,
                _ if !is_wanted => continue,
                Some(Err(error)) => return Err(error),
                None => {
                    plan.outcome.warn(
                        "no-user-folder",
                        format!("{} reads skills only from projects", agent.name()),
                    );
                    continue;
                }
            };
            if !folder.starts_with(&self.layout.skills) {
                *folders.entry(folder).or_default() |= is_wanted;
            }
        }
        Ok(folders)
    }
}
