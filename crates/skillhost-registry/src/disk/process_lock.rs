//! Makes parallel commands wait for each other.

use std::fs::{File, TryLockError};
use std::io;

use skillhost_format::plumbing::Places;

use super::layout::Layout;
use crate::error::ProjectResult;

/// Held until dropped, or until the process dies.
pub(crate) struct ProcessLock {
    _file: File,
}

impl ProcessLock {
    /// Locks the manifest's folder itself, so that a command that fails leaves nothing behind.
    /// Windows and NFS can lock only files.
    pub(crate) fn acquire(places: &Places, on_wait: &dyn Fn()) -> ProjectResult<Self> {
        if places.is_global() {
            fs_err::create_dir_all(places.base())?;
        }
        if let Ok(lock) = File::open(places.base()).and_then(|folder| Self::wait(folder, on_wait)) {
            return Ok(lock);
        }
        let layout = Layout::of(places)?;
        fs_err::create_dir_all(&layout.private)?;
        let file = fs_err::OpenOptions::new().create(true).append(true).open(&layout.busy)?;
        Ok(Self::wait(file.into_file(), on_wait)?)
    }

    fn wait(file: File, on_wait: &dyn Fn()) -> io::Result<Self> {
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
        }
        Ok(Self { _file: file })
    }
}
