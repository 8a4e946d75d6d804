//! Empty files and folders that stand where a command must not create anything.
//!
//! A guard is a mount, and a mount needs something to stand on. Removing that would lift the guard
//! of every command still running, so each shares a lock and the last one out tidies up. The sticky
//! bit marks a placeholder, so that one left by a killed process goes with the next run or
//! install.
//!
//! Installing locks the workspace's folder too, and so waits: replacing the manifest would lift its
//! guard just the same.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub(super) struct Placeholders {
    /// The locked folders, each before those that hold it.
    locks: Vec<(PathBuf, File)>,
    /// Each placeholder, and whether this run made it.
    held: Vec<(PathBuf, bool)>,
}

impl Placeholders {
    /// Joins the commands that run in these folders.
    pub(super) fn share(writable: &[&Path], workspace: &Path) -> io::Result<Self> {
        let mut folders: Vec<_> = writable.iter().copied().filter(|path| path.is_dir()).collect();
        // Commands with different working folders may still guard the same workspace.
        if folders.iter().any(|folder| workspace.starts_with(folder)) {
            folders.push(workspace);
        }
        folders.sort_unstable_by(|a, b| b.cmp(a));
        folders.dedup();
        let lock = |folder: &Path| {
            let file = lock_of(folder)?.into_file();
            file.lock_shared().map(|()| (folder.to_owned(), file))
        };
        Ok(Self {
            locks: folders.into_iter().map(lock).collect::<io::Result<_>>()?,
            held: Vec::new(),
        })
    }

    /// Removes those of `paths` that are placeholders in `folder`, as the last command would.
    #[cfg(feature = "registry")]
    pub(super) fn clear<'a>(folder: &Path, paths: impl Iterator<Item = &'a PathBuf>) {
        if let Ok(lock) = lock_of(folder) {
            let held = paths.map(|path| (path.clone(), false)).collect();
            drop(Self { locks: vec![(folder.to_owned(), lock.into_file())], held });
        }
    }

    pub(super) fn hold(&mut self, path: &Path, is_folder: bool) -> io::Result<()> {
        let is_new = match create(path, is_folder) {
            Ok(()) => true,
            Err(error) if error.kind() == ErrorKind::AlreadyExists && !path.is_symlink() => false,
            Err(error) => {
                let message = format!("cannot make the mount point `{}`: {error}", path.display());
                return Err(io::Error::new(error.kind(), message));
            }
        };
        self.held.push((path.to_owned(), is_new));
        Ok(())
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        for (folder, lock) in &self.locks {
            let is_last = lock.unlock().is_ok() && lock.try_lock().is_ok();
            for (path, is_own) in self.held.extract_if(.., |(path, _)| path.starts_with(folder)) {
                // Someone may have filled it meanwhile, and then it stays.
                match path.symlink_metadata() {
                    Ok(found) if !(is_last && (is_own || is_marked(&found))) => {}
                    Ok(found) if found.is_dir() => drop(fs::remove_dir(path)),
                    Ok(found) if found.len() == 0 => drop(fs::remove_file(path)),
                    _ => {}
                }
            }
            // Closing is not enough while a process that another thread starts has a copy.
            let _ = lock.unlock();
        }
    }
}

pub(crate) fn is_placeholder(path: &Path, found: &Metadata) -> bool {
    is_marked(found)
        && if found.is_dir() {
            path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
        } else {
            found.len() == 0
        }
}

/// What the commands in a folder lock. Windows cannot lock a folder, so there a file stands for it.
pub(super) fn lock_of(folder: &Path) -> io::Result<fs_err::File> {
    if cfg!(windows) {
        let name = skillhost_format::Digest::of_path(folder).hex();
        let file = std::env::temp_dir().join(format!("skillhost-{name}.lock"));
        fs_err::OpenOptions::new().read(true).append(true).create(true).open(file)
    } else {
        fs_err::File::open(folder)
    }
}

/// Shared folders such as `/tmp` are sticky too, but anyone may write to those.
#[cfg(unix)]
fn is_marked(found: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(found) & 0o1002 == 0o1000
}

#[cfg(unix)]
fn create(path: &Path, is_folder: bool) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
    if is_folder {
        fs::DirBuilder::new().mode(0o1755).create(path)
    } else {
        File::options().write(true).create_new(true).mode(0o1644).open(path).map(drop)
    }
}

#[cfg(not(unix))]
fn is_marked(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
fn create(path: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder { fs::create_dir(path) } else { File::create_new(path).map(drop) }
}
