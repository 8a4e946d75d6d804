//! Packs that the manifest takes straight from a repository, an archive, a site or a folder.

use std::collections::HashSet;
use std::path::Path;

use skillhost_format::{
    Dependency, Header, Limits, LockedPack, LockedSkill, Naming, PackRequirement, Pin,
    is_skill_file,
};
use skillhost_system::real_path;

use super::agreement::{pin_fits, reference_label, reference_of};
use super::required::{declared, requirements_of};
use super::resolver::Resolver;
use super::scope::Scope;
use super::selection::{is_covered, select, sorted_only, wants};
use crate::cache::Stored;
use crate::error::{ProjectError, ProjectResult, SourceError};
use crate::skills::{Listed, Wanted};
use crate::source::{Reference, Resolved, commit_date, pin_git, tagged_versions};

pub(super) fn lock_direct(
    resolver: &Resolver,
    name: &str,
    dependency: &Dependency,
) -> ProjectResult<LockedPack> {
    let kept = resolver.kept(name, dependency);
    let mut pack = match kept {
        Some(pack) => pack.clone(),
        None => pin_direct(resolver, name, dependency)?,
    };
    // Only a commit fixes the content: a site's files can change under the same index.
    let is_unchanged = |old: &&LockedPack| {
        old.pin == pack.pin
            && old.path == pack.path
            && (kept.is_some() || matches!(old.pin, Pin::Git { .. }))
    };
    let old = resolver.old.packs.get(name).filter(is_unchanged);
    let offered = match old {
        Some(old) if is_covered(dependency, old) => old.skills.clone(),
        old => fetch_skills(resolver, &mut pack, dependency, old)?,
    };
    let mut required = match old {
        Some(old) => requirements_of(old),
        None => declared(resolver.scope, &pack)?,
    };
    // A pack of skills that has only ranges was written for a registry, and we cannot tell which.
    if old.is_none() && !offered.is_empty() && required.values().all(PackRequirement::is_plain) {
        required.clear();
    }
    pack.require(required);
    select(&mut pack, dependency, offered);
    Ok(pack)
}

/// Pins the newest state of the source that the dependency and the policy allow.
pub(crate) fn pin_direct(
    resolver: &Resolver,
    name: &str,
    dependency: &Dependency,
) -> ProjectResult<LockedPack> {
    let fetcher = resolver.scope.fetcher;
    let location = dependency.git.as_ref().or(dependency.url.as_ref()).or(dependency.dir.as_ref());
    let location = location.map_or("", String::as_str);
    resolver.rules().check_source(location)?;
    let resolved = if dependency.git.is_some() {
        match aged_commit(resolver, name, location, &reference_of(dependency)) {
            Err(error @ ProjectError::TooNew { .. }) => {
                let old = resolver
                    .old
                    .packs
                    .get(name)
                    .filter(|old| pin_fits(resolver.scope, dependency, old));
                resolver.warn("too-new", format!("`{name}` stays as it is: {error}"));
                return old.cloned().ok_or(error);
            }
            resolved => resolved?,
        }
    } else {
        resolver.check_local(name, location)?;
        match dependency.dir {
            Some(_) => fetcher.resolve_local(Path::new(location))?,
            None => fetcher.resolve_web(location)?,
        }
    };
    let mut pack = LockedPack::new(name, resolved.pin);
    pack.version = resolved.version;
    pack.reference = reference_label(dependency);
    pack.path.clone_from(&dependency.path);
    Ok(pack)
}

fn aged_commit(
    resolver: &Resolver,
    name: &str,
    url: &str,
    reference: &Reference,
) -> ProjectResult<Resolved> {
    let fetcher = resolver.scope.fetcher;
    let newest = pin_git(&fetcher.git, url, reference, name)?;
    let is_fit = |resolved: &Resolved| -> ProjectResult<bool> {
        let is_locked = resolver.old.packs.get(name).is_some_and(|old| old.pin == resolved.pin);
        Ok(is_locked
            || resolver.rules().is_old_enough(|| commit_date(&fetcher.git, &resolved.pin))?)
    };
    if is_fit(&newest)? {
        return Ok(newest);
    }
    if let Reference::Version(range) = reference {
        for tagged in tagged_versions(&fetcher.git, url, name)?.into_iter().rev() {
            if tagged.version.as_ref().is_some_and(|version| range.matches(version))
                && is_fit(&tagged)?
            {
                resolver.warn(
                    "too-new",
                    format!("passed over: {}", resolver.rules().too_new(newest.pin.to_string())),
                );
                return Ok(tagged);
            }
        }
    }
    Err(resolver.rules().too_new(newest.pin.to_string()))
}

