//! The findings of a whole skill.

use std::borrow::Cow;
use std::collections::HashSet;
use std::mem;

use rayon::prelude::*;
use skillhost_format::{FindingCode, Limits, decode, is_skill_file};

use super::declared::{self, Declared};
use super::file::{Notes, has_shebang, is_prose, is_script, is_shell, quoted};
use super::rules::{Place, apply};
use crate::content::{FileEntry, Files};
use crate::review::finding::Finding;

/// Every finding, by path and line.
pub(crate) fn scan(skill: &str, files: &Files, limits: &Limits) -> Vec<Finding> {
    let declared = Declared::of(files);
    let scanned = files.par_iter().flat_map_iter(|(path, entry)| {
        let mut notes = Notes::new(skill, path);
        let text = scan_file(path, entry, &mut notes);
        let mut findings = mem::take(&mut notes.findings);
        declared.note(path, &text, limits, &mut notes);
        // A hook's command is searched both as it is written and as it is meant, and told once.
        let written: HashSet<_> = findings.iter().map(|it| (it.line, it.code)).collect();
        notes.findings.retain(|it| !written.contains(&(it.line, it.code)));
        findings.append(&mut notes.findings);
        findings.sort_by_key(|finding| (finding.line, finding.code));
        findings
    });
    scanned.collect()
}

/// Leaves only the findings that the skill did not have when its files were `old`.
pub(crate) fn keep_new(findings: &mut Vec<Finding>, old: &Files, limits: &Limits) {
    if findings.is_empty() {
        return;
    }
    let before = scan("", old, limits);
    let known: HashSet<_> = before.iter().map(Finding::identity).collect();
    findings.retain(|finding| !known.contains(&finding.identity()));
    for Finding { code, path, message, .. } in findings {
        *message = match code {
            FindingCode::Script if old.get(path).is_some_and(|old| is_script(path, old)) => {
                "is a script, and has changed".into()
            }
            FindingCode::Script => "is a new script".into(),
            FindingCode::Tools => message.replacen("has ", "has wider ", 1),
            _ => continue,
        };
    }
}

/// What the frontmatter says, or else the first line of a licence file.
pub(crate) fn licence_of(files: &Files, limits: &Limits) -> Option<String> {
    let file = |is_it: fn(&str) -> bool| Some(files.iter().find(|(path, _)| is_it(path))?.1);
    let skill_md = file(is_skill_file).and_then(FileEntry::bytes);
    let document = skill_md.and_then(|bytes| declared::document(bytes, limits));
    let stated = document.as_ref().and_then(declared::licence).map(quoted);
    stated.or_else(|| Some(title(&file(is_licence)?.text()?)))
}

/// Returns the file's text, if it has any.
fn scan_file<'a>(path: &str, entry: &'a FileEntry, notes: &mut Notes) -> Cow<'a, str> {
    let bytes = entry.bytes().unwrap_or_default();
    let is_prose = is_prose(path);
    // An executable bit on Markdown is a slip of its author's file system.
    let is_script = is_script(path, entry) && (!is_prose || has_shebang(bytes));
    let mut text = decode(bytes).unwrap_or_else(|_| {
        let message = format!("is not text, and has {} bytes", bytes.len());
        notes.add(FindingCode::Binary, 1, bytes, message);
        // A stray byte stops neither a shell nor a model from reading the rest.
        let is_read = is_prose || is_script || !bytes.contains(&0);
        if is_read { String::from_utf8_lossy(bytes) } else { Cow::default() }
    });
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = Cow::Owned(text.replace("\r\n", "\n"));
    }
    if is_script {
        notes.add(FindingCode::Script, 1, text.as_bytes(), "is a script".into());
    } else if is_licence(path) {
        let message = format!("is a licence: {}", title(&text));
        notes.add(FindingCode::Licence, 1, text.as_bytes(), message);
    }
    let places = [
        Some(Place::Text),
        is_prose.then_some(Place::Prose),
        is_script.then_some(Place::Script),
        is_shell(path, &text).then_some(Place::Shell),
    ];
    apply(&text, &places.into_iter().flatten().collect::<Vec<_>>(), 1, notes);
    text
}

fn is_licence(path: &str) -> bool {
    let stem = path.split(['.', '-']).next().unwrap_or(path);
    ["license", "licence", "copying"].iter().any(|name| name.eq_ignore_ascii_case(stem))
}

fn title(text: &str) -> String {
    let mut lines = text.lines().map(|line| line.trim_matches(['#', ' ', '\t']));
    quoted(lines.find(|line| !line.is_empty()).unwrap_or_default())
}
