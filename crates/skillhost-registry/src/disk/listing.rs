//! Which names are taken in a folder of skills.
//!
//! The host links plugins' skills into the same folders. Plugins have the lowest precedence, so such
//! a link takes no name, and gives way to whatever is put there.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fs_err as fs;
use skillhost_format::PLUGIN_SKILLS_CACHE;

/// The names in a folder, and for a link, its target.
pub(crate) type Entries = HashMap<String, Option<PathBuf>>;

/// The names that are taken in a folder, which need not exist.
pub(crate) fn entries(folder: &Path) -> io::Result<Entries> {
    let mut names = all_entries(folder)?;
    names.retain(|_, target| !target.as_deref().is_some_and(is_plugin_skill));
    Ok(names)
}

pub(crate) fn all_entries(folder: &Path) -> io::Result<Entries> {
    let mut names = HashMap::new();
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(names),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let target =
            entry.file_type()?.is_symlink().then(|| fs::read_link(entry.path())).transpose()?;
        names.insert(entry.file_name().to_string_lossy().into_owned(), target);
    }
    Ok(names)
}

pub(crate) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok() && !gives_way(path)
}

pub(super) fn gives_way(path: &Path) -> bool {
    path.read_link().is_ok_and(|target| is_plugin_skill(&target))
}

fn is_plugin_skill(target: &Path) -> bool {
    target.iter().any(|part| part == PLUGIN_SKILLS_CACHE)
}
