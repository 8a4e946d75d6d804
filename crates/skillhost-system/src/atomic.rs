//! Replacing one file, so that a reader sees the old bytes or the new ones and never a part.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::path::canonicalize;
#[cfg(unix)]
use crate::unix::files::{rename, sync};
#[cfg(windows)]
use crate::windows::files::{rename, sync};

/// Replaces the file at `path`, or creates it and its folder.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Replacement::new(path, bytes)?.commit()
}

/// Like [`write()`], for a file that can be made again: it does not wait for the disk.
pub fn write_cached(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Replacement::unflushed(path, bytes)?.commit()
}

/// New bytes for a file, written beside it but not yet in its place. Dropping it discards them.
///
/// Editors take no lock. So a caller that must not overwrite their work prepares a replacement,
/// reads the file once more, and only then commits.
#[derive(Debug)]
pub struct Replacement {
    staged: NamedTempFile<fs_err::File>,
    target: PathBuf,
}

impl Replacement {
    /// If `path` is a link, the file that it leads to is replaced. That file keeps its mode.
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let replacement = Self::unflushed(path, bytes)?;
        sync(replacement.staged.as_file())?;
        Ok(replacement)
    }

    fn unflushed(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let target = if path.is_symlink() { canonicalize(path)? } else { path.to_owned() };
        let folder = target.parent().unwrap_or(&target);
        fs_err::create_dir_all(folder)?;
        // A temporary file is private to its owner, and a new file of ours should not be.
        let mut staged =
            tempfile::Builder::new().make_in(folder, |name| fs_err::File::create_new(name))?;
        if let Ok(old) = target.metadata() {
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.write_all(bytes)?;
        Ok(Self { staged, target })
    }

    /// Puts the new bytes in place.
    pub fn commit(self) -> io::Result<()> {
        rename(self.staged.into_temp_path(), &self.target)
    }
}
