//! The files that describe a project (manifest, lock, receipts), and where its skills go.

mod agent;
mod dependency;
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

pub use agent::Agent;
pub use dependency::Dependency;
pub use editor::ManifestEditor;
pub use error::ProjectFileError;
pub use lock::{Lock, LockedPack, LockedSkill};
pub use manifest::{
    DiscoveryTable, InstallTable, Manifest, PackTable, PluginTable, SandboxTable, SkillsTable,
};
pub use pin::Pin;
pub use places::Places;
pub use policy::Policy;
pub use profile::Profile;
pub use range::{PackRequirement, VersionRange};
pub use receipts::{InstalledPack, Receipt, Receipts};
