//! Ship agent skills in a Rust crate, as a skillhost plugin.
//!
//! A whole plugin is a folder of skills and two lines of Rust:
//!
//! ```toml
//! # Cargo.toml: the plugin's id, version and description are the package's.
//! [package]
//! name = "sql-style"
//! version = "0.1.0"
//! edition = "2024"
//! description = "How we write SQL"
//!
//! [dependencies]
//! skillhost-plugin = "0.1"
//!
//! [build-dependencies]
//! skillhost-plugin = "0.1"
//! ```
//!
//! ```markdown
//! ---
//! name: writing-queries
//! description: House style for SQL. Use when writing or reviewing a query.
//! ---
//! This is skills/writing-queries/SKILL.md. The files beside it travel with it.
//! ```
//!
//! ```no_run
//! // build.rs
//! fn main() {
//!     skillhost_plugin::embed("skills");
//! }
//! ```
//!
//! ```ignore
//! // src/lib.rs
//! skillhost_plugin::plugin!();
//! ```
//!
//! `skillhost plugin install ./sql-style` builds it as a dylib, and `skillhost plugin enable
//! sql-style` shows its skills. A program that embeds the `skillhost` library can instead depend on
//! the crate and write `use sql_style as _;`.
//!
//! To compute a skill's text when it is loaded, see [`plugin!`]. To test a skill, see
//! [`Skill::load`].

#![allow(clippy::needless_doctest_main, reason = "the example is a build script")]

mod context;
mod embed;
mod entry;
mod error;
mod macros;
mod skill;
mod wire;

pub use context::Context;
pub use embed::embed;
pub use error::Error;
pub use skill::Skill;

/// What the macro and the host share. Not for plugin authors.
#[doc(hidden)]
pub mod __private {
    pub use crate::entry::{Compute, Entry, Registration, Sink, Write, enter, linked, status};
    pub use crate::macros::{Section, declares, join, total_length};
    pub use crate::skill::Folder;
    pub use crate::wire::{ABI, MAGIC, Malformed, Records, put};
    pub use inventory;
}
