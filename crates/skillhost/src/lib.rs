//! A host for agent skills: discover them, gate them and give them to a model.
//!
//! ```
//! use skillhost::{Catalog, InlineSkill};
//!
//! let catalog = Catalog::builder()
//!     .skill(InlineSkill::new("refunds", "Handles refunds.", "Check the order date first."))
//!     .build()?;
//! assert_eq!(catalog.get("refunds")?.document()?.body, "Check the order date first.");
//! # Ok::<(), skillhost::Error>(())
//! ```
//!
//! Start with [`Workspace`] for a project folder, [`Catalog`] for the skills that it offers, and
//! [`Conversation`] to give them to a model.

// The modules, in layers. Each uses only those in the groups above its own.

mod stamp;
mod sync;
mod text;

mod pieces;

mod error;

mod environment;
mod members;

#[cfg(feature = "plugins")]
mod isolation;
mod skill;
mod workspace;

mod packed;
mod part;

mod discovery;
#[cfg(feature = "plugins")]
mod plugins;

mod catalog;

#[cfg(feature = "watch")]
mod live;
#[cfg(feature = "sandbox")]
pub mod sandbox;
mod search;

mod conversation;

mod adapters;
#[cfg(feature = "registry")]
mod authoring;
mod check;
#[cfg(feature = "plugins")]
mod child;
mod doctor;
#[cfg(feature = "registry")]
mod manage;
mod usage;

pub use adapters::{Adapter, StopReason, StreamedReply, Turn};
#[cfg(feature = "registry")]
pub use authoring::{Comparison, Draft, NewSkill, Saved, Unpacked};
pub use catalog::{Catalog, CatalogBuilder, Ranker};
pub use check::{Checked, check, check_files};
pub use conversation::{
    Activator, Changes, Conversation, ConversationOptions, Cost, Delivery, Event, Index,
    IndexEntry, IndexFormat, Placement, Routing, SavedConversation, ToolCall, ToolDefinition,
    ToolNames, ToolOutcome,
};
pub use conversation::{
    Caller, CommandOutput, Denial, Guard, Happening, Hook, HookEvent, Oversight, Tool, Verdict,
};
pub use discovery::Root;
pub use doctor::{Diagnosis, Member, WhyEmpty};
pub use environment::{Environment, UserDirs};
#[cfg(feature = "registry")]
pub use error::AuthoringError;
pub use error::PartError;
#[cfg(feature = "plugins")]
pub use error::PluginError;
pub use error::{Error, Explanation, RankerError, ReplyError, StoreError};
#[cfg(feature = "plugins")]
pub use isolation::{Isolation, Permission};
#[cfg(feature = "watch")]
pub use live::{CatalogUpdate, LiveCatalog};
#[cfg(feature = "registry")]
pub use manage::Switched;
#[cfg(all(feature = "plugins", feature = "registry"))]
pub use manage::plugins::{
    PluginCheck, PluginEnableOptions, PluginInfo, PluginInstallOptions, PluginList, PluginOutcome,
    PluginPartInfo, PluginSkillChanges, PluginSkillInfo, PluginSource, PluginState, Plugins,
    SkillForecast,
};
pub use part::PluginPart;
#[cfg(feature = "plugins")]
pub use plugins::{Approval, PluginLocation};
pub use search::Hit;
pub use skill::{InlineSkill, Origin, Reason, Skill, SkillStore, State, StoredSkill};
pub use skillhost_format::{
    Diagnostic, Document, Header, Hint, Limits, PluginKind, Profile, Severity, Strictness,
};
#[cfg(feature = "registry")]
pub use skillhost_registry::{
    AddRequest, Fetcher, ImportOptions, Outcome, Progress, Project, ProjectError, RemoveOptions,
    SyncOptions, UpdateOptions,
};
pub use usage::{Presence, SkillUsage, UsageLog, UsageSnapshot};
pub use workspace::Workspace;

/// Skills, manifests and locks as data.
pub mod format {
    #[doc(inline)]
    pub use skillhost_format::{
        Agent, Dependency, Digest, FindingCode, FindingSeverity, Lock, Manifest, Naming, Pin,
        Requirement, SkillFiles, Version, VersionRange, decode, lint, normalize_name, plumbing,
        printable,
    };

    // The first release offered that whole crate here, so the rest of it must stay reachable.
    #[doc(no_inline)]
    pub use skillhost_format::*;
}

/// What a [`Project`] takes and returns, searching registries, and publishing.
#[cfg(feature = "registry")]
pub mod registry {
    #[doc(inline)]
    pub use skillhost_registry::{
        Action, Audit, AuditedSkill, Backup, CacheUsage, Drift, DriftKind, Finding, Inventory,
        Look, Offer, OfferedSkill, Outdated, PackChange, PublishError, PublishOptions, Published,
        SearchHit, SearchResults, Signature, SignatureState, SkillChange, SkillDiff, Source,
        SourceError, Verification, YankOptions,
    };

    // The first release offered that whole crate here, so the rest of it must stay reachable.
    #[doc(no_inline)]
    pub use skillhost_registry::*;
}
