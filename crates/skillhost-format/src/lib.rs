//! Agent skills, manifests and locks as data: parsing, names, lints and digests.

mod project;

pub use project::*;
