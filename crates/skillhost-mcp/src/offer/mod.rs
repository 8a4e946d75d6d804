//! A catalog in the protocol's terms. Everything here may wait for the disk.

pub(crate) mod client;
mod page;
mod parts;
pub(crate) mod prompts;
pub(crate) mod refusal;
pub(crate) mod resources;
mod skill_md;
pub(crate) mod skills;
pub(crate) mod tools;
mod uri;
mod yaml;
