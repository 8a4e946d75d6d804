//! Where things of the user's go that have to make way. Nothing ever deletes them.

use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use skillhost_format::SKILL_FILE;
use skillhost_system::atomic;
use skillhost_system::{Canonical, make_link, remove_link};
use walkdir::WalkDir;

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
        let linked = path.is_symlink().then(|| path.canonical().ok()).flatten();
        rename(path, &backup)?;
        // A relative link would lead nowhere from its new place.
        if let Some(target) = linked.filter(|real| backup.canonical().ok().as_ref() != Some(real)) {
            remove_link(&backup)?;
            make_link(&target, &backup)?;
        }
        self.made.push(Backup { name: name.into(), path: backup });
        Ok(())
    }
}

/// Makes a backup that is a skill's folder with only this `SKILL.md`.
pub(crate) fn back_up_text(
    layout: &Layout,
    name: &str,
    skill_md: &[u8],
) -> io::Result<Vec<Backup>> {
    let mut backups = Backups::new(layout);
    backups.keep(name, Path::new(""), |_, to| atomic::write(&to.join(SKILL_FILE), skill_md))?;
    Ok(backups.made)
}

/// Newest first.
pub(crate) fn list_backups(layout: &Layout) -> Vec<Backup> {
    let walk = WalkDir::new(&layout.backups).min_depth(2).max_depth(2);
    let found = walk.sort_by(|a, b| b.file_name().cmp(a.file_name())).into_iter().flatten();
    let backup = |entry: walkdir::DirEntry| {
        let written = entry.file_name().to_string_lossy().into_owned();
        let numbered = written.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok());
        let name = numbered.map_or(written.as_str(), |(name, _)| name).to_owned();
        Backup { name, path: entry.into_path() }
    };
    found.map(backup).collect()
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
