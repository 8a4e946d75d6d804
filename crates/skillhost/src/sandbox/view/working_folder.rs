//! The folder that commands see at `/workspace`.

use std::path::{Path, PathBuf};

use super::guards::Guards;
use super::tree::Access;
use crate::sandbox::{SKILLS_FOLDER, Sandbox, SandboxError, WORKING_FOLDER};
use crate::{Catalog, Error};

/// A working folder that has been vetted, and what is guarded in and around it.
pub(in crate::sandbox) struct WorkingFolder {
    /// With links resolved.
    pub(in crate::sandbox) path: PathBuf,
    pub(super) guards: Guards,
    pub(super) home: Option<PathBuf>,
}

impl WorkingFolder {
    pub(in crate::sandbox) fn new(sandbox: &Sandbox, catalogs: &[&Catalog]) -> Result<Self, Error> {
        let path = Self::resolve(sandbox)?;
        let guards = Guards::of(sandbox, catalogs, &path);
        match guards.forbid(&path, Access::Writable) {
            Some(reason) => Err(SandboxError::WorkingFolder { path, reason }.into()),
            None => Ok(Self { path, guards, home: sandbox.home() }),
        }
    }

    pub(super) fn resolve(sandbox: &Sandbox) -> Result<PathBuf, SandboxError> {
        let refuse = |reason: &str| SandboxError::WorkingFolder {
            path: sandbox.folder.canonicalize().unwrap_or_else(|_| sandbox.folder.clone()),
            reason: reason.to_owned(),
        };
        let folder = sandbox.folder.canonicalize().map_err(|error| refuse(&error.to_string()))?;
        if let Some(reason) = sandbox.too_wide(&folder) {
            Err(refuse(reason))
        } else if !folder.is_dir() {
            Err(refuse("it is not a folder"))
        } else if folder.join(SKILLS_FOLDER).symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            Err(refuse("its `.skills` is not a folder, and skills are mounted there"))
        } else {
            Ok(folder)
        }
    }

    /// Where a command finds a resolved path that lies in this folder.
    pub(in crate::sandbox) fn inside(&self, path: &Path) -> PathBuf {
        Path::new(WORKING_FOLDER).iter().chain(path.iter().skip(self.path.iter().count())).collect()
    }
}

#[cfg(feature = "registry")]
impl WorkingFolder {
    /// Whether a command could have written a resolved path that lies in this folder.
    pub(in crate::sandbox) fn shows(&self, path: &Path) -> bool {
        let veiled = self.home.as_ref().filter(|home| home.starts_with(&self.path));
        self.guards.forbid(path, Access::Writable).is_none()
            && !veiled.is_some_and(|home| path.starts_with(home))
    }

    /// Waits for the commands that run here, and holds back new ones until the result is dropped.
    /// One of them could swap a file for a link between our look at it and our read.
    pub(in crate::sandbox) fn exclude_commands(sandbox: &Sandbox) -> Result<fs_err::File, Error> {
        let lock = fs_err::File::open(Self::resolve(sandbox)?)?;
        lock.file().lock()?;
        Ok(lock)
    }
}
