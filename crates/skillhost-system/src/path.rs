//! One spelling for a path.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::error::failed;
#[cfg(unix)]
use crate::unix::files::real;
#[cfg(windows)]
use crate::windows::files::real;

/// Resolving links without the `\\?\` that Windows puts before the result. Git, shells and people
/// cannot use that form, and a path that has it never starts with one that lacks it.
pub trait Canonical {
    /// Takes the place of [`Path::canonicalize`].
    fn canonical(&self) -> io::Result<PathBuf>;
}

impl Canonical for Path {
    fn canonical(&self) -> io::Result<PathBuf> {
        real(self)
    }
}

/// Like [`Canonical::canonical`], with an error that names the path.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    real(path.as_ref()).map_err(|error| failed("canonicalize path", path.as_ref(), error))
}

/// Like [`canonicalize`], for a path that may not exist yet, or may end in a dangling link.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    fn follow(path: &Path, links_left: u8) -> io::Result<PathBuf> {
        if let Ok(real) = path.canonical() {
            return Ok(real);
        }
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
            return Ok(path.into());
        };
        let mut real = follow(parent, links_left)?;
        if last == Component::ParentDir {
            real.pop();
            return Ok(real);
        }
        match (real.join(last).read_link(), links_left.checked_sub(1)) {
            (Err(_), _) => Ok(real.join(last)),
            (Ok(target), Some(left)) => follow(&real.join(target), left),
            (Ok(_), None) => Err(io::Error::other(format!("the link `{}` loops", path.display()))),
        }
    }
    // A link's target may itself pass through many links, so the work multiplies with each step.
    follow(&std::path::absolute(path)?, 4)
}

/// A path as it is written in a file that other systems read.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
