//! Entries of ours in files that other programs own.
//!
//! An `entry` says what to add, a `document` adds or removes it in one format, a `receipt` works
//! out the new text and remembers what is ours, and `file` puts that text in place.

mod document;
mod entry;
mod file;
mod json;
mod lines;
mod receipt;
mod toml;

pub(crate) use entry::{Entry, has_hooks};
pub(crate) use file::{Change, Settings, SettingsFile};
