//! A folder to mount for any skill, wherever its files are.

use std::io::Write;
use std::path::{Path, PathBuf};

#[cfg(unix)]
use fs_err::os::unix::fs::OpenOptionsExt;
use tempfile::TempDir;

use crate::error::Error;
use crate::skill::{Content, Shape, Skill};

/// A folder that holds the skill and no other. If it has none, a copy is added to `copies`.
pub(super) fn folder(skill: &Skill, copies: &mut Vec<TempDir>) -> Result<PathBuf, Error> {
    let own = match &skill.descriptor().content {
        // At the top of a root it holds the other skills, and a linked `SKILL.md` would dangle.
        Content::Disk(disk) => (skill.vetted_folder().map(Path::to_owned))
            .filter(|_| disk.shape == Shape::Folder && !disk.path.is_symlink()),
        _ => skill.folder().ok().flatten(),
    };
    if let Some(folder) = own {
        return Ok(folder);
    }
    let copy = tempfile::tempdir()?;
    let folder = copy.path().join(skill.name());
    for path in skill.files()? {
        let bytes = skill.read_file(&path)?;
        // A file given in code has no mode.
        let is_executable = bytes.starts_with(b"#!") || has_executable_bit(skill, &path);
        write(&folder.join(path), &bytes, is_executable)?;
    }
    copies.push(copy);
    Ok(folder)
}

fn has_executable_bit(skill: &Skill, path: &str) -> bool {
    match &skill.descriptor().content {
        Content::Memory(files) => files.get(path).is_some_and(|file| file.executable),
        _ => skill.vetted_folder().is_some_and(|folder| which::which(folder.join(path)).is_ok()),
    }
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn write(path: &Path, bytes: &[u8], is_executable: bool) -> std::io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    options.mode(if is_executable { 0o755 } else { 0o644 });
    options.write(true).create_new(true).open(path)?.write_all(bytes)
}
