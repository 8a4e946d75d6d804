//! Every write to a project, as one change.
//!
//! All new content is first written to the staging folder. Only renames and links touch the
//! project itself, so each skill and file is always wholly old or wholly new. An error undoes
//! them; after a kill, the journal tells the next command how far they got.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs_err as fs;
use rayon::prelude::*;
use skillhost_format::{Digest, Receipts};

use super::folder::{create_folders, write_files};
use super::journal::{Backups, Journal, Swap, clear_staging};
use super::undo::Changes;
use super::{Files, Layout, digest_of, examine, files_of, os};
use crate::Stored;
use crate::cache::create_file;
use crate::project::Outcome;
use crate::project::error::Result;

/// What a command writes. The parts take effect in the order of the fields, except that steps
/// which make a backup come before the manifest: a later `sync` could not repeat them unforced.
#[derive(Default)]
pub(in crate::project) struct Transaction {
    /// Our own links and copies in agents' folders, to remove.
    pub unlinks: Vec<PathBuf>,
    /// Names and paths of things of the user's, to move to a backup.
    pub evictions: Vec<(String, PathBuf)>,
    pub moves: Vec<(PathBuf, PathBuf)>,
    pub manifest: Option<Vec<u8>>,
    pub lock: Option<Vec<u8>>,
    /// `.gitignore` files and their content; none removes one.
    pub ignores: Vec<(PathBuf, Option<Vec<u8>>)>,
    pub steps: Vec<Step>,
    pub links: Vec<Link>,
    pub receipts: Option<Receipts>,
}

/// Puts a skill's folder in place, replaces it, or with no content, removes it.
pub(in crate::project) struct Step {
    pub name: String,
    pub parked: bool,
    pub content: Option<Content>,
    /// Whether something is there now.
    pub displaces: bool,
    /// What is there may be deleted if it still has this digest. Otherwise it goes to a backup.
    pub disposable: Option<Digest>,
}

#[derive(Clone)]
pub(in crate::project) enum Content {
    Stored(Stored),
    Files(Files),
}

pub(in crate::project) struct Link {
    pub name: String,
    pub path: PathBuf,
    pub target: PathBuf,
}

impl Content {
    pub(in crate::project) fn digest(&self) -> Digest {
        match self {
            Self::Stored(stored) => stored.digest,
            Self::Files(files) => digest_of(files),
        }
    }

    pub(in crate::project) fn into_files(self) -> Result<Files> {
        match self {
            Self::Stored(stored) => Ok(files_of(&stored.read()?)),
            Self::Files(files) => Ok(files),
        }
    }

    pub(in crate::project) fn executables(&self) -> Vec<&String> {
        match self {
            Self::Stored(stored) => {
                stored.files.iter().filter(|file| file.executable).map(|file| &file.path).collect()
            }
            Self::Files(files) => {
                files.keys().filter(|path| files[*path].is_executable()).collect()
            }
        }
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let stored = match self {
            Self::Stored(stored) => stored,
            Self::Files(files) => return write_files(folder, files),
        };
        create_folders(folder, stored.files.iter().map(|file| file.path.as_str()))?;
        stored.files.par_iter().with_min_len(8).try_for_each(|file| {
            let from = fs::File::open(stored.folder.join(&file.path))?;
            let to = create_file(&folder.join(&file.path), file.executable)?;
            // The bare files, so that the kernel does the copying.
            let copied = io::copy(&mut from.file(), &mut to.file()).map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("failed to write `{}`: {error}", to.path().display()),
                )
            })?;
            let changed = || {
                io::Error::other(format!("`{}` changed while it was copied", from.path().display()))
            };
            if copied == file.size { Ok(()) } else { Err(changed()) }
        })
    }
}

impl Transaction {
    pub(in crate::project) fn commit(
        mut self,
        layout: &Layout,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut changes = Changes::default();
        let mut backups = Backups::new(layout);
        let applied = self.stage(layout).and_then(|journal| {
            self.apply(layout, &mut changes, &mut backups)?;
            Ok(journal)
        });
        match applied {
            Ok(journal) => {
                if let Err(error) = journal.tidy(layout, &mut backups) {
                    outcome.warn("unfinished", format!("{error}; the next command will tidy up"));
                }
                outcome.backups.extend(backups.made);
                Ok(())
            }
            Err(error) => {
                // If this fails too, the journal stays, and the next command takes over.
                let _ = changes.undo().and_then(|()| clear_staging(layout));
                Err(error)
            }
        }
    }

    fn is_empty(&self) -> bool {
        let Self { ignores, unlinks, evictions, moves, manifest, lock, steps, links, receipts } =
            self;
        ignores.len() + unlinks.len() + evictions.len() + moves.len() + steps.len() + links.len()
            == 0
            && (manifest.is_none() && lock.is_none() && receipts.is_none())
    }

