//! What the lock, the receipts and the disk each say of every skill.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use rayon::prelude::*;
use skillhost_format::{Lock, LockedPack, LockedSkill, Receipt, SKILL_FILE};

use super::given::{Install, Present};
use crate::disk::{Found, Shelf, entries, examine};
use crate::error::ProjectResult;

pub(super) type Locked<'a> = (&'a LockedPack, &'a LockedSkill);

/// One name, and all that is known of it.
#[derive(Default)]
pub(crate) struct Surveyed<'a> {
    pub name: &'a str,
    /// Its entry in the new lock.
    pub wanted: Option<Locked<'a>>,
    /// Its entry in the lock as that was found.
    pub locked: Option<Locked<'a>>,
    pub receipt: Option<&'a Receipt>,
    /// Where something of its name is now.
    pub at: Option<PathBuf>,
    pub shelf: Shelf,
    /// What is there. A skill that is to stay as it is, edits and all, is not read.
    pub found: Option<Found>,
}

impl Surveyed<'_> {
    pub(crate) fn pack(&self) -> &str {
        let installed = self.receipt.map(|receipt| &receipt.pack.name);
        self.wanted.map(|(pack, _)| &pack.name).or(installed).map_or("", String::as_str)
    }

    /// Whether the receipt is for the content that is wanted.
    pub(crate) fn is_current(&self) -> bool {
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

    /// Whether the folder can stay unread. A digest leaves out executable bits, so the pin must be
    /// the same too.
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

/// An entry for every skill that is in `lock` or has a receipt, sorted by name.
pub(crate) fn survey<'a>(
    present: Present<'a>,
    lock: Option<&'a Lock>,
    how: &Install,
) -> ProjectResult<Vec<Surveyed<'a>>> {
    let receipts = present.receipts.skills.iter();
    let mut surveyed: BTreeMap<&str, Surveyed> = receipts
        .map(|(name, receipt)| {
            (name.as_str(), Surveyed { receipt: Some(receipt), ..Surveyed::default() })
        })
        .collect();
    for (pack, skill) in lock.iter().flat_map(|lock| lock.skills()) {
        surveyed.entry(&skill.name).or_default().wanted = Some((pack, skill));
    }
    for (pack, skill) in present.lock.skills() {
        surveyed.entry(&skill.name).and_modify(|seen| seen.locked = Some((pack, skill)));
    }
    if surveyed.is_empty() {
        return Ok(Vec::new());
    }
    present.layout.check_skills()?;
    let (shared, disabled) = (entries(&present.layout.skills)?, entries(&present.layout.disabled)?);
    let locate = |(name, seen): (&'a str, Surveyed<'a>)| {
        // With a receipt, the disabled folder is the installed one, and its namesake is not.
        let is_disabled =
            disabled.contains_key(name) && (seen.receipt.is_some() || !shared.contains_key(name));
        let shelf = if is_disabled { Shelf::Disabled } else { Shelf::Shared };
        let at =
            (is_disabled || shared.contains_key(name)).then(|| present.layout.folder(name, shelf));
        Surveyed { name, at: at.or_else(|| how.imported.get(name).cloned()), shelf, ..seen }
    };
    Ok(surveyed.into_iter().map(locate).collect())
}

/// Reads the folders that may have to change.
pub(crate) fn examine_unsettled(surveyed: &mut [Surveyed], how: &Install) -> io::Result<()> {
    let look = |seen: &mut Surveyed| {
        if !seen.is_settled(how) {
            seen.found = Some(match &seen.at {
                Some(folder) => examine(folder)?,
                None => Found::Nothing,
            });
        }
        Ok(())
    };
    // Starting threads costs more than a few calls of `stat`.
    if surveyed.len() < 500 && surveyed.iter().all(|seen| seen.is_settled(how)) {
        return Ok(());
    }
    surveyed.par_iter_mut().try_for_each(look)
}
