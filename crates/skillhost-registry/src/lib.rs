//! Fetch, pin, install and publish packs of agent skills.
//!
//! A [`Project`] installs packs and keeps their lock, and a [`Publisher`] puts them in a registry.
//! Both reach their sources through a [`Fetcher`].
//!
//! ```
//! use skillhost_format::plumbing::Places;
//! use skillhost_registry::{AddRequest, Fetcher, Project};
//!
//! let (workspace, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! let fetcher = Fetcher::new(cache.path()).offline(true);
//! let project = Project::new(Places::workspace(workspace.path()), fetcher);
//!
//! project.add(&AddRequest::new("starter"))?;
//! assert!(workspace.path().join(".agents/skills/commit-messages/SKILL.md").is_file());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod cache;
mod content;
mod context;
mod deprecated;
mod disk;
mod error;
mod fetcher;
mod git;
mod index;
mod lines;
mod markdown;
mod memo;
mod net;
mod outcome;
mod parallel;
mod patch;
mod paths;
mod plan;
mod progress;
mod project;
mod publish;
mod redact;
mod resolve;
mod review;
mod search;
mod setters;
mod shell;
mod skills;
mod source;
mod tree;
mod whole;
mod yanks;

pub use cache::CacheUsage;
pub use error::{ProjectError, SourceError};
pub use fetcher::Fetcher;
pub use index::{COMMUNITY, Listing, Marketplace, PluginRelease, Registry, Release, ReleasedSkill};
pub use outcome::{Action, Backup, Outcome, PackChange, SkillChange};
pub use progress::Progress;
pub use project::Look;
pub use project::{
    Copied, Drift, DriftKind, ImportOptions, Inventory, Offer, OfferedSkill, Outdated, Project,
    RemoveOptions, SyncOptions, UpdateOptions, Verification,
};
pub use project::{Ejected, Patch};
pub use publish::{
    PublishError, PublishOptions, Published, Publisher, RegistryReport, YankOptions,
};
pub use resolve::AddRequest;
pub use review::{
    Audit, AuditedSkill, Concern, FileChange, FileDiff, Finding, Flag, Signature, SignatureState,
    SkillDiff,
};
pub use search::{SearchHit, SearchResults};
pub use source::{Reference, Source};
pub use whole::{PackApproval, WholePack};

/// The steps that a [`Project`] takes by itself: pinning a source, and fetching its skills.
///
/// ```
/// use skillhost_registry::plumbing::Wanted;
/// use skillhost_registry::{COMMUNITY, Fetcher};
///
/// let cache = tempfile::tempdir()?;
/// let fetcher = Fetcher::new(cache.path()).offline(true);
/// let community = fetcher.registry(COMMUNITY)?;
/// let release = community.releases("starter")?.pop().ok_or("no such pack")?;
/// let skill = &release.skills[0];
///
/// let wanted = Wanted::new(&skill.path, Some(skill.digest));
/// let stored = fetcher.fetch(&community.pin(&release), &[wanted])?;
/// assert!(stored[0].folder.join("SKILL.md").is_file());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod plumbing {
    pub use crate::cache::{Stored, StoredFile};
    pub use crate::redact::redact;
    pub use crate::skills::{Listed, Wanted};
    pub use crate::source::Resolved;
}

#[deprecated(note = "import it from `plumbing`")]
#[doc(hidden)]
pub use self::plumbing::{Listed, Resolved, Stored, StoredFile, Wanted, redact};

/// What the `skillhost` crate needs beyond the public API. It may change in any release.
#[doc(hidden)]
pub mod host {
    pub use crate::git::Checkout;
    pub use crate::lines::{Merged, OUR_MARKER, merge_lines, unified_diff};
    pub use crate::plan::Guests;
    pub use crate::project::{Edit, Host, PluginFile, PluginSources};
    pub use crate::publish::PluginBuild;
    pub use crate::resolve::skills_of;
    pub use crate::yanks::yank_in_cache;
}
