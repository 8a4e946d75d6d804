//! Every write to a project, as one change.
//!
//! All new content is first written to the staging folder. Only renames and links touch the
//! project itself, so each skill and file is always wholly old or wholly new. An error undoes
//! them; after a kill, the journal tells the next command how far they got.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs_err as fs;
use rayon::prelude::*;
use skillhost_format::{Digest, Limits, Receipts, windows_can_hold};
use skillhost_system::atomic;
use skillhost_system::real_path;
use skillhost_system::{create_file, means_no_links, sync};

use super::backups::Backups;
use super::folder::{carry_modes, examine, read_files, set_read_only, write_content, write_files};
use super::journal::{Journal, Swap, clear_staging};
use super::layout::{Layout, Shelf};
use super::undo::Changes;
use crate::content::Content;
use crate::error::{ProjectError, ProjectResult};
use crate::outcome::Outcome;
use crate::paths::read_filled;

/// The items that a command places or takes away.
///
/// They take effect in the order of the fields, with two exceptions, which come before the manifest.
/// A step that makes a backup was forced, and after a kill a plain `sync` could not repeat it. And a
/// patch must be there before the manifest and the lock name it.
#[derive(Default)]
pub(crate) struct Transaction {
    /// Our own links and copies in agents' folders, to remove.
    pub unlinks: Vec<PathBuf>,
    /// Names and paths of things of the user's, to move to a backup.
    pub evictions: Vec<(String, PathBuf)>,
    pub moves: Vec<(PathBuf, PathBuf)>,
    pub manifest: Option<Vec<u8>>,
    pub lock: Option<Vec<u8>>,
    pub files: Vec<FileItem>,
    pub steps: Vec<Step>,
    pub links: Vec<Link>,
    pub receipts: Option<Receipts>,
}

/// Puts a single file in place, such as a plugin or a `.gitignore`, or with no content, removes it.
pub(crate) struct FileItem {
    pub path: PathBuf,
    pub content: Option<Vec<u8>>,
    /// What the file held when the content was worked out from it, if others write to it too.
    pub based_on: Option<Vec<u8>>,
}

impl FileItem {
    /// A file that is all ours.
    pub(crate) fn own(path: PathBuf, content: Option<Vec<u8>>) -> Self {
        Self { path, content, based_on: None }
    }

    fn is_patch(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("patch"))
    }

    fn waiting_place(&self, layout: &Layout, index: usize) -> PathBuf {
        layout.waiting_place(&self.path, &format!("file-{index}"))
    }

    fn apply(&self, waiting: &Path, changes: &mut Changes) -> io::Result<()> {
        // Editors take no lock, so the look comes as late as it can.
        if self
            .based_on
            .as_ref()
            .is_some_and(|old| *old != fs::read(&self.path).unwrap_or_default())
        {
            let path = self.path.display();
            return Err(io::Error::other(format!("`{path}` changed meanwhile; try again")));
        }
        match self.content {
            Some(_) => changes.replace(waiting, &self.path),
            None => changes.rename(&self.path, waiting),
        }
    }
}

/// Puts a skill's folder in place, replaces it, or with no content, removes it.
pub(crate) struct Step {
    pub name: String,
    pub shelf: Shelf,
    pub content: Option<Content>,
    /// Where the thing that it displaces is now, before any move.
    pub displaces: Option<PathBuf>,
    /// What is there may be deleted if it still has this digest. Otherwise it goes to a backup.
    pub disposable: Option<Digest>,
}

/// A link in an agent's folder.
pub(crate) struct Link {
    pub path: PathBuf,
    pub target: PathBuf,
    /// The installed skill that it leads to. With none, it leads to a guest.
    pub installed: Option<String>,
}

