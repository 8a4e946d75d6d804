//! Fetch, pin, install and publish packs of agent skills.
//!
//! A [`Fetcher`] turns a [`Source`] into a pin, and a pin into verified skills in its cache.
//!
//! ```
//! use skillhost_registry::{COMMUNITY, Fetcher, Wanted};
//!
//! let cache = tempfile::tempdir()?;
//! let fetcher = Fetcher::new(cache.path()).offline(true);
//! let community = fetcher.registry(COMMUNITY)?;
//! let release = community.releases("starter")?.pop().ok_or("no such pack")?;
//! let skill = &release.skills[0];
//!
//! let wanted = Wanted::new(&skill.path, Some(skill.digest));
//! let stored = fetcher.fetch(&community.pin(&release), &[wanted])?;
//! assert!(stored[0].folder.join("SKILL.md").is_file());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod atomic;
mod cache;
mod error;
mod fetcher;
mod git;
mod index;
mod memo;
mod net;
mod progress;
mod project;
mod publish;
mod search;
mod skills;
mod source;
mod tree;

pub use cache::{CacheUsage, Stored, StoredFile};
pub use error::SourceError;
pub use fetcher::Fetcher;
pub use index::{COMMUNITY, Registry, RegistryReport, Release, ReleasedSkill};
pub use net::redact;
pub use progress::Progress;
pub use project::{
    Action, AddRequest, Backup, Concern, Copied, Drift, DriftKind, FileChange, FileDiff, Flag,
    ImportOptions, Offer, OfferedSkill, Outcome, Outdated, PackChange, Project, ProjectError,
    RemoveOptions, SkillChange, SkillDiff, SyncOptions, UpdateOptions, Verification,
};
pub use publish::{PublishError, PublishOptions, Published, YankOptions};
pub use search::{SearchHit, SearchResults};
pub use skills::{Listed, Wanted};
pub use source::{Reference, Resolved, Source};
