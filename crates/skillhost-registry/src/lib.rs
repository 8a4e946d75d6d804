//! Fetch, pin, install and publish packs of agent skills.

mod project;

pub use project::*;
