//! The files that describe a project (manifest, lock, receipts), and where its skills go.

mod agent;
mod comments;
mod dependency;
mod disabled;
mod editor;
mod error;
mod lock;
mod manifest;
mod pin;
mod places;
mod policy;
mod profile;
mod range;
mod receipts;
mod unknown;
mod wildcard;

pub use self::agent::Agent;
pub use self::dependency::Dependency;
pub use self::disabled::Disabled;
pub use self::editor::ManifestEditor;
pub use self::error::ProjectFileError;
pub use self::lock::{Lock, LockedPack, LockedSkill};
pub use self::manifest::{
    DiscoveryTable, InstallTable, Manifest, PackTable, PluginTable, SandboxTable, SkillsTable,
};
pub use self::pin::Pin;
pub use self::places::{PLUGIN_SKILLS_CACHE, Places};
pub use self::policy::Policy;
pub use self::profile::Profile;
pub use self::range::{PackRequirement, VersionRange};
pub use self::receipts::{InstalledPack, Receipt, Receipts};
