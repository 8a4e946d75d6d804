//! Where things of the user's go that have to make way. Nothing ever deletes them.

use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::layout::Layout;
use crate::outcome::Backup;

/// One command's backups, in a folder named after the time.
pub(super) struct Backups<'a> {
    layout: &'a Layout,
    folder: Option<PathBuf>,
    pub(super) made: Vec<Backup>,
}

impl<'a> Backups<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        Self { layout, folder: None, made: Vec::new() }
    }

    pub(super) fn keep(
        &mut self,
        name: &str,
        path: &Path,
        rename: impl FnOnce(&Path, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let time = || jiff::Timestamp::now().strftime("%Y-%m-%d-%H%M%S").to_string();
        let folder = self.folder.get_or_insert_with(|| unused(&self.layout.backups, &time()));
        fs::create_dir_all(&*folder)?;
        let backup = unused(folder, name);
        rename(path, &backup)?;
        self.made.push(Backup { name: name.into(), path: backup });
        Ok(())
    }
}

fn unused(folder: &Path, name: &str) -> PathBuf {
    let mut path = folder.join(name);
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{name}.{number}"));
    }
    path
}
