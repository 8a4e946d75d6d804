//! A workspace with its user: all that is needed to find an agent's files.

use std::path::{Path, PathBuf};

use skillhost::format::plumbing::Places;
use skillhost::registry::host::Checkout;
use skillhost::{UserDirs, Workspace};

use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) user: &'a UserDirs,
}

impl<'a> Site<'a> {
    pub(crate) fn of(workspace: &'a Workspace) -> Result<Self> {
        Ok(Self { workspace, user: workspace.user().ok_or(skillhost::Error::NoUser)? })
    }

    pub(crate) fn root(self) -> &'a Path {
        self.workspace.root()
    }

    pub(crate) fn home(self) -> &'a Path {
        &self.user.home
    }

    pub(crate) fn places(self, global: bool) -> Places {
        if global { self.user.places() } else { self.workspace.places() }
    }

    /// The folder that an environment variable names.
    pub(crate) fn folder_in(self, variable: &str) -> Option<PathBuf> {
        self.workspace.environment().var(variable).map(PathBuf::from)
    }

    /// What all the worktrees of a repository have in common. Outside git, the workspace itself.
    pub(crate) fn repository(self) -> PathBuf {
        Checkout::around(self.root()).map_or(self.root().to_owned(), |git| git.common_dir())
    }
}

/// Serde refuses a path that is not UTF-8, and one such path must not fail a whole report.
pub(crate) fn lossy_path<S: serde::Serializer>(
    path: &Path,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}