    fn stage(&self, layout: &Layout) -> Result<Journal> {
        fs::create_dir_all(&layout.staging)?;
        let swaps = self.steps.par_iter().enumerate().map(|(index, step)| {
            let Step { name, parked, content, disposable, .. } = step;
            content.iter().try_for_each(|content| content.write(&Swap::paths(layout, index).0))?;
            let staged = content.as_ref().map(Content::digest);
            Ok(Swap { name: name.clone(), parked: *parked, staged, disposable: *disposable })
        });
        let swaps = swaps.collect::<io::Result<_>>()?;
        for (index, (file, content)) in self.ignores.iter().enumerate() {
            content.iter().try_for_each(|content| {
                write_pending(&ignore_path(layout, index), file, content)
            })?;
        }
        let receipts = self.receipts.as_ref().map(Receipts::to_bytes);
        for (file, content) in [
            (&layout.manifest, &self.manifest),
            (&layout.lock, &self.lock),
            (&layout.receipts, &receipts),
        ] {
            content
                .iter()
                .try_for_each(|content| write_pending(&layout.pending(file), file, content))?;
        }
        Journal::begin(layout, swaps, self.manifest.is_some() && self.lock.is_some())
    }

    fn apply(
        &mut self,
        layout: &Layout,
        changes: &mut Changes,
        backups: &mut Backups,
    ) -> Result<()> {
        for (index, path) in self.unlinks.iter().enumerate() {
            match path.is_symlink() {
                true => changes.unlink(path)?,
                false => changes.rename(path, &layout.staging.join(format!("{index}.stale")))?,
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
                    (Swap::paths(layout, index), layout.folder(&step.name, step.parked));
                match (&step.content, step.displaces) {
                    _ if forced != (step.displaces && step.disposable.is_none()) => Ok(()),
                    (Some(_), true) => changes.swap(&new, &target, &aside),
                    (Some(_), false) => changes.rename(&new, &target),
                    (None, _) => changes.rename(&target, &aside),
                }
            })
        };
        steps(true, changes)?;
        for (file, content) in [(&layout.manifest, &self.manifest), (&layout.lock, &self.lock)] {
            content.iter().try_for_each(|_| changes.replace(&layout.pending(file), file))?;
        }
        for (index, (file, content)) in self.ignores.iter().enumerate() {
            match content {
                Some(_) => changes.replace(&ignore_path(layout, index), file)?,
                None => changes.rename(file, &ignore_path(layout, index))?,
            }
        }
        steps(false, changes)?;
        self.link(layout, changes)?;
        if self.receipts.is_some() {
            fs::rename(layout.pending(&layout.receipts), &layout.receipts)?;
        }
        Ok(())
    }

    /// Makes the links, or copies where there can be none.
    fn link(&mut self, layout: &Layout, changes: &mut Changes) -> Result<()> {
        let mut copied = false;
        for (index, Link { name, path, target }) in self.links.iter().enumerate() {
            match changes.link(path, target) {
                Err(error) if os::means_no_links(&error) => copied = true,
                linked => {
                    linked?;
                    continue;
                }
            }
            let (original, copy) =
                (layout.folder(name, false), layout.staging.join(format!("{index}.copy")));
            let limits = skillhost_format::Limits::default();
            write_files(&copy, &super::read_files(&original, &limits)?)?;
            if let Some(receipt) =
                self.receipts.as_mut().and_then(|receipts| receipts.skills.get_mut(name))
            {
                receipt.copy = examine(&copy)?.digest();
            }
            changes.rename(&copy, path)?;
        }
        if let Some(receipts) = self.receipts.as_ref().filter(|_| copied) {
            write_whole(&layout.pending(&layout.receipts), &receipts.to_bytes())?;
        }
        Ok(())
    }
}

fn ignore_path(layout: &Layout, index: usize) -> PathBuf {
    layout.staging.join(format!("{index}.ignore"))
}

/// Writes the next content of `file` to `pending`, with the permissions that `file` has.
fn write_pending(pending: &Path, file: &Path, content: &[u8]) -> io::Result<()> {
    pending.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut new = create_file(pending, false)?;
    new.write_all(content)?;
    match std::fs::metadata(file) {
        // A power cut must not swap what the user wrote for an empty file.
        Ok(old) => new.set_permissions(old.permissions()).and_then(|()| new.sync_data()),
        Err(_) => Ok(()),
    }
}

/// Writes a file so that it is never seen in part.
pub(super) fn write_whole(file: &Path, content: &[u8]) -> io::Result<()> {
    let draft = file.with_extension("draft");
    let _ = std::fs::remove_file(&draft);
    create_file(&draft, false)?.write_all(content)?;
    fs::rename(draft, file)
}