impl Transaction {
    pub(crate) fn commit(mut self, layout: &Layout, outcome: &mut Outcome) -> ProjectResult<()> {
        if self.is_empty() {
            return Ok(());
        }
        tracing::debug!(
            skills = self.steps.len(),
            links = self.links.len(),
            files = self.files.len(),
            "writing"
        );
        let mut changes = Changes::new(layout);
        let mut backups = Backups::new(layout);
        let applied = self.stage(layout).and_then(|journal| {
            self.apply(layout, &mut changes, &mut backups)?;
            Ok(journal)
        });
        let result = match applied {
            Ok(journal) => {
                if let Err(error) = journal.tidy(layout, &mut backups) {
                    outcome.warn("unfinished", format!("{error}; the next command will tidy up"));
                }
                if let Err(error) = self.set_modes(layout) {
                    outcome.warn("unfinished", error.to_string());
                }
                outcome.backups.extend(backups.made);
                Ok(())
            }
            Err(error) => {
                // If this fails too, the journal stays, and the next command takes over.
                let _ = changes.undo().and_then(|()| clear_staging(layout));
                Err(error)
            }
        };
        // A global project's files wait outside the staging folder.
        for (index, file) in self.files.iter().enumerate().filter(|_| layout.is_global()) {
            let _ = std::fs::remove_file(file.waiting_place(layout, index));
        }
        result
    }

    /// A skill is read-only exactly while it is on demand. Nothing relies on that, so it is not journalled.
    fn set_modes(&self, layout: &Layout) -> io::Result<()> {
        let is_on_demand = |folder: &Path| folder.parent() == Some(layout.shelf(Shelf::OnDemand));
        let mut crossing =
            self.moves.iter().filter(|(from, to)| is_on_demand(from) != is_on_demand(to));
        crossing.try_for_each(|(_, to)| set_read_only(to, is_on_demand(to)))
    }

    fn is_empty(&self) -> bool {
        let Self { files, unlinks, evictions, moves, manifest, lock, steps, links, receipts } =
            self;
        files.len() + unlinks.len() + evictions.len() + moves.len() + steps.len() + links.len() == 0
            && (manifest.is_none() && lock.is_none() && receipts.is_none())
    }

    fn stage(&self, layout: &Layout) -> ProjectResult<Journal> {
        let is_refused = |step: &&Step| cfg!(windows) && !windows_can_hold(&step.name);
        if let Some(Step { name, .. }) = self.steps.iter().find(is_refused) {
            let problem = format!("Windows cannot hold a folder with the name `{name}`");
            return Err(ProjectError::request(problem, "leave that skill out, or rename it"));
        }
        fs::create_dir_all(&layout.staging)?;
        let swaps = self.steps.par_iter().enumerate().map(|(index, step)| {
            let Step { name, shelf, content, displaces, disposable } = step;
            if let Some(content) = content {
                let folder = Swap::paths(layout, index).0;
                write_content(content, &folder)?;
                // A folder that goes to a backup takes all that is the user's with it.
                if let Some(old) = displaces.as_ref().filter(|_| disposable.is_some()) {
                    carry_modes(old, &folder)?;
                }
                if *shelf == Shelf::OnDemand {
                    set_read_only(&folder, true)?;
                }
            }
            let staged = content.as_ref().map(Content::digest);
            Ok(Swap::new(name, *shelf, staged, *disposable))
        });
        let swaps = swaps.collect::<io::Result<_>>()?;
        for (index, file) in self.files.iter().enumerate() {
            if let Some(content) = &file.content {
                write_pending(&file.waiting_place(layout, index), &file.path, content)?;
            }
        }
        let receipts = self.receipts.as_ref().map(Receipts::to_bytes);
        for (file, content) in [
            (&layout.manifest, &self.manifest),
            (&layout.lock, &self.lock),
            (&layout.receipts, &receipts),
        ] {
            if let Some(content) = content {
                write_pending(&layout.pending(file), file, content)?;
            }
        }
        Journal::begin(layout, swaps, self.manifest.is_some() && self.lock.is_some())
    }

