//! `[patches]` in a new lock. A patch follows its skill to a new version or a new name.

use std::path::PathBuf;

use skillhost_format::{Diagnostic, Digest, Lock, LockedPack, LockedPatch, LockedSkill};
use skillhost_system::real_path;

use super::fetch::unpatched_files;
use super::given::Present;
use super::merge::merge;
use super::survey::Locked;
use crate::content::Files;
use crate::disk::{FileItem, Transaction};
use crate::error::{ProjectError, ProjectResult};
use crate::patch::{apply, keep, made_on, preamble, read_patch, text_of, write};
use crate::resolve::{Rules, Scope};
use crate::skills::Wanted;

/// Gives each skill of `lock` the patch that the manifest names for it, and no other skill any.
pub(crate) fn lock_patches(
    scope: Scope,
    old: &Lock,
    lock: &mut Lock,
    diagnostics: &mut Vec<Diagnostic>,
) -> ProjectResult<()> {
    let mut patches = Vec::new();
    for (name, file) in &scope.manifest.patches {
        let before = patched_by(old, file).or(named(old, name));
        let now = named(lock, name).or_else(|| renamed(lock, before?));
        let (code, message) = match (before, now) {
            (_, Some(now)) => match follow(scope, file, before, now)? {
                Some(patch) => {
                    patches.push((now.1.name.clone(), patch));
                    continue;
                }
                None => (
                    "patch-upstreamed",
                    format!(
                        "upstream's `{name}` now has all that {file} changed, so the patch is dropped"
                    ),
                ),
            },
            (Some((pack, _)), None) if has_moved(pack, lock) => {
                let conflicts = "upstream no longer has the skill".into();
                return Err(ProjectError::PatchConflict { name: name.clone(), conflicts });
            }
            (Some(_), None) => continue,
            (None, None) => {
                ("unused-patch", format!("[patches] names `{name}`, which no pack installs"))
            }
        };
        diagnostics.push(Diagnostic::warning(code, message));
    }
    for skill in lock.packs.values_mut().flat_map(LockedPack::items_mut) {
        skill.patch =
            patches.iter().find(|(name, _)| *name == skill.name).map(|(_, it)| it.clone());
    }
    Ok(())
}

/// The first skill whose patch is not the one that the manifest and its file say.
pub(crate) fn stale_patch(scope: Scope, lock: &Lock) -> Option<String> {
    let is_stale =
        |skill: &LockedSkill| match (scope.manifest.patches.get(&skill.name), &skill.patch) {
            (Some(file), Some(patch)) => *file != patch.file || !is_written(scope, patch),
            (file, patch) => file.is_some() || patch.is_some(),
        };
    let (_, skill) = lock.items().find(|(_, skill)| is_stale(skill))?;
    Some(format!("`{}` is not locked with the patch that it has now", skill.name))
}

/// Plans that the patches' files are as `lock` says. Returns the entries of `[patches]` that must
/// change with them: a skill's name, and its file if it still has one.
pub(crate) fn plan_patch_files(
    present: Present,
    lock: &Lock,
    transaction: &mut Transaction,
) -> ProjectResult<Vec<(String, Option<String>)>> {
    let (scope, mut entries) = (present.scope, Vec::new());
    for (name, file) in &scope.manifest.patches {
        let Some((_, skill)) = patched_by(lock, file) else {
            if patched_by(present.lock, file).is_some() {
                entries.push((name.clone(), None));
                back_up_patch(present, file, transaction)?;
            }
            continue;
        };
        if skill.name != *name {
            entries.extend([(name.clone(), None), (skill.name.clone(), Some(file.clone()))]);
        }
        if let Some(patch) = skill.patch.as_ref().filter(|patch| !is_written(scope, patch)) {
            let text = text_of(scope.fetcher.context(), &skill.name, patch)?;
            let path = present.layout.confine(&scope.base().join(file))?;
            transaction.files.push(FileItem::own(path, Some(text.into_bytes())));
        }
    }
    Ok(entries)
}