/// The skills that a pinned source offers. A folder never offers what is installed from it.
pub(crate) fn list_direct(
    resolver: &Resolver,
    pack: &LockedPack,
    fetch_all: bool,
) -> ProjectResult<Vec<Listed>> {
    let Scope { fetcher, places, .. } = resolver.scope;
    if !matches!(pack.pin, Pin::Git { .. }) {
        resolver.check_local(&pack.name, pack.pin.location())?;
    }
    let mut discovered =
        match fetcher.discover(&pack.pin, pack.path.as_deref(), &pack.name, fetch_all) {
            // A pack may be nothing but a list of others.
            Err(SourceError::NotFound { .. })
                if declared(resolver.scope, pack).is_ok_and(|it| !it.is_empty()) =>
            {
                return Ok(Vec::new());
            }
            discovered => discovered?,
        };
    for (name, path) in resolver.paths_in_use(pack) {
        discovered.prefer(name, path);
    }
    let mut listed = discovered.warn(fetcher.context(), pack.only.as_deref());
    if let (Pin::Dir { dir }, Some(places)) = (&pack.pin, places) {
        let ours = [real_path(&places.skills())?, real_path(&places.private())?];
        let is_ours =
            |path: &Path| ours.iter().any(|ours| path.starts_with(ours) || ours.starts_with(path));
        listed.retain(|skill| {
            real_path(&places.base().join(dir).join(&skill.path)).is_ok_and(|path| !is_ours(&path))
        });
        if listed.is_empty() {
            let problem =
                format!("the skills in {dir} overlap the folder that they would be installed in");
            return Err(ProjectError::request(
                problem,
                "skills in .agents/skills are found without being added",
            ));
        }
    }
    Ok(listed)
}

/// Fetches the wanted skills to learn their digests. Those of `old`, at the same pin, stay.
fn fetch_skills(
    resolver: &Resolver,
    pack: &mut LockedPack,
    dependency: &Dependency,
    old: Option<&LockedPack>,
) -> ProjectResult<Vec<LockedSkill>> {
    pack.only = sorted_only(dependency);
    let mut listed = list_direct(resolver, pack, pack.only.is_none())?;
    resolver.check_names(
        &pack.name,
        dependency,
        &listed.iter().map(|skill| skill.name.as_str()).collect(),
    )?;

    let mut skills = old.map(|old| old.skills.clone()).unwrap_or_default();
    let known: HashSet<_> = skills.iter().map(LockedSkill::source_name).collect();
    // What is locked stays, though it would not be taken unasked today.
    let in_use: HashSet<_> = resolver.paths_in_use(pack).map(|(name, _)| name).collect();
    let is_asked_for = |name: &str| pack.only.is_some() || in_use.contains(name);
    listed.retain(|skill| {
        wants(pack, &skill.name)
            && (is_asked_for(&skill.name) || !skill.internal)
            && !known.contains(skill.name.as_str())
    });
    let wanted: Vec<_> = listed.iter().map(|skill| Wanted::new(&skill.path, None)).collect();
    let stored = resolver.scope.fetcher.fetch(&pack.pin, &wanted)?;
    for (skill, stored) in listed.into_iter().zip(stored) {
        // A site's index does not say which skills are internal; only their files do.
        let is_site = matches!(pack.pin, Pin::Url { .. });
        if !is_site
            || is_asked_for(&skill.name)
            || !is_internal(&stored, &resolver.scope.fetcher.context().limits)
        {
            skills.push(LockedSkill::new(skill.name, skill.path, stored.digest));
        }
    }
    Ok(skills)
}

fn is_internal(stored: &Stored, limits: &Limits) -> bool {
    let file = stored.files.iter().find(|file| is_skill_file(&file.path));
    let bytes = file.and_then(|file| std::fs::read(stored.folder.join(&file.path)).ok());
    let header = bytes.and_then(|bytes| Header::parse(&bytes, Naming::Given("skill"), limits).ok());
    header.is_some_and(|(header, _)| header.internal)
}
