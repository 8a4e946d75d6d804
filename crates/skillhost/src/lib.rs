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

mod adapters;
#[cfg(feature = "registry")]
mod authoring;
mod catalog;
mod check;
mod conversation;
mod discovery;
mod environment;
mod error;
#[cfg(feature = "watch")]
mod live;
#[cfg(feature = "registry")]
mod packs;
#[cfg(feature = "plugins")]
mod plugins;
#[cfg(feature = "sandbox")]
pub mod sandbox;
mod search;
mod workspace;

pub use adapters::{Adapter, Turn};
#[cfg(feature = "registry")]
pub use authoring::{AuthoringError, Draft, NewSkill, Unpacked};
pub use catalog::{
    Catalog, CatalogBuilder, Explanation, InlineSkill, Origin, Reason, Skill, State,
};
pub use check::{Checked, check};
pub use conversation::{
    Activator, Changes, Conversation, ConversationOptions, Cost, Delivery, Event, Index,
    IndexEntry, IndexFormat, Placement, Routing, SavedConversation, ToolCall, ToolDefinition,
    ToolNames, ToolOutcome,
};
pub use discovery::Root;
pub use environment::{Environment, UserDirs};
pub use error::Error;
#[cfg(feature = "watch")]
pub use live::{CatalogUpdate, LiveCatalog};
#[cfg(feature = "plugins")]
pub use plugins::{Approval, PluginError, PluginLocation};
#[cfg(all(feature = "plugins", feature = "registry"))]
pub use plugins::{
    PluginCheck, PluginEnableOptions, PluginInfo, PluginInstallOptions, PluginList, PluginOutcome,
    PluginSkillChanges, PluginSkillInfo, PluginSource, PluginState, Plugins, SkillForecast,
};
pub use search::{Hit, Ranker, RankerError};
/// Skills, manifests and locks as data.
pub use skillhost_format as format;
pub use skillhost_format::{
    Diagnostic, Document, Header, Hint, Limits, Profile, Severity, Strictness,
};
/// Sources, registries, the cache, and everything that a [`Project`] takes and returns.
#[cfg(feature = "registry")]
pub use skillhost_registry as registry;
#[cfg(feature = "registry")]
pub use skillhost_registry::{
    AddRequest, Fetcher, ImportOptions, Outcome, Progress, Project, ProjectError, RemoveOptions,
    SyncOptions, UpdateOptions,
};
pub use workspace::Workspace;
