//! The one write path. A command edits the manifest in a `Session`; `resolve` turns that into a
//! lock; `install` plans what must change on disk; and `disk` changes it, all or nothing.

mod commands;
mod disk;
mod error;
mod install;
mod outcome;
mod resolve;
mod review;
mod session;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use skillhost_format::{Diagnostic, Manifest, Places};

pub use self::commands::{
    AddRequest, Copied, Drift, DriftKind, ImportOptions, Offer, OfferedSkill, Outdated,
    RemoveOptions, SyncOptions, UpdateOptions, Verification,
};
pub use self::error::ProjectError;
pub use self::outcome::{Action, Backup, Outcome, PackChange, SkillChange};
pub use self::review::{Concern, FileChange, FileDiff, Flag, SkillDiff};
use crate::Fetcher;

type FindSkills = dyn Fn() -> Vec<(String, PathBuf)> + Send + Sync;

/// A manifest, its lock and the skills installed from them: a workspace's, or the user's own.
///
/// Every method reads the files afresh, waits for other processes that are writing them, and
/// finishes what a killed one left. None overwrites or deletes anything of the user's.
///
/// ```
/// use skillhost_format::Places;
/// use skillhost_registry::{AddRequest, Fetcher, Project};
///
/// let (workspace, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// let project = Project::new(Places::workspace(workspace.path()), Fetcher::new(cache.path()));
///
/// project.add(&AddRequest::new("starter"))?;
/// assert!(project.verify()?.drift.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Project {
    places: Places,
    fetcher: Fetcher,
    user: Arc<Manifest>,
    state: Option<PathBuf>,
    find_skills: Arc<FindSkills>,
    after_write: Arc<dyn Fn() -> Vec<Diagnostic> + Send + Sync>,
}

impl Project {
    /// The project at `places`. The fetcher's limits, variables and progress callback are also its own.
    pub fn new(places: Places, fetcher: Fetcher) -> Self {
        Self {
            fetcher: fetcher.relative_to(places.base()),
            places,
            user: Arc::default(),
            state: None,
            find_skills: Arc::new(Vec::new),
            after_write: Arc::new(Vec::new),
        }
    }

    /// The user's config, whose registries, policy and disabled skills count here too.
    #[doc(hidden)]
    pub fn user_config(self, config: Manifest) -> Self {
        Self { user: Arc::new(config), ..self }
    }

    /// A folder of the user's, in which to remember the local sources outside the workspace that
    /// they have added. Without it, only `add` reads such a source beyond what the lock pins.
    #[doc(hidden)]
    pub fn state(self, folder: impl Into<PathBuf>) -> Self {
        Self { state: Some(folder.into()), ..self }
    }

    /// Lists the skills that are already here, as names and their folders or files, so that
    /// a new one cannot shadow them. Without it, only a folder of the same name is noticed.
    #[doc(hidden)]
    pub fn existing_skills(
        self,
        find: impl Fn() -> Vec<(String, PathBuf)> + Send + Sync + 'static,
    ) -> Self {
        Self { find_skills: Arc::new(find), ..self }
    }

    /// Called once skills may have been added, removed or moved. Its warnings join the outcome's.
    #[doc(hidden)]
    pub fn after_write(self, hook: impl Fn() -> Vec<Diagnostic> + Send + Sync + 'static) -> Self {
        Self { after_write: Arc::new(hook), ..self }
    }

    /// What it fetches with.
    pub fn fetcher(&self) -> &Fetcher {
        &self.fetcher
    }

    /// Where its files are.
    pub fn places(&self) -> &Places {
        &self.places
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Project").field("places", &self.places).finish_non_exhaustive()
    }
}
