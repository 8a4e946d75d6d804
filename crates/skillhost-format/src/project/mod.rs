//! The files that describe a project (manifest, lock, receipts), and where its skills go.

mod agent;
mod comments;
mod dependency;
mod disabled;
mod editor;
mod error;
mod finding;
mod lock;
mod locked_plugin;
mod manifest;
mod members;
mod monorepo;
mod needs;
mod patch;
mod pin;
mod places;
mod plugin_kind;
mod policy;
mod profile;
mod range;
mod receipts;
mod requirement;
mod toml_lines;
mod unknown;
mod wildcard;

pub use self::agent::Agent;
pub use self::dependency::Dependency;
pub use self::disabled::Disabled;
pub use self::editor::ManifestEditor;
pub use self::error::ProjectFileError;
pub use self::finding::{DenyRule, FindingCode, FindingSeverity};
pub use self::lock::{Lock, LockedPack, LockedSkill};
pub use self::locked_plugin::{LockedPlugin, PluginPin};
pub use self::manifest::SandboxBackend;
pub use self::manifest::{
    DiscoveryTable, Enclosing, InstallTable, Manifest, PackTable, PluginTable, SandboxTable,
    SkillsTable,
};
pub use self::members::WorkspaceTable;
pub use self::needs::NeedsTable;
pub use self::patch::LockedPatch;
pub use self::pin::Pin;
pub use self::places::{PLUGIN_SKILLS_CACHE, Places};
pub use self::plugin_kind::{PluginKind, UnknownPluginKind};
pub use self::policy::{Acceptance, Policy};
pub use self::profile::Profile;
pub use self::range::VersionRange;
pub use self::receipts::{InstalledPack, Receipt, Receipts};
pub use self::requirement::PackRequirement;
