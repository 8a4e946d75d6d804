//! Locking a whole pack: a plugin's own skills, and all its other files as one more item.

use skillhost_format::{
    Dependency, LockedPack, LockedSkill, PARTS_SUFFIX, PackRequirement, Pin, PluginManifest,
    SkillFiles, VersionRange,
};
use skillhost_system::real_path;

use super::direct::pin_direct;
use super::required::declared;
use super::resolver::Resolver;
use super::selection::{is_covered, select, sorted_only, wants};
use crate::cache::Stored;
use crate::error::{ProjectError, ProjectResult, SourceError};
use crate::index::{Listing, MARKETPLACE_FILE};
use crate::redact::redact;
use crate::skills::{Discovered, Listed, Wanted};

/// Where a plugin is in its source, and what its marketplace declares for it.
#[derive(PartialEq)]
struct Plugin {
    folder: String,
    entry: Option<String>,
}

impl Plugin {
    /// As it is locked, or else at the folder that the dependency names.
    fn of(pack: &LockedPack) -> Self {
        let folder = pack.parts.as_ref().map(|parts| &parts.path).or(pack.path.as_ref());
        let folder = folder.map_or("", |it| it.trim_start_matches("./").trim_end_matches('/'));
        Self {
            folder: if folder == "." { String::new() } else { folder.into() },
            entry: pack.parts.as_ref().and_then(|parts| parts.entry.clone()),
        }
    }
}

/// Whether a marketplace lists the pack. It has no versions then, and is locked without the solver.
pub(crate) fn is_in_marketplace(
    resolver: &Resolver,
    name: &str,
    dependency: &Dependency,
) -> ProjectResult<bool> {
    if !dependency.whole || !dependency.is_from_registry() {
        return Ok(false);
    }
    let url = resolver.registries().url_of(dependency.registry.as_deref())?;
    match resolver.locked_in(name, &url) {
        Some(locked) => Ok(locked.is_from_marketplace()),
        None => Ok(resolver.registries().open(&url)?.is_marketplace()?),
    }
}

/// Locks a whole pack of a marketplace, a repository, an archive or a folder.
pub(crate) fn lock_whole(
    resolver: &Resolver,
    name: &str,
    dependency: &Dependency,
) -> ProjectResult<LockedPack> {
    let reselected = |old: &LockedPack| {
        let mut pack = old.clone();
        select(&mut pack, dependency, old.skills.clone());
        pack
    };
    let old = resolver.old.packs.get(name);
    let reusable = old.filter(|old| old.parts.is_some() && is_covered(dependency, old));
    let (mut pack, plugin) = match (resolver.kept(name, dependency), reusable) {
        (Some(_), Some(old)) => return Ok(reselected(old)),
        (Some(kept), None) => (kept.clone(), Plugin::of(kept)),
        (None, _) if dependency.is_from_registry() => pin_listed(resolver, name, dependency)?,
        (None, _) => {
            let pack = pin_direct(resolver, name, dependency)?;
            let plugin = Plugin::of(&pack);
            (pack, plugin)
        }
    };
    check_readable(resolver, &pack, &plugin)?;
    let manifest = take_parts(resolver, &mut pack, &plugin)?;
    pack.only = sorted_only(dependency);
    let listed = skills_of(resolver, &pack, &plugin, &manifest)?;
    resolver.check_names(name, dependency, &listed.iter().map(|it| it.name.as_str()).collect())?;
    let listed: Vec<_> = listed.into_iter().filter(|skill| wants(&pack, &skill.name)).collect();
    let wanted: Vec<_> = listed.iter().map(|skill| Wanted::new(&skill.path, None)).collect();
    let stored = resolver.scope.fetcher.fetch(&pack.pin, &wanted)?;
    let skills = listed.into_iter().zip(stored);
    let skills =
        skills.map(|(skill, stored)| LockedSkill::new(skill.name, skill.path, stored.digest));
    select(&mut pack, dependency, skills.collect());

    // Requirements that are only ranges were written for a registry, and we cannot tell which.
    if pack.registry.is_none()
        && let required = declared(resolver.scope, &pack)?
        && !required.values().all(PackRequirement::is_plain)
    {
        pack.require(required);
    }

    // A marketplace's commit moves with each of its plugins, which is no news for the others.
    let unchanged = reusable.map(reselected).filter(|old| is_same_plugin(resolver, old, &pack));
    Ok(unchanged.unwrap_or(pack))
}

