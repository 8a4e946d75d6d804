//! Reading a skill: load leniently, lint strictly.

pub(crate) mod document;
pub(crate) mod files;
mod frontmatter;
pub(crate) mod gating;
pub(crate) mod header;
pub(crate) mod lint;
mod markdown;
pub(crate) mod rename;
