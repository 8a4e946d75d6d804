//! What each format can do to a parsed file, while keeping the rest of its text as it is.

use serde_json::Value;

use super::entry::{Entry, Step};

/// `to_string` gives the text.
pub(super) trait Document: ToString {
    /// What the file says.
    fn value(&self) -> Value;

    /// Adds an entry, and whatever should hold it. `None` if something of another type is in the way.
    fn insert(&mut self, entry: &Entry) -> Option<()>;

    /// Removes the value at this path, if there is one.
    fn remove(&mut self, path: &[Step]) -> Option<()>;

    /// Whether a list or a map that holds no value still holds a comment.
    fn has_comment(&self, _path: &[Step]) -> bool {
        false
    }
}

pub(super) type Parse = fn(&str) -> Result<Box<dyn Document>, Malformed>;

pub(super) struct Malformed {
    pub(super) line: Option<usize>,
    pub(super) problem: String,
}