/// Completes a pack that an index lists, whose line knows only of its skills.
pub(super) fn add_parts(resolver: &Resolver, pack: &mut LockedPack) -> ProjectResult<()> {
    if pack.parts.is_none() {
        resolver.rules().check_listed(pack)?;
        take_parts(resolver, pack, &Plugin::of(pack))?;
    }
    Ok(())
}

/// Pins what the marketplace lists under this name now.
fn pin_listed(
    resolver: &Resolver,
    name: &str,
    dependency: &Dependency,
) -> ProjectResult<(LockedPack, Plugin)> {
    let url = resolver.registries().url_of(dependency.registry.as_deref())?;
    let registry = resolver.registries().open(&url)?;
    let marketplace = registry.marketplace()?;
    let Some(listing) = marketplace.as_ref().and_then(|all| all.listing(name)) else {
        let names = marketplace.iter().flat_map(|all| &all.listings).map(|it| &it.name);
        let place = format!("the marketplace `{}`", redact(&url));
        return Err(ProjectError::unknown(place, "plugin", name, names));
    };
    let Listing { place, entry, refusal, .. } = listing.clone();
    if let Some(refusal) = refusal {
        let hint = "if it has a repository or an archive, add that with `--whole`";
        return Err(ProjectError::request(format!("`{name}` {refusal}"), hint));
    } else if dependency.version.as_ref().is_some_and(|range| *range != VersionRange::any()) {
        let problem = format!("`{name}` is from a marketplace, which lists no versions");
        return Err(ProjectError::request(
            problem,
            "leave the version out; the lock pins a commit",
        ));
    }
    let mut source = Dependency::default();
    match listing.url.clone() {
        None => {
            (source.git, source.rev) =
                (Some(registry.url().into()), registry.commit().map(Into::into))
        }
        Some(url) if place.is_archive => source.url = Some(url),
        Some(url) => (source.git, source.rev) = (Some(url), place.reference.clone()),
    }
    let pin = match (pin_direct(resolver, name, &source), resolver.locked_in(name, &url)) {
        (Err(ProjectError::TooNew { .. }), Some(old)) => return Ok((old.clone(), Plugin::of(old))),
        (pinned, _) => pinned?.pin,
    };
    if let (Pin::Url { url, sha256 }, Some(expected)) = (&pin, place.reference)
        && !sha256.eq_ignore_ascii_case(&expected)
    {
        return Err(SourceError::WrongDigest {
            what: url.clone(),
            expected,
            found: sha256.clone(),
        }
        .into());
    }
    let mut pack = LockedPack::new(name, pin);
    pack.registry = Some(redact(&url));
    Ok((pack, Plugin { folder: place.folder, entry }))
}

fn check_readable(resolver: &Resolver, pack: &LockedPack, plugin: &Plugin) -> ProjectResult<()> {
    resolver.rules().check_source(pack.pin.location())?;
    if !matches!(pack.pin, Pin::Git { .. }) {
        resolver.check_local(&pack.name, pack.pin.location())?;
    }
    if let (Pin::Dir { dir }, Some(places)) = (&pack.pin, resolver.scope.places)
        && let folder = real_path(&places.base().join(dir).join(&plugin.folder))?
        && let ours = real_path(&places.private())?
        && (ours.starts_with(&folder) || folder.starts_with(ours))
    {
        let problem = format!("{dir} overlaps the folder that it would be installed in");
        return Err(ProjectError::request(problem, "keep the plugin in a folder of its own"));
    }
    Ok(())
}

