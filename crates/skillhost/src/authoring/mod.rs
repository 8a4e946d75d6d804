//! Skills that the user writes: creating, uploading, editing and removing them.
//!
//! Folders come and go through the workspace's `Project`, so each change is all or nothing.

mod archive;
mod draft;
mod new;
#[cfg(feature = "sandbox")]
mod register;
mod remove;

pub use archive::Unpacked;
pub use draft::Draft;
pub use new::NewSkill;
