//! Changes to the file system that can be taken back, last first.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::listing::GuestLinks;
use super::{moving, os};
use crate::atomic;

pub(super) struct Changes<'a> {
    made: Vec<Change>,
    guest_links: &'a GuestLinks,
}

enum Change {
    Folder(PathBuf),
    Renamed { from: PathBuf, to: PathBuf },
    Exchanged(PathBuf, PathBuf),
    Linked(PathBuf),
    Unlinked { link: PathBuf, target: PathBuf },
    Replaced { file: PathBuf, old: Vec<u8> },
}

impl<'a> Changes<'a> {
    pub(super) fn new(guest_links: &'a GuestLinks) -> Self {
        Self { made: Vec::new(), guest_links }
    }

    pub(super) fn create_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.made.push(Change::Folder(folder.into()));
        }
        Ok(())
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.with_room(to, || moving::rename(from, to))?;
        self.made.push(Change::Renamed { from: from.into(), to: to.into() });
        Ok(())
    }

    /// Puts `new` in the place of `target`, which ends up at `new` if the system can swap the two in
    /// one step, and at `aside` if not.
    pub(super) fn swap(&mut self, new: &Path, target: &Path, aside: &Path) -> io::Result<()> {
        if os::exchange(new, target)? {
            self.made.push(Change::Exchanged(new.into(), target.into()));
            return Ok(());
        }
        self.rename(target, aside)?;
        self.rename(new, target)
    }

    pub(super) fn link(&mut self, link: &Path, target: &Path) -> io::Result<()> {
        self.with_room(link, || os::symlink(target, link))?;
        self.made.push(Change::Linked(link.into()));
        Ok(())
    }

    pub(super) fn unlink(&mut self, link: &Path) -> io::Result<()> {
        let target = fs::read_link(link)?;
        os::remove_link(link)?;
        self.made.push(Change::Unlinked { link: link.into(), target });
        Ok(())
    }

    /// Renames `pending` over a file, which may not exist yet.
    pub(super) fn replace(&mut self, pending: &Path, file: &Path) -> io::Result<()> {
        if !file.exists() {
            return self.rename(pending, file);
        }
        let old = fs::read(file)?;
        moving::rename(pending, file)?;
        self.made.push(Change::Replaced { file: file.into(), old });
        Ok(())
    }

    pub(super) fn undo(self) -> io::Result<()> {
        self.made.into_iter().rev().try_for_each(|change| match change {
            Change::Folder(folder) => fs::remove_dir(folder).or(Ok(())),
            Change::Renamed { from, to } => moving::rename(to, from),
            Change::Exchanged(a, b) => os::exchange(&a, &b).map(drop),
            Change::Linked(link) => os::remove_link(link),
            Change::Unlinked { link, target } => os::symlink(target, link),
            Change::Replaced { file, old } => atomic::write_cached(&file, &old),
        })
    }

    fn with_room(&mut self, path: &Path, change: impl Fn() -> io::Result<()>) -> io::Result<()> {
        if self.guest_links.gives_way(path) {
            self.unlink(path)?;
        }
        match (change(), path.parent()) {
            (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
                self.create_folder(parent)?;
                change()
            }
            (result, _) => result,
        }
    }
}
