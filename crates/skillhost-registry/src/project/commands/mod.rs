//! The methods of [`Project`](super::Project), a file for each command.

mod add;
mod diff;
mod foreign_lock;
mod handwritten;
mod import;
mod lookup;
mod offer;
mod outdated;
mod pinned;
mod remove;
mod request;
mod settings;
mod sync;
mod update;
mod verify;

pub use self::handwritten::Copied;
pub use self::import::ImportOptions;
pub use self::offer::{Offer, OfferedSkill};
pub use self::outdated::Outdated;
pub use self::remove::RemoveOptions;
pub use self::request::AddRequest;
pub use self::sync::SyncOptions;
pub use self::update::UpdateOptions;
pub use self::verify::{Drift, DriftKind, Verification};
use super::ProjectError;
use super::error::Result;

/// A name as the user typed it, normalised.
fn usable(name: &str) -> Result<String> {
    skillhost_format::normalize_name(name).ok_or_else(|| {
        ProjectError::request(format!("`{name}` is not a name"), "a name needs a letter or a digit")
    })
}
