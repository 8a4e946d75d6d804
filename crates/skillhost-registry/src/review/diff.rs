//! What differs between two states of a skill, for a person to read before an agent does.

use std::collections::BTreeSet;

use serde::Serialize;

use skillhost_format::Limits;

use super::flags;
use super::flags::Flag;
use crate::content::{FileEntry, Files};
use crate::lines::unified_diff;

/// How one skill differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SkillDiff {
    /// The name that it is installed under.
    pub name: String,
    /// Its pack.
    pub pack: String,
    /// The files that differ, sorted.
    pub files: Vec<FileDiff>,
    /// What deserves a closer look.
    pub flags: Vec<Flag>,
    /// Why the skill could not be compared. It differs, but no files are listed then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// How one file differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileDiff {
    /// Its path in the skill.
    pub path: String,
    /// What happened to it.
    pub change: FileChange,
    /// The hunks of a unified diff, unless it is not text. They may hold any character; see
    /// [`printable`](skillhost_format::printable).
    pub hunks: Option<String>,
}

/// What happened to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FileChange {
    /// It is new.
    Added,
    /// Its content differs.
    Changed,
    /// It is gone.
    Removed,
}

impl SkillDiff {
    /// `None` if there is nothing to tell.
    pub(crate) fn between(
        name: &str,
        pack: &str,
        old: &Files,
        new: &Files,
        limits: &Limits,
    ) -> Option<Self> {
        let (mut files, mut flags) = (Vec::new(), Vec::new());
        for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(path), new.get(path));
            files.extend(FileDiff::between(path, old, new));
            flags.extend(new.iter().flat_map(|new| flags::raised_by(path, old, new, limits)));
        }
        (files.len() + flags.len() > 0).then(|| Self {
            name: name.into(),
            pack: pack.into(),
            files,
            flags,
            error: None,
        })
    }

    pub(crate) fn failed(name: &str, pack: &str, error: String) -> Self {
        Self {
            name: name.into(),
            pack: pack.into(),
            files: Vec::new(),
            flags: Vec::new(),
            error: Some(error),
        }
    }
}

impl FileDiff {
    fn between(path: &str, old: Option<&FileEntry>, new: Option<&FileEntry>) -> Option<Self> {
        let change = match (old, new) {
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Removed,
            (Some(old), Some(new)) if old == new || old.hash() == new.hash() => return None,
            _ => FileChange::Changed,
        };
        let text = |entry: Option<&FileEntry>| match entry {
            None => Some(String::new()),
            Some(FileEntry::Link(target)) => Some(format!("(a link to {})\n", target.display())),
            Some(file) => file.text(),
        };
        let hunks = text(old).zip(text(new)).and_then(|(old, new)| unified_diff(&old, &new).ok());
        Some(Self { path: path.into(), change, hunks })
    }
}
