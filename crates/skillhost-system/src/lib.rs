//! What differs between Linux, macOS and Windows. Only skillhost's own crates should depend on this.
//!
//! `unix` and `windows` have the same items, and the first says what each must do.

#![doc(hidden)]

pub mod atomic;
mod error;
mod path;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use self::path::{Canonical, canonicalize, real_path, with_slashes};
#[cfg(unix)]
use self::unix as native;
#[cfg(windows)]
use self::windows as native;
pub use native::files::*;
pub use native::links::*;
pub use native::process::*;
