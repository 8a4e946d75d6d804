//! The paths that a command sees.

/// Where a command finds its working folder.
pub(super) const WORKING_FOLDER: &str = "/workspace";
/// The folder in it that holds the skills.
pub(super) const SKILLS_FOLDER: &str = ".skills";

/// Where a command finds a skill's files.
pub(crate) fn skill_path(name: &str) -> String {
    format!("{WORKING_FOLDER}/{SKILLS_FOLDER}/{name}")
}
