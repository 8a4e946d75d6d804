//! Finds skills on disk. It reads frontmatter only, and knows nothing of the gate.

mod installed;
mod read;
mod roots;
mod seen;
mod setting;
mod shelf;
mod visit;
mod walk;

pub(crate) use installed::Installed;
pub(crate) use read::Found;
pub use roots::Root;
pub(crate) use roots::{extra_roots, package_roots, project_roots};
pub(crate) use walk::Walker;
