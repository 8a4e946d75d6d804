//! What the lock, the receipts and the disk each say of every skill.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use rayon::prelude::*;
use skillhost_format::{Lock, LockedPack, LockedSkill, Receipt, SKILL_FILE};

use super::Install;
use crate::project::disk::{Found, entries, examine};
use crate::project::error::Result;
use crate::project::session::Session;

pub(super) type Locked<'a> = (&'a LockedPack, &'a LockedSkill);

/// One name, and all that is known of it.
#[derive(Default)]
pub(in crate::project) struct Slot<'a> {
    pub name: &'a str,
    /// Its entry in the new lock.
    pub wanted: Option<Locked<'a>>,
    /// Its entry in the lock as that was found.
    pub locked: Option<Locked<'a>>,
    pub receipt: Option<&'a Receipt>,
    /// Where something of its name is now.
    pub at: Option<PathBuf>,
    pub is_parked: bool,
    /// What is there. A skill that is to stay as it is, edits and all, is not read.
    pub found: Option<Found>,
}

impl Slot<'_> {
    pub(in crate::project) fn pack(&self) -> &str {
        let installed = self.receipt.map(|receipt| &receipt.pack.name);
        self.wanted.map(|(pack, _)| &pack.name).or(installed).map_or("", String::as_str)
    }

    /// Whether the receipt is for the content that is wanted.
    pub(in crate::project) fn is_current(&self) -> bool {
        self.wanted.zip(self.receipt).is_some_and(|((_, skill), receipt)| {
            (skill.digest, &skill.upstream_name)
                == (receipt.skill.digest, &receipt.skill.upstream_name)
        })
    }

    /// Whether it is this command that locks the skill to its pin.
    pub(super) fn is_newly_pinned(&self) -> bool {
        let pin = |(pack, skill): Locked| (pack.pin.clone(), skill.digest);
        self.wanted.map(pin) != self.locked.map(pin)
    }

    /// Another pin with the same digest may still differ in its executable bits.
    fn is_settled(&self, how: &Install) -> bool {
        let (Some((pack, _)), Some(receipt), Some(at)) = (self.wanted, self.receipt, &self.at)
        else {
            return false;
        };
        self.is_current()
            && pack.pin == receipt.pack.pin
            && !how.restore.covers(&pack.name)
            && at.join(SKILL_FILE).exists()
    }
}

impl Session<'_> {
    /// A slot for every skill that is in `lock` or has a receipt, sorted by name.
    pub(in crate::project) fn locate<'a>(
        &'a self,
        lock: Option<&'a Lock>,
        how: &Install,
    ) -> Result<Vec<Slot<'a>>> {
        let receipts = self.receipts.skills.iter();
        let mut slots: BTreeMap<&str, Slot> = receipts
            .map(|(name, receipt)| {
                (name.as_str(), Slot { receipt: Some(receipt), ..Slot::default() })
            })
            .collect();
        for (pack, skill) in lock.iter().flat_map(|lock| lock.skills()) {
            slots.entry(&skill.name).or_default().wanted = Some((pack, skill));
        }
        for (pack, skill) in self.lock.skills() {
            slots.entry(&skill.name).and_modify(|slot| slot.locked = Some((pack, skill)));
        }
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        self.layout.check_skills()?;
        let (present, parked) = (entries(&self.layout.skills)?, entries(&self.layout.parked)?);
        let locate = |(name, slot): (&'a str, Slot<'a>)| {
            let is_present = present.contains_key(name);
            let is_parked = parked.contains_key(name) && (slot.receipt.is_some() || !is_present);
            let at = (is_present || is_parked).then(|| self.layout.folder(name, is_parked));
            Slot { name, at: at.or_else(|| how.imported.get(name).cloned()), is_parked, ..slot }
        };
        Ok(slots.into_iter().map(locate).collect())
    }
}

/// Reads the folders that may have to change.
pub(super) fn examine_unsettled(slots: &mut [Slot], how: &Install) -> io::Result<()> {
    let look = |slot: &mut Slot| {
        if !slot.is_settled(how) {
            slot.found = Some(slot.at.as_deref().map_or(Ok(Found::Nothing), examine)?);
        }
        Ok(())
    };
    // Starting threads costs more than a few calls of `stat`.
    match slots.len() < 500 && slots.iter().all(|slot| slot.is_settled(how)) {
        true => Ok(()),
        false => slots.par_iter_mut().try_for_each(look),
    }
}
