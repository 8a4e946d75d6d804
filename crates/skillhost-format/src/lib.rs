//! Agent skills, manifests and locks as data: parsing, names, lints and digests. No I/O.
//!
//! ```
//! use skillhost_format::{Document, Limits, Naming};
//!
//! let text = "---\nname: Refund Policy\ndescription: Use when: money goes back.\n---\nThirty days.\n";
//! let skill = Document::parse(text.as_bytes(), Naming::Folder("refunds"), &Limits::default())?;
//!
//! assert_eq!(skill.header.name, "refund-policy");
//! assert_eq!(skill.header.description, "Use when: money goes back.");
//! assert_eq!(skill.warnings[0].code, "yaml-mended");
//! # Ok::<(), skillhost_format::Diagnostic>(())
//! ```

#[macro_use]
mod setters;

mod diagnostic;
mod digest;
mod limits;
mod name;
mod project;
mod skill;
mod text;
mod whole;

pub use diagnostic::{Diagnostic, Hint, Severity};
pub use digest::{Digest, FileHash, FileHasher, InvalidDigest};
pub use limits::Limits;
pub use name::{PARTS_SUFFIX, nearest, normalize_item_name, normalize_name};
pub use project::{Acceptance, DenyRule, FindingCode, FindingSeverity};
pub use project::{
    Agent, Dependency, Disabled, DiscoveryTable, InstallTable, InstalledPack, Lock, LockedPack,
    LockedPlugin, LockedSkill, Manifest, ManifestEditor, PLUGIN_SKILLS_CACHE, PackRequirement,
    PackTable, Pin, PluginPin, PluginTable, Policy, Profile, ProjectFileError, Receipt, Receipts,
    SandboxTable, SkillsTable, VersionRange,
};
pub use project::{Enclosing, LockedPatch, WorkspaceTable};
pub use project::{NeedsTable, SandboxBackend};
pub use project::{PluginKind, UnknownPluginKind};
/// The version of a pack or a plugin.
pub use semver::Version;
pub use skill::Document;
pub use skill::{CODEX_POLICY_FILE, Requirement};
pub use skill::{Header, Naming};
pub use skill::{
    InvalidPath, SKILL_FILE, SkillFile, SkillFiles, check_path, is_ignored, is_loose_skill,
    is_skill_file,
};
pub use skill::{Strictness, lint, windows_can_hold};
pub use skill::{linked_paths, made_listable, replace_field, with_name};
pub use text::{NotText, decode, invisible_characters, printable};
pub use whole::{ENTRY_FILE, PLUGIN_FILE, PluginManifest, entry_of, inner_path};
pub use whole::{Launch, LaunchKind, Parts, as_codex_skills, as_gemini_commands, view_of};

/// What few programs need.
pub mod plumbing {
    pub use crate::project::Places;
}

#[deprecated(note = "import it from `plumbing`")]
#[doc(hidden)]
pub use self::plumbing::Places;
