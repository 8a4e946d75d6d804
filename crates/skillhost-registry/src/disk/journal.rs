//! What a transaction set out to do, so that the next command can pick up after a kill.
//!
//! Recovery installs nothing. It brings the receipts in line with the folders, and the usual
//! comparison with the lock does the rest; so edits made in the meantime are merged like any
//! others. A journal may also be a stranger's, so it holds names and digests but no paths, and
//! nothing outside the staging folder is deleted on its word.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fs_err as fs;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skillhost_format::{Digest, Receipts, normalize_item_name};
use skillhost_system::atomic;
use skillhost_system::real_path;

use super::backups::Backups;
use super::folder::{Found, examine};
use super::layout::{Layout, Shelf, VIEW_SUFFIX};
use super::moving;
use crate::error::{ProjectError, ProjectResult};
use crate::outcome::Backup;
use crate::paths::read_file;

/// Version 2 adds `shelf`. A journal that needs none is written as version 1.
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    version: u32,
    /// The lock that is to be replaced right after the manifest.
    old_lock: Option<Digest>,
    swaps: Vec<Swap>,
}

/// A skill that is put in place or taken out, as the journal has it.
#[derive(Serialize, Deserialize)]
pub(super) struct Swap {
    name: String,
    /// Whether it is among the disabled.
    parked: bool,
    /// Where it is, if that is neither the usual folder nor among the disabled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shelf: Option<Shelf>,
    staged: Option<Digest>,
    disposable: Option<Digest>,
}

impl Swap {
    pub(super) fn new(
        name: &str,
        shelf: Shelf,
        staged: Option<Digest>,
        disposable: Option<Digest>,
    ) -> Self {
        let other = Some(shelf).filter(|shelf| !matches!(shelf, Shelf::Shared | Shelf::Disabled));
        Self {
            name: name.into(),
            parked: shelf == Shelf::Disabled,
            shelf: other,
            staged,
            disposable,
        }
    }

    fn folder(&self, layout: &Layout) -> PathBuf {
        let usual = if self.parked { Shelf::Disabled } else { Shelf::Shared };
        layout.folder(&self.name, self.shelf.unwrap_or(usual))
    }

    /// Where the new folder is staged, and where the old one is set aside.
    pub(super) fn paths(layout: &Layout, index: usize) -> (PathBuf, PathBuf) {
        (layout.staging.join(format!("{index}.new")), layout.staging.join(format!("{index}.old")))
    }
}

/// Deals with whatever an interrupted command left. `announce` hears of each backup, even if a
/// later step fails.
pub(crate) fn recover(layout: &Layout, mut announce: impl FnMut(Backup)) -> ProjectResult<()> {
    if !layout.staging.exists() {
        return Ok(());
    }
    let Some(bytes) = read_own(&path(layout))? else { return Ok(clear_staging(layout)?) };
    let is_sound = |journal: &Journal| {
        let is_name = |swap: &Swap| {
            let name = swap.name.strip_suffix(VIEW_SUFFIX).unwrap_or(&swap.name);
            normalize_item_name(name).as_deref() == Some(name)
        };
        (1..=FORMAT).contains(&journal.version) && journal.swaps.iter().all(is_name)
    };
    let journal = serde_json::from_slice(&bytes).ok().filter(is_sound).ok_or_else(|| {
        ProjectError::request(
            format!("{} is not a journal that this skillhost can read", path(layout).display()),
            format!(
                "take what is yours out of {}, and delete that folder",
                layout.staging.display()
            ),
        )
    })?;
    tracing::info!(skills = journal.swaps.len(), "finishing an interrupted command");
    if !journal.swaps.is_empty() {
        layout.check_skills()?;
    }
    journal.finish_lock(layout)?;
    journal.settle(layout)?;
    let mut backups = Backups::new(layout);
    let tidied = journal.tidy(layout, &mut backups);
    backups.made.into_iter().for_each(&mut announce);
    Ok(tidied?)
}

impl Journal {
    pub(super) fn begin(
        layout: &Layout,
        swaps: Vec<Swap>,
        lock_follows_manifest: bool,
    ) -> ProjectResult<Self> {
        let old_lock = lock_follows_manifest.then(|| lock_digest(layout)).transpose()?;
        let version = if swaps.iter().any(|swap| swap.shelf.is_some()) { FORMAT } else { 1 };
        let journal = Self { version, old_lock, swaps };
        atomic::write_cached(
            &path(layout),
            &serde_json::to_vec(&journal).map_err(io::Error::other)?,
        )?;
        Ok(journal)
    }

    /// If the manifest was replaced and the lock was not, replaces the lock.
    fn finish_lock(&self, layout: &Layout) -> ProjectResult<()> {
        let pending = layout.pending(&layout.lock);
        let is_between =
            !layout.pending(&layout.manifest).exists() && read_own(&pending)?.is_some();
        if is_between && self.old_lock == Some(lock_digest(layout)?) {
            moving::rename(pending, &layout.lock)?;
        }
        Ok(())
    }

