//! The one write path. A command edits the manifest in a `Session`, which holds the project's lock
//! while the result is resolved, fetched, reviewed, planned and written.

mod commands;
mod edit;
mod handle;
mod session;
mod setup;

pub use self::commands::{
    Copied, Drift, DriftKind, ImportOptions, Offer, OfferedSkill, Outdated, RemoveOptions,
    SyncOptions, UpdateOptions, Verification,
};
pub use self::edit::Edit;
pub use self::handle::Project;
pub use self::setup::Host;