/// Plans that a patch's file goes to a backup, since it may not have been committed.
pub(crate) fn back_up_patch(
    present: Present,
    file: &str,
    transaction: &mut Transaction,
) -> ProjectResult<()> {
    let path = present.layout.entry(&present.scope.base().join(file))?;
    if path.is_file() || path.is_symlink() {
        transaction.evictions.push((file.rsplit('/').next().unwrap_or(file).into(), path));
    }
    Ok(())
}

/// Whether the patch's file holds the text that is locked.
pub(crate) fn is_written(scope: Scope, patch: &LockedPatch) -> bool {
    read(scope, &patch.file).is_ok_and(|text| Digest::of_bytes(text.as_bytes()) == patch.digest)
}

/// The skill that is locked with the patch in this file.
fn patched_by<'a>(lock: &'a Lock, file: &str) -> Option<Locked<'a>> {
    lock.items().find(|(_, skill)| skill.patch.as_ref().is_some_and(|patch| patch.file == file))
}

fn named<'a>(lock: &'a Lock, name: &str) -> Option<Locked<'a>> {
    lock.items().find(|(_, skill)| skill.name == name)
}

fn renamed<'a>(lock: &'a Lock, (pack, skill): Locked) -> Option<Locked<'a>> {
    lock.items().find(|new| new.0.name == pack.name && new.1.source_name() == skill.source_name())
}

fn has_moved(pack: &LockedPack, lock: &Lock) -> bool {
    lock.packs.get(&pack.name).is_some_and(|new| new.pin != pack.pin && new.only == pack.only)
}

/// The patch for the skill as it is locked `now`. `None` if there is nothing left to change.
fn follow(
    scope: Scope,
    file: &str,
    before: Option<Locked>,
    now: Locked,
) -> ProjectResult<Option<LockedPatch>> {
    let (context, name) = (scope.fetcher.context(), &now.1.name);
    let bad = |problem| ProjectError::bad_patch(name, file, problem);
    let text = read(scope, file).map_err(bad)?;
    // If the old version is out of reach, or the patch is not for it, it may still fit the new one.
    let applied = |base: Files| Some((apply(&text, base.clone(), &context.limits).ok()?, base));
    let Some((ours, base)) = other_base(scope, &text, before, now).and_then(applied) else {
        return keep(context, file, &text).map(Some);
    };
    let theirs = unpatched_files(scope.fetcher, &now.0.pin, now.1)?;
    let merged = merge(&base, &ours, &theirs, &context.limits)
        .map_err(|conflicts| ProjectError::PatchConflict { name: name.clone(), conflicts })?;
    let changes = write(&theirs, &merged, &text).map_err(bad)?;
    (!changes.is_empty())
        .then(|| keep(context, file, &(preamble(&text, &now.0.pin) + &changes)))
        .transpose()
}

/// The files that a patch was made on, if they are known and are not those of the skill `now`.
fn other_base(
    scope: Scope,
    text: &str,
    before: Option<Locked>,
    (pack, skill): Locked,
) -> Option<Files> {
    let digest = Digest::of_bytes(text.as_bytes());
    let was_locked =
        before.and_then(|(_, old)| old.patch.as_ref()).is_some_and(|it| it.digest == digest);
    let (pin, old) = match made_on(text, &pack.pin).filter(|_| !was_locked) {
        Some(pin) => {
            Rules(scope).check_listed(pack).ok()?;
            let mut old = skill.clone();
            old.digest =
                scope.fetcher.fetch(&pin, &[Wanted::new(&skill.path, None)]).ok()?.pop()?.digest;
            (pin, old)
        }
        None => before.map(|(pack, old)| (pack.pin.clone(), old.clone()))?,
    };
    let differs = (old.digest, &old.name) != (skill.digest, &skill.name);
    differs.then(|| unpatched_files(scope.fetcher, &pin, &old).ok())?
}

fn read(scope: Scope, file: &str) -> Result<String, String> {
    let real = |path: PathBuf| real_path(&path).map_err(|error| error.to_string());
    let path = real(scope.base().join(file))?;
    // A cloned workspace could link it to a file of the user's, and an error would quote that.
    if scope.workspace().is_some() && !path.starts_with(real(scope.base().into())?) {
        return Err("a link leads it outside the workspace".into());
    }
    read_patch(&path)
}
