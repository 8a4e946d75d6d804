//! The user's approvals. They lie in the user's own state, so no clone can bring one.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use skillhost_format::Digest;

use skillhost_system::atomic;

/// A change to the format takes a new number.
const FOLDER: &str = "pack-approvals-v1";

/// The approvals of one project: a file for each pack, which holds the digest that was approved.
pub(crate) struct Approvals(PathBuf);

impl Approvals {
    /// `project` is the real path of the project's own folder.
    pub(crate) fn of(state: &Path, project: &Path) -> Self {
        let key = Digest::of_path(project).hex();
        Self(state.join(FOLDER).join(key))
    }

    pub(crate) fn get(&self, pack: &str) -> Option<Digest> {
        std::fs::read_to_string(self.0.join(pack)).ok()?.trim().parse().ok()
    }

    pub(crate) fn set(&self, pack: &str, digest: Option<Digest>) -> io::Result<()> {
        let file = self.0.join(pack);
        if let Some(digest) = digest {
            return atomic::write(&file, format!("{digest}\n").as_bytes());
        }
        let removed = fs_err::remove_file(file);
        // Only if it is empty.
        _ = std::fs::remove_dir(&self.0);
        removed
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }
}
