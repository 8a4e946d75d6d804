//! A catalog in the protocol's terms. Everything here is blocking.

mod page;
pub(crate) mod prompts;
pub(crate) mod refusal;
pub(crate) mod resources;
mod skill_md;
pub(crate) mod skills;
pub(crate) mod tools;
mod uri;