/// Fetches the plugin's parts to learn their digest, and returns what they declare.
fn take_parts(
    resolver: &Resolver,
    pack: &mut LockedPack,
    Plugin { folder, entry }: &Plugin,
) -> ProjectResult<PluginManifest> {
    let path = if folder.is_empty() { "." } else { folder };
    let wanted = Wanted::parts(path, entry.clone(), None);
    let stored = resolver.scope.fetcher.fetch(&pack.pin, &[wanted])?;
    let (mut manifests, mut is_marketplace) = (SkillFiles::default(), false);
    for Stored { folder, files, digest } in stored {
        for file in files.iter().filter(|file| PluginManifest::FILES.contains(&&*file.path)) {
            _ = manifests.insert(&file.path, fs_err::read(folder.join(&file.path))?, false);
        }
        is_marketplace = files.iter().any(|file| file.path == MARKETPLACE_FILE);
        let mut parts = LockedSkill::new(format!("{}{PARTS_SUFFIX}", pack.name), path, digest);
        parts.entry.clone_from(entry);
        pack.parts = Some(parts);
    }
    let manifest = PluginManifest::of(&manifests)?;
    if is_marketplace && !manifest.exists() && pack.registry.is_none() {
        let location = redact(pack.pin.location());
        return Err(ProjectError::request(
            format!("{location} is a marketplace of plugins, and not itself one"),
            format!(
                "run `skillhost registry add NAME {location}`, and then `skillhost add PLUGIN@NAME`"
            ),
        ));
    }
    Ok(manifest)
}

/// The skills that the plugin declares. Of a source that is no plugin, those that `add` would take.
fn skills_of(
    resolver: &Resolver,
    pack: &LockedPack,
    plugin: &Plugin,
    manifest: &PluginManifest,
) -> ProjectResult<Vec<Listed>> {
    let fetcher = resolver.scope.fetcher;
    let Discovered { skills, shadowed, unreadable, .. } =
        fetcher.discover_any(&pack.pin, Some(&plugin.folder), &pack.name, false)?;
    let is_plugin = manifest.exists() || pack.registry.is_some();
    // A skill outside the plugin's folder was reached by a link in it.
    let is_declared = |path: &str| {
        let inner = path.strip_prefix(&plugin.folder).map(|it| it.trim_start_matches('/'));
        let is_inside =
            plugin.folder.is_empty() || path.starts_with(&format!("{}/", plugin.folder));
        path == plugin.folder || !is_inside || inner.is_some_and(|it| manifest.has_skill(it))
    };
    for (path, error) in unreadable {
        if !is_plugin || is_declared(path.rsplit_once('/').map_or("", |(folder, _)| folder)) {
            resolver.warn("skipped-skill", format!("skipped a skill: {error}"));
        }
    }
    let is_at_top = |skill: &Listed| matches!(skill.path.as_str(), "." | "./");
    let is_taken = |skill: &Listed| {
        if is_plugin { is_at_top(skill) || is_declared(&skill.path) } else { !skill.internal }
    };
    let mut listed: Vec<_> = skills.into_iter().chain(shadowed).filter(is_taken).collect();
    listed.sort_by(|a, b| a.name.cmp(&b.name));
    listed.dedup_by(|a, b| a.name == b.name);
    Ok(listed)
}

/// Whether two states of a marketplace's plugin have the same files, executable bits included.
fn is_same_plugin(resolver: &Resolver, old: &LockedPack, new: &LockedPack) -> bool {
    let items = |pack: &LockedPack| -> Vec<_> {
        pack.items().map(|it| (it.name.clone(), it.path.clone(), it.digest)).collect()
    };
    let files = |pack: &LockedPack| {
        let stored = resolver.scope.fetcher.fetch_locked(&pack.pin, &Vec::from_iter(pack.items()));
        stored.ok().map(|all| all.into_iter().map(|stored| stored.files).collect::<Vec<_>>())
    };
    old.is_from_marketplace()
        && (&old.registry, old.pin.location()) == (&new.registry, new.pin.location())
        && old.pin.location() == old.registry.as_deref().unwrap_or_default()
        && items(old) == items(new)
        && files(old).is_some_and(|old| Some(old) == files(new))
}
