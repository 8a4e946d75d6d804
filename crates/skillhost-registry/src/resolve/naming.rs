//! People name a pack as they added it, or by a folder that they see.

use std::path::Path;

use skillhost_format::{
    Lock, LockedPack, PARTS_SUFFIX, is_skill_file, normalize_item_name, normalize_name,
};
use skillhost_system::Canonical;
use skillhost_system::real_path;

use super::scope::Scope;
use crate::redact::same_url;
use crate::source::{Source, split_marketplace};

/// The locked pack or skill that a source or a path stands for. A plain name is left to the caller.
pub(crate) fn name_here(scope: Scope, lock: &Lock, typed: &str) -> Option<String> {
    let host = scope.fetcher.context().variables.text("GH_HOST");
    let from = |location: &str, folder: Option<&str>, skill: Option<&str>| {
        let mut packs = lock.packs.values().filter(|pack| same_url(pack.pin.location(), location));
        packs.find_map(|pack| part_of(pack, folder, skill))
    };
    let by_source = match Source::parse_for(typed, host) {
        _ if let Some((name, _)) = split_marketplace(typed) => normalize_name(name),
        _ if typed.ends_with(PARTS_SUFFIX) && !typed.contains('/') => normalize_item_name(typed),
        Ok(Source::Name { name, version: Some(_) }) => Some(name),
        Ok(Source::Git { url, path, skill, .. }) => from(&url, path.as_deref(), skill.as_deref()),
        Ok(Source::Web(url)) => from(&url, None, None),
        _ => None,
    };
    by_source.or_else(|| by_path(scope, lock, typed))
}

/// The pack itself, or the one skill of it that is meant.
fn part_of(pack: &LockedPack, folder: Option<&str>, skill: Option<&str>) -> Option<String> {
    if skill.is_none() && (folder.is_none() || folder == pack.path.as_deref()) {
        return Some(pack.name.clone());
    }
    let mut skills = pack.skills.iter();
    let found = skills
        .find(|found| skill.or(folder) == Some(found.source_name()) || folder == Some(&found.path));
    found.map(|found| found.name.clone())
}

/// A local source, a skill's folder in one, or an installed skill's folder or link.
fn by_path(scope: Scope, lock: &Lock, typed: &str) -> Option<String> {
    if !typed.contains(['/', '\\', '.']) {
        return None;
    }
    let typed = Path::new(typed);
    let is_main_file = typed.file_name().and_then(|name| name.to_str()).is_some_and(is_skill_file);
    let typed = if is_main_file { typed.parent()? } else { typed };
    // The command line starts paths at the current folder, and the manifest at its own.
    let real = typed.canonical().or_else(|_| real_path(&scope.base().join(typed))).ok()?;
    for pack in lock.packs.values() {
        if let Ok(source) = real_path(&scope.base().join(pack.pin.location()))
            && let Some(inner) = real.strip_prefix(source).ok().and_then(Path::to_str)
            && let Some(name) = part_of(pack, Some(inner).filter(|inner| !inner.is_empty()), None)
        {
            return Some(name);
        }
    }
    let name = normalize_name(real.file_name()?.to_str()?)?;
    let places = scope.places?;
    let is_ours = [places.skills(), places.private()]
        .iter()
        .any(|folder| real_path(folder).is_ok_and(|folder| real.starts_with(folder)));
    is_ours.then_some(name)
}
