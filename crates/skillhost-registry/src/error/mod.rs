//! What can go wrong.

mod project;
mod source;

pub use self::project::ProjectError;
pub(crate) use self::project::{ProjectResult, abridged, newest_of, with_hint};
pub use self::source::SourceError;
pub(crate) use self::source::{Result, within_limit};