    fn apply(
        &mut self,
        layout: &Layout,
        changes: &mut Changes,
        backups: &mut Backups,
    ) -> ProjectResult<()> {
        for (index, path) in self.unlinks.iter().enumerate() {
            if path.is_symlink() {
                changes.unlink(path)?;
            } else {
                changes.rename(path, &layout.staging.join(format!("{index}.stale")))?;
            }
        }
        for (name, path) in &self.evictions {
            backups.keep(name, path, |from, to| changes.rename(from, to))?;
        }
        self.moves.iter().try_for_each(|(from, to)| changes.rename(from, to))?;

        let steps = |forced: bool, changes: &mut Changes| {
            let mut steps = self.steps.iter().enumerate();
            steps.try_for_each(|(index, step)| {
                let ((new, aside), target) =
                    (Swap::paths(layout, index), layout.folder(&step.name, step.shelf));
                match (&step.content, step.displaces.is_some()) {
                    _ if forced != (step.displaces.is_some() && step.disposable.is_none()) => {
                        Ok(())
                    }
                    (Some(_), true) => changes.swap(&new, &target, &aside),
                    (Some(_), false) => changes.rename(&new, &target),
                    (None, _) => changes.rename(&target, &aside),
                }
            })
        };
        let files = |patches: bool, changes: &mut Changes| {
            let mut files =
                self.files.iter().enumerate().filter(|(_, file)| file.is_patch() == patches);
            files.try_for_each(|(index, file)| {
                file.apply(&file.waiting_place(layout, index), changes)
            })
        };
        steps(true, changes)?;
        files(true, changes)?;
        for (file, content) in [(&layout.manifest, &self.manifest), (&layout.lock, &self.lock)] {
            if content.is_some() {
                changes.replace(&layout.pending(file), file)?;
            }
        }
        files(false, changes)?;
        steps(false, changes)?;
        self.link(layout, changes)?;
        if self.receipts.is_some() {
            skillhost_system::rename(layout.pending(&layout.receipts), &layout.receipts)?;
        }
        Ok(())
    }

    /// Makes the links, or copies where there can be none.
    fn link(&mut self, layout: &Layout, changes: &mut Changes) -> ProjectResult<()> {
        let mut copies = Vec::new();
        for (index, Link { path, target, installed }) in self.links.iter().enumerate() {
            match changes.link(path, target) {
                Ok(()) => continue,
                Err(error) if means_no_links(&error) => {}
                Err(error) => return Err(error.into()),
            }
            let original = real_path(&path.parent().unwrap_or(path).join(target))?;
            let copy = layout.staging.join(format!("{index}.copy"));
            write_files(&copy, &read_files(&original, &Limits::default())?)?;
            copies.push((examine(&copy)?.digest(), copy, path, installed));
        }
        if copies.is_empty() {
            return Ok(());
        }
        // A copy with no record looks like the user's, so the record is ready first.
        let receipts = match &mut self.receipts {
            Some(receipts) => receipts,
            unchanged => {
                let stored = read_filled(&layout.receipts)?.map(|bytes| Receipts::parse(&bytes));
                let stored = stored.transpose().map_err(ProjectError::broken(&layout.receipts))?;
                unchanged.insert(stored.unwrap_or_default())
            }
        };
        for (digest, _, path, installed) in &copies {
            match installed {
                Some(name) => {
                    receipts.skills.get_mut(name).into_iter().for_each(|it| it.copy = *digest);
                }
                None => receipts.copies.extend(digest.map(|it| (layout.recorded_name(path), it))),
            }
        }
        atomic::write_cached(&layout.pending(&layout.receipts), &receipts.to_bytes())?;
        Ok(copies.iter().try_for_each(|(_, copy, path, _)| changes.rename(copy, path))?)
    }
}

/// Writes the next content of `file` to `pending`, with the permissions that `file` has.
fn write_pending(pending: &Path, file: &Path, content: &[u8]) -> io::Result<()> {
    pending.parent().map_or(Ok(()), fs::create_dir_all)?;
    // A killed command may have left one.
    if pending.symlink_metadata().is_ok() {
        fs::remove_file(pending)?;
    }
    let mut new = create_file(pending, false)?;
    new.write_all(content)?;
    match std::fs::metadata(file) {
        // A power cut must not swap what the user wrote for an empty file.
        Ok(old) => new.set_permissions(old.permissions()).and_then(|()| sync(&new)),
        Err(_) => Ok(()),
    }
}
