//! Skills that the user writes: creating, uploading, editing and removing them.
//!
//! Folders come and go through the workspace's `Project`, so each change is all or nothing.

mod archive;
mod draft;
mod error;
mod new;
mod remove;

pub use archive::Unpacked;
pub use draft::Draft;
pub use error::AuthoringError;
pub use new::NewSkill;

use crate::Skill;
use crate::catalog::{Content, OnDisk};

fn on_disk(skill: &Skill) -> Result<&OnDisk, AuthoringError> {
    match &skill.descriptor().content {
        Content::Disk(disk) => Ok(disk),
        _ => Err(AuthoringError::NoFile { name: skill.name().into() }),
    }
}
