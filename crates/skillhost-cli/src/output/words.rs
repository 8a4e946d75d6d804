//! Paths and numbers as people write them.

use std::path::Path;

/// A path as the user would type it from the current folder.
pub(crate) fn short_path(path: &Path) -> String {
    let below = |base: Option<std::path::PathBuf>| path.strip_prefix(base?).ok();
    match (below(std::env::current_dir().ok()), below(std::env::home_dir())) {
        (Some(here), _) if here.as_os_str().is_empty() => ".".to_owned(),
        (Some(relative), _) => relative.display().to_string(),
        (_, Some(in_home)) => Path::new("~").join(in_home).display().to_string(),
        _ => path.display().to_string(),
    }
}

/// "1 skill", "2 skills".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
