//! Patches and patched skills in the cache.
//!
//! A pull can replace a patch's file while the old patch is still installed, and merging local
//! edits then needs both. So each patch that is used is kept under its digest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skillhost_format::{Digest, LockedPatch, LockedSkill, Pin, SKILL_FILE, decode};
use skillhost_system::atomic;

use super::apply::apply;
use crate::cache::{Bucket, Draft, Stored};
use crate::content::{FileEntry, Files, Loadable};
use crate::context::Context;
use crate::error::{ProjectError, ProjectResult};
use crate::paths::read_file;

/// The text of a patch's file with LF line endings, or why it cannot be had.
pub(crate) fn read_patch(path: &Path) -> Result<String, String> {
    let bytes =
        read_file(path).map_err(|error| error.to_string())?.ok_or("there is no such file")?;
    Ok(decode(&bytes).map_err(|error| error.to_string())?.replace("\r\n", "\n"))
}

/// Keeps a patch, and returns its entry for the lock.
pub(crate) fn keep(context: &Context, file: &str, text: &str) -> ProjectResult<LockedPatch> {
    let patch = LockedPatch::new(file, Digest::of_bytes(text.as_bytes()));
    if !cached(context, &patch).exists() {
        atomic::write_cached(&cached(context, &patch), text.as_bytes())?;
    }
    Ok(patch)
}

/// The text that a lock or a receipt means.
pub(crate) fn text_of(context: &Context, name: &str, patch: &LockedPatch) -> ProjectResult<String> {
    let mut texts = [cached(context, patch), context.base.join(&patch.file)]
        .into_iter()
        .flat_map(|path| read_patch(&path));
    let text = texts.find(|text| Digest::of_bytes(text.as_bytes()) == patch.digest);
    let text = text.ok_or_else(|| {
        ProjectError::bad_patch(
            name,
            &patch.file,
            "it is missing, or has changed since it was locked",
        )
    })?;
    keep(context, &patch.file, &text)?;
    Ok(text)
}

/// The skill with its patch applied, if it has one. A patch is made on the form that is installed,
/// so a renamed skill has its new name first.
pub(crate) fn patched(
    context: &Context,
    pin: &Pin,
    skill: &LockedSkill,
    upstream: Stored,
) -> ProjectResult<Stored> {
    let Some(patch) = &skill.patch else { return Ok(upstream) };
    let bad = |problem| ProjectError::bad_patch(&skill.name, &patch.file, problem);
    let base = Loadable::new(skill, upstream, &context.limits)?.into_installed()?.into_files()?;
    let is_skill = base.contains_key(SKILL_FILE);
    let files =
        apply(&text_of(context, &skill.name, patch)?, base, &context.limits).map_err(bad)?;
    if is_skill && !files.contains_key(SKILL_FILE) {
        return Err(bad(format!("it leaves the skill without its {SKILL_FILE}")));
    }
    // A digest leaves out modes, so a patch that changes only those must not share upstream's entry.
    store(context, (pin, &format!("{}\0{}", skill.path, patch.digest)), &files)
}

fn store(context: &Context, key: (&Pin, &str), files: &Files) -> ProjectResult<Stored> {
    let draft = Draft::new(&context.cache)?;
    let folders =
        files.keys().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    BTreeSet::from_iter(folders).into_iter().try_for_each(|folder| draft.add_folder(folder))?;
    let add = |(path, entry): (&String, &FileEntry)| {
        draft.add_file(path, entry.is_executable(), entry.bytes().unwrap_or_default())
    };
    let stored = files.iter().map(add).collect::<Result<_, _>>()?;
    Ok(draft.finish(&context.cache, key, stored, None)?)
}

fn cached(context: &Context, patch: &LockedPatch) -> PathBuf {
    context.cache.entry(Bucket::Archives, &["patch", &patch.digest.hex()]).join("patch")
}