    /// Gives each skill that was swapped its new receipt, and puts back one caught in between.
    fn settle(&self, layout: &Layout) -> ProjectResult<()> {
        let parse = |bytes: Option<Vec<u8>>| Receipts::parse(&bytes?).ok();
        let pending = layout.pending(&layout.receipts);
        let Some(mut intended) = parse(read_own(&pending)?) else { return Ok(()) };
        let mut receipts = parse(read_own(&layout.receipts)?).unwrap_or_default();
        for (index, swap) in self.swaps.iter().enumerate() {
            let ((new, aside), target) = (Swap::paths(layout, index), swap.folder(layout));
            let is_aside = aside.symlink_metadata().is_ok();
            let is_done = if swap.staged.is_some() {
                examine(&new)?.digest() != swap.staged
            } else {
                is_aside
            };
            if is_done {
                receipts.skills.remove(&swap.name);
                receipts.skills.extend(intended.skills.remove_entry(&swap.name));
            } else if is_aside && target.symlink_metadata().is_err() {
                moving::rename(aside, target)?;
            }
        }
        // A record of a link that was never made is harmless, but a link with no record looks like the user's.
        receipts.links.append(&mut intended.links);
        receipts.copies.append(&mut intended.copies);
        receipts.set_lock(None);
        if !receipts.is_empty() || layout.receipts.exists() {
            atomic::write_cached(&layout.receipts, &receipts.to_bytes())?;
        }
        Ok(fs::remove_file(pending)?)
    }

    /// Empties the staging folder. Whatever in it is not known to be replaceable goes to a backup,
    /// such as a skill that was edited a moment before it was swapped.
    pub(super) fn tidy(&self, layout: &Layout, backups: &mut Backups) -> io::Result<()> {
        let leftovers = self.swaps.par_iter().enumerate().flat_map_iter(|(index, swap)| {
            let (new, aside) = Swap::paths(layout, index);
            [new, aside].into_iter().map(move |path| Ok((swap, examine(&path)?, path)))
        });
        for (swap, found, path) in leftovers.collect::<io::Result<Vec<_>>>()? {
            let is_replaceable = match &found {
                Found::Nothing => true,
                Found::Other => false,
                Found::Folder { digest, extras } => {
                    [swap.staged, swap.disposable].contains(&Some(*digest))
                        && (extras.is_empty()
                            || swap.staged.is_some() && carry(extras, &path, &swap.folder(layout))?)
                }
            };
            if !is_replaceable {
                backups.keep(&swap.name, &path, |from, to| moving::rename(from, to))?;
            }
        }
        clear_staging(layout)
    }
}

/// Moves entries such as `node_modules` to the skill's new folder, and says if all found a place.
fn carry(extras: &[PathBuf], from: &Path, to: &Path) -> io::Result<bool> {
    let mut all = true;
    for extra in extras {
        let target = to.join(extra);
        let parent = target.parent().unwrap_or(to);
        let is_free =
            to.is_dir() && real_path(parent)? == parent && target.symlink_metadata().is_err();
        if is_free && parent.ancestors().all(|folder| !folder.is_file()) {
            fs::create_dir_all(parent)?;
            moving::rename(from.join(extra), &target)?;
        } else {
            all = false;
        }
    }
    Ok(all)
}

/// Removes the journal first: without it, all that is staged counts as ours to delete.
pub(super) fn clear_staging(layout: &Layout) -> io::Result<()> {
    let unless_gone = |result: io::Result<()>| match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    };
    unless_gone(fs::remove_file(path(layout)))?;
    for file in [&layout.manifest, &layout.lock, &layout.receipts]
        .into_iter()
        .filter(|_| layout.is_global())
    {
        unless_gone(fs::remove_file(layout.pending(file)))?;
    }
    unless_gone(skillhost_system::remove_dir_all(&layout.staging))?;
    // Only if they are empty.
    let _ = [Shelf::Disabled, Shelf::Packs].map(|shelf| std::fs::remove_dir(layout.shelf(shelf)));
    let _ = [&layout.backups, &layout.private].map(std::fs::remove_dir);
    Ok(())
}

fn path(layout: &Layout) -> PathBuf {
    layout.staging.join("journal.json")
}

fn lock_digest(layout: &Layout) -> ProjectResult<Digest> {
    Ok(Digest::of_bytes(&read_file(&layout.lock)?.unwrap_or_default()))
}

/// Reads a file that skillhost wrote, which a link cannot be.
fn read_own(path: &Path) -> ProjectResult<Option<Vec<u8>>> {
    if path.is_symlink() { Ok(None) } else { read_file(path) }
}
