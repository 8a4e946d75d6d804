//! Carries local edits over to a new version, by a three-way merge.

use std::collections::BTreeSet;

use skillhost_format::{Header, Limits, Naming, decode, is_skill_file};

use crate::content::{FileEntry, Files};
use crate::error::{Result, abridged};
use crate::lines::{Merged, OUR_MARKER, THEIR_MARKER, merge_lines};

/// The merged skill, or a description of every conflict.
pub(super) fn merge(
    base: &Files,
    ours: &Files,
    theirs: &Files,
    limits: &Limits,
) -> Result<Files, String> {
    let (mut merged, mut conflicts) = (Files::new(), Vec::new());
    let paths: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    for path in paths {
        match merge_entry(base.get(path), ours.get(path), theirs.get(path)) {
            Ok(entry) => merged.extend(entry.map(|entry| (path.clone(), entry))),
            Err(conflict) => conflicts.push(format!("{path}: {conflict}")),
        }
    }
    for (path, entry) in &merged {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        if let Some(folder) = folders.find(|folder| merged.contains_key(*folder)) {
            conflicts.push(format!("{folder}: one side has a file here, and the other a folder"));
        }
        let problem =
            |entry: &FileEntry| Header::parse(entry.bytes()?, Naming::Given("skill"), limits).err();
        if is_skill_file(path)
            && ours.get(path).and_then(problem).is_none()
            && let Some(problem) = problem(entry)
        {
            conflicts.push(format!("{path}: with both changes it cannot be loaded: {problem}"));
        }
    }
    conflicts.dedup();
    if conflicts.is_empty() { Ok(merged) } else { Err(abridged(conflicts, 10).join("\n")) }
}

fn merge_entry(
    base: Option<&FileEntry>,
    ours: Option<&FileEntry>,
    theirs: Option<&FileEntry>,
) -> Result<Option<FileEntry>, String> {
    let [base_hash, our_hash, their_hash] =
        [base, ours, theirs].map(|entry| entry.map(FileEntry::hash));
    let mut merged = match (base, ours, theirs) {
        _ if our_hash == base_hash => theirs.cloned(),
        _ if their_hash == base_hash || our_hash == their_hash => ours.cloned(),
        (_, None, _) => return Err("you deleted it, and upstream changed it".into()),
        (_, _, None) => return Err("you changed it, and upstream deleted it".into()),
        (_, Some(ours), Some(theirs)) => Some(FileEntry::File {
            bytes: merge_text(base, ours, theirs)?.into_bytes(),
            executable: false,
        }),
    };
    if let Some(FileEntry::File { executable, .. }) = &mut merged {
        let [base, ours, theirs] =
            [base, ours, theirs].map(|entry| entry.is_some_and(FileEntry::is_executable));
        *executable = if ours == base { theirs } else { ours };
    }
    Ok(merged)
}

/// Line endings do not count, and the result has the user's.
fn merge_text(
    base: Option<&FileEntry>,
    ours: &FileEntry,
    theirs: &FileEntry,
) -> Result<String, String> {
    let text = |entry: &FileEntry| entry.text().ok_or("both sides changed it, and it is not text");
    let base = base.map_or(Ok(String::new()), text)?;
    let merged = match merge_lines(&base, &text(ours)?, &text(theirs)?) {
        Ok(Merged::Clean(merged)) => merged,
        Ok(Merged::Conflicted(marked)) => {
            return Err(format!("both sides changed the same lines\n{}", conflicts_in(&marked)));
        }
        Err(error) => return Err(format!("both sides changed it: {}", error.message())),
    };
    let has_crlf =
        ours.bytes().and_then(|bytes| decode(bytes).ok()).is_some_and(|text| text.contains("\r\n"));
    Ok(if has_crlf { merged.replace('\n', "\r\n") } else { merged })
}

/// Only the markers and the lines between them.
fn conflicts_in(marked: &str) -> String {
    let mut is_inside = false;
    let lines = marked.lines().filter(|line| {
        is_inside |= *line == OUR_MARKER;
        let is_shown = is_inside;
        is_inside &= *line != THEIR_MARKER;
        is_shown
    });
    abridged(lines.map(|line| format!("  {line:.200}")).collect(), 40).join("\n")
}
