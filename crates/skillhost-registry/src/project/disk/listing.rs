//! Which names are taken in a folder of skills.
//!
//! The host links plugins' skills into the same folders. Plugins have the lowest precedence, so such
//! a link takes no name, and gives way to whatever is put there.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fs_err as fs;

/// The folder of the user's cache that those links lead into.
const PLUGIN_SKILLS: &str = "plugin-skills-v1";

/// The names in a folder, which need not exist, and for a link, its target.
pub(in crate::project) fn entries(folder: &Path) -> io::Result<HashMap<String, Option<PathBuf>>> {
    let mut names = HashMap::new();
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(names),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let target =
            entry.file_type()?.is_symlink().then(|| fs::read_link(entry.path())).transpose()?;
        if !target.as_deref().is_some_and(is_plugin_skill) {
            names.insert(entry.file_name().to_string_lossy().into_owned(), target);
        }
    }
    Ok(names)
}

pub(in crate::project) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok() && !gives_way(path)
}

pub(super) fn gives_way(path: &Path) -> bool {
    path.read_link().is_ok_and(|target| is_plugin_skill(&target))
}

fn is_plugin_skill(target: &Path) -> bool {
    target.iter().any(|part| part == PLUGIN_SKILLS)
}
