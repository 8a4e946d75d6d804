//! Changes to the file system that can be taken back, last first.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fs_err as fs;
use skillhost_system::atomic;
use skillhost_system::{exchange, make_link, remove_link};

use super::layout::Layout;
use super::moving;

pub(super) struct Changes<'a> {
    made: Vec<Change>,
    layout: &'a Layout,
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
    pub(super) fn new(layout: &'a Layout) -> Self {
        Self { made: Vec::new(), layout }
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
        if exchange(new, target)? {
            self.made.push(Change::Exchanged(new.into(), target.into()));
            return Ok(());
        }
        self.rename(target, aside)?;
        self.rename(new, target)
    }

    pub(super) fn link(&mut self, link: &Path, target: &Path) -> io::Result<()> {
        self.with_room(link, || make_link(target, link))?;
        self.made.push(Change::Linked(link.into()));
        Ok(())
    }

    pub(super) fn unlink(&mut self, link: &Path) -> io::Result<()> {
        let target = fs::read_link(link)?;
        remove_link(link)?;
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
            Change::Exchanged(a, b) => exchange(&a, &b).map(drop),
            Change::Linked(link) => remove_link(&link),
            Change::Unlinked { link, target } => make_link(&target, &link),
            Change::Replaced { file, old } => atomic::write_cached(&file, &old),
        })
    }

    fn with_room(&mut self, path: &Path, change: impl Fn() -> io::Result<()>) -> io::Result<()> {
        if self.layout.guest_links.gives_way(path) {
            self.unlink(path)?;
        } else if self.layout.guest_links.is_unedited_copy(path) {
            self.rename(path, &self.layout.staging.join(format!("{}.guest", self.made.len())))?;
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
