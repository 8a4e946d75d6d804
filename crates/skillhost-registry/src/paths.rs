//! Files in a workspace, which may be a stranger's clone.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use fs_err as fs;

use crate::error::{ProjectError, ProjectResult};

/// A file's content, if it exists. A pipe or a device in its place is an error, not a wait.
pub(crate) fn read_file(path: &Path) -> ProjectResult<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(Some(fs::read(path)?)),
        Ok(_) => Err(ProjectError::Unsafe { path: path.into(), problem: "it is not a plain file" }),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Like [`read_file`], but an empty file counts as none: to guard a file that does not exist,
/// the sandbox puts an empty one there.
pub(crate) fn read_filled(path: &Path) -> ProjectResult<Option<Vec<u8>>> {
    Ok(read_file(path)?.filter(|bytes| !bytes.is_empty()))
}

/// Locks a file, and calls `on_wait` first if another process has it.
pub(crate) fn lock_file(file: File, on_wait: impl FnOnce()) -> io::Result<File> {
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::Error(error)) => return Err(error),
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()?;
        }
    }
    Ok(file)
}
