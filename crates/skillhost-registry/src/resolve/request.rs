//! From what the user typed to an entry of `[dependencies]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillhost_format::{
    Agent, Dependency, Lock, LockedPack, Manifest, VersionRange, nearest, normalize_name,
};
use skillhost_system::real_path;
use skillhost_system::with_slashes;

use super::registries::{OFFICIAL, Registries};
use super::scope::Scope;
use crate::address::is_path;
use crate::error::{ProjectError, ProjectResult};
use crate::index::COMMUNITY;
use crate::redact::{redact, same_url};
use crate::source::{Reference, Source, split_marketplace};

/// What to add, as `skillhost add` takes it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AddRequest {
    /// A name, `NAME@MARKETPLACE`, `owner/repo`, a URL or a path; see [`Source`].
    pub source: String,
    /// The skills to take. None, or `*`, means all.
    pub skills: Vec<String>,
    /// A range over a registry's versions, or over a repository's tags.
    pub version: Option<VersionRange>,
    /// A git tag.
    pub tag: Option<String>,
    /// A git branch.
    pub branch: Option<String>,
    /// A commit.
    pub rev: Option<String>,
    /// The folder of the source to look for skills in.
    pub path: Option<String>,
    /// The name or URL of the one registry to ask.
    pub registry: Option<String>,
    /// What to call the pack, if it is not from a registry.
    pub name: Option<String>,
    /// Upstream's names for skills, and the names to install them under.
    pub rename: BTreeMap<String, String>,
    /// Agents to add to `install.agents`.
    pub agents: Vec<Agent>,
    /// Whether to keep the pack out of agents' lists, and offer its skills only when a request fits.
    pub on_demand: bool,
    /// Whether to take a plugin's commands, subagents, hooks and servers too. A marketplace's always is.
    pub whole: bool,
    /// Whether local edits, and skills of the user's that are in the way, go to a backup.
    pub force: bool,
    /// Where a relative path starts, if not at the manifest's folder.
    pub relative_to: Option<PathBuf>,
}

impl AddRequest {
    /// All of a source, at its newest.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }
}

/// A request in the manifest's terms. `only` and `rename` are still the manifest's own.
pub(crate) struct Target {
    pub(crate) pack: String,
    pub(crate) dependency: Dependency,
    /// The skills that were named, by the source or beside it.
    pub(crate) skills: Vec<String>,
    /// A registry of the user's that the manifest must name too, and its URL.
    pub(crate) registry: Option<(String, String)>,
    /// Whether a version or a ref was given.
    pub(crate) has_reference: bool,
    /// Whether that was `@latest`, which moves a pack that is locked already.
    pub(crate) is_latest: bool,
    /// The folder or archive that the user typed. One that only the manifest names is not that.
    pub(crate) typed: Option<String>,
}

pub(crate) fn target_of(scope: Scope, request: &AddRequest, lock: &Lock) -> ProjectResult<Target> {
    if let Some((name, marketplace)) = split_marketplace(&request.source) {
        let registry = Some(marketplace_of(scope, marketplace, request)?);
        return target_of(
            scope,
            &AddRequest { source: name.into(), registry, ..request.clone() },
            lock,
        );
    }
    let manifest = scope.manifest;
    let from = request.relative_to.as_deref().unwrap_or(scope.base());
    let source = scope.fetcher.clone().relative_to(from).source(&request.source)?;
    let skills = request.skills.iter().filter(|name| *name != "*");
    let mut skills = skills.map(|name| usable_name(name)).collect::<ProjectResult<Vec<_>>>()?;
    let mut wanted = Dependency::default();
    wanted.whole = request.whole;
    let (mut typed, mut registry) = (Reference::Default, None);
    match source.clone() {
        Source::Name { version, .. } => typed = version.map(Reference::Version).unwrap_or_default(),
        Source::Git { url, reference, path, skill } => {
            (wanted.git, wanted.path, typed) = (Some(url), path, reference);
            skills.extend(skill);
        }
        Source::Web(url) => wanted.url = Some(url),
        Source::Local(path) if fs_err::metadata(from.join(&path))?.is_dir() => {
            wanted.dir = Some(spell(scope, from, &path)?)
        }
        Source::Local(path) => wanted.url = Some(spell(scope, from, &path)?),
    }
    if let Some(path) = &request.path {
        let path = path.trim_start_matches("./").trim_matches('/');
        wanted.path = Some(path.to_owned()).filter(|path| !matches!(path.as_str(), "" | "."));
    }
    let location = wanted.dir.clone().or(wanted.url.clone());
    let pack = match &source {
        Source::Name { name, .. }
            if request.registry.is_none() && manifest.dependencies.contains_key(name) =>
        {
            wanted = manifest.dependencies[name].clone();
            name.clone()
        }
        Source::Name { name, .. } => {
            let written = request.registry.as_deref().map(|text| {
                if is_path(text) {
                    spell(scope, from, Path::new(text))
                } else {
                    Ok(scope.fetcher.net().credentials().extract(text))
                }
            });
            let hit = Registries(scope).find(name, written.transpose()?.as_deref())?;
            skills.extend(hit.is_skill.then(|| name.clone()));
            (wanted.registry, registry) = record(manifest, hit.registry);
            join_existing(scope, &hit.pack, &mut wanted)?;
            wanted.whole |= hit.is_whole;
            hit.pack
        }
        Source::Git { url, path, reference, .. }
            if request.name.is_none()
                && !manifest.dependencies.values().any(|other| same_source(other, &wanted))
                && let Some(pack) = listed_from(url, manifest, lock) =>
        {
            let is_plain = path.is_none()
                && *reference == Reference::Default
                && request.path.is_none()
                && request.tag.is_none()
                && request.branch.is_none()
                && request.rev.is_none();
            if !is_plain {
                let hint = format!(
                    "`skillhost add {pack}@VERSION` changes its version; to follow the repository itself, run `skillhost remove {pack}` first"
                );
                return Err(ProjectError::request(
                    format!(
                        "that repository is here already, as the pack `{pack}` from a registry"
                    ),
                    hint,
                ));
            }
            wanted = manifest.dependencies[&pack].clone();
            pack
        }
        _ => {
            let pack = request
                .name
                .as_deref()
                .map_or_else(|| Ok(free_name(&source, &wanted, manifest, lock)), usable_name)?;
            join_existing(scope, &pack, &mut wanted)?;
            pack
        }
    };
    // The URL of a skill's page has a branch in it, though the user meant only the skill. So it
    // does not move a pack that is here already.
    if matches!(source, Source::Git { skill: Some(_), .. })
        && !request.source.contains('#')
        && manifest.dependencies.contains_key(&pack)
    {
        typed = Reference::Default;
    }
    wanted.whole |= request.whole;
    let is_latest =
        matches!(source, Source::Name { .. }) && request.source.trim().ends_with("@latest");
    if is_latest {
        wanted.version = None;
    }
    let has_reference = refer(&mut wanted, typed, request)? || is_latest;
    // As the manifest spells it, if it has the same source already.
    let typed = location.and(wanted.dir.clone().or(wanted.url.clone()));
    Ok(Target { pack, dependency: wanted, skills, registry, has_reference, is_latest, typed })
}

/// The name here of the registry that `NAME@MARKETPLACE` means.
fn marketplace_of(scope: Scope, typed: &str, request: &AddRequest) -> ProjectResult<String> {
    if request.registry.is_some() {
        let problem = format!("`{}` cannot take `--registry`", request.source);
        return Err(ProjectError::request(problem, "name the registry once"));
    }
    Registries(scope).called(typed).ok_or_else(|| {
        let known = Registries(scope).named().into_iter().map(|(name, _)| name);
        let hint = match nearest(typed, known.chain([OFFICIAL.0.into()])).first() {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("name a marketplace with `skillhost registry add {typed} OWNER/REPO`"),
        };
        ProjectError::request(
            format!("`{typed}` is not a version or a range, nor a marketplace that is known here"),
            hint,
        )
    })
}

/// The pack that the manifest takes from a registry, and the registry from this repository. One
/// repository may hold several packs, so the names must match too, or else be the built-in registry's.
fn listed_from(url: &str, manifest: &Manifest, lock: &Lock) -> Option<String> {
    let name = Source::Web(url.into()).name();
    let is_it = |pack: &&LockedPack| {
        pack.registry.as_ref().is_some_and(|registry| registry == COMMUNITY || pack.name == name)
            && manifest.dependencies.contains_key(&pack.name)
            && same_url(&pack.pin.location().to_lowercase(), &url.to_lowercase())
    };
    lock.packs.values().find(is_it).map(|pack| pack.name.clone())
}

/// Starts from the manifest's entry for the pack, if it has one, which must be of the same source.
fn join_existing(scope: Scope, pack: &str, wanted: &mut Dependency) -> ProjectResult<()> {
    let Some(existing) = scope.manifest.dependencies.get(pack) else { return Ok(()) };
    let registries = Registries(scope);
    let url = |dependency: &Dependency| registries.url_of(dependency.registry.as_deref());
    if !same_source(existing, wanted) || !registries.are_same(&url(existing)?, &url(wanted)?) {
        let problem =
            format!("skillhost.toml already takes a pack named `{pack}` from another source");
        return Err(ProjectError::request(problem, format!("run `skillhost remove {pack}` first")));
    }
    wanted.clone_from(existing);
    Ok(())
}

/// A local path as the manifest has it: from its own folder, unless it is the user's own config,
/// or the path was absolute and leads out of the workspace.
fn spell(scope: Scope, from: &Path, typed: &Path) -> ProjectResult<String> {
    let (base, path) = (real_path(scope.base())?, real_path(&from.join(typed))?);
    let is_relative =
        scope.workspace().is_some() && (typed.is_relative() || path.starts_with(&base));
    let Some(relative) = pathdiff::diff_paths(&path, base).filter(|_| is_relative) else {
        return Ok(with_slashes(&path));
    };
    let relative = with_slashes(&relative);
    Ok(if is_path(&relative) { relative } else { format!("./{relative}") })
}

/// The dependency's `registry`, and an entry for `[registries]` if the manifest lacks it.
fn record(
    manifest: &Manifest,
    (name, url): (String, String),
) -> (Option<String>, Option<(String, String)>) {
    match manifest.registries.iter().find(|(_, known)| same_url(known, &url)) {
        _ if url == COMMUNITY => (None, None),
        Some((known, _)) => (Some(known.clone()), None),
        None if name == url => (Some(redact(&url)), None),
        None => (Some(name.clone()), Some((name, redact(&url)))),
    }
}

fn same_source(a: &Dependency, b: &Dependency) -> bool {
    let same = |a: &Option<String>, b: &Option<String>| match (a, b) {
        (Some(a), Some(b)) => same_url(a.trim_start_matches("./"), b.trim_start_matches("./")),
        _ => a == b,
    };
    same(&a.git, &b.git) && same(&a.url, &b.url) && same(&a.dir, &b.dir) && a.path == b.path
}

/// The name that the source has here already, or else one that no pack has. Many repositories are
/// called `skills`, so the second choice takes in the folder or the owner.
fn free_name(source: &Source, wanted: &Dependency, manifest: &Manifest, lock: &Lock) -> String {
    if let Some((name, _)) =
        manifest.dependencies.iter().find(|(_, other)| same_source(other, wanted))
    {
        return name.clone();
    }
    // A pack may have required the repository.
    let is_required = |pack: &&LockedPack| {
        !manifest.dependencies.contains_key(&pack.name)
            && (pack.registry.is_none() && pack.path == wanted.path)
            && wanted.git.as_ref().is_some_and(|url| same_url(url, pack.pin.location()))
    };
    if let Some(pack) = lock.packs.values().find(is_required) {
        return pack.name.clone();
    }
    // A plugin in a folder of a larger repository goes by that folder's name.
    let folder = wanted.path.as_ref().filter(|_| wanted.whole).and_then(|it| it.rsplit('/').next());
    let plain = folder.map_or_else(|| source.name(), str::to_owned);
    let location = wanted.git.as_ref().or(wanted.url.as_ref()).or(wanted.dir.as_ref());
    let owner = location.and_then(|location| location.rsplit(['/', ':']).nth(1));
    let qualified = match wanted.path.as_ref().and_then(|path| path.rsplit('/').next()) {
        Some(folder) => format!("{plain}-{folder}"),
        None => format!("{}-{plain}", owner.unwrap_or_default()),
    };
    let numbered = (2..).map(|number| format!("{plain:.40}-{number}"));
    // On a git host, these say nothing without their owner.
    let is_generic = wanted.git.as_ref().is_some_and(|url| !url.starts_with("file:"))
        && wanted.path.is_none()
        && ["skills", "agent-skills", "claude-skills", "agents", "plugins"]
            .contains(&plain.as_str());
    let mut names = (!is_generic)
        .then(|| plain.clone())
        .into_iter()
        .chain([qualified])
        .chain(numbered)
        .filter_map(|name| normalize_name(&name));
    let is_free =
        |name: &String| !manifest.dependencies.contains_key(name) && !lock.packs.contains_key(name);
    names.find(is_free).unwrap_or_default()
}

/// Sets the version or ref, if one was given, and refuses what does not go with the source.
fn refer(
    dependency: &mut Dependency,
    typed: Reference,
    request: &AddRequest,
) -> ProjectResult<bool> {
    let AddRequest { version, tag, branch, rev, .. } = request.clone();
    let typed = Some(typed).filter(|typed| *typed != Reference::Default);
    let flags = [
        version.map(Reference::Version),
        tag.map(Reference::Tag),
        branch.map(Reference::Branch),
        rev.map(Reference::Rev),
    ];
    let mut given = flags.into_iter().chain([typed]).flatten();
    let (reference, second) = (given.next(), given.next());
    let (is_git, is_listed) = (dependency.git.is_some(), dependency.is_from_registry());
    let misfit = match &reference {
        _ if second.is_some() => Some("more than one version, tag, branch or commit"),
        Some(Reference::Version(_)) if !is_git && !is_listed => Some("a version"),
        Some(Reference::Tag(_) | Reference::Branch(_) | Reference::Rev(_)) if !is_git => {
            Some("a tag, branch or commit")
        }
        _ if is_listed && request.path.is_some() => Some("`--path`"),
        _ if is_listed && request.name.is_some() => Some("`--name`"),
        _ if !is_listed && request.registry.is_some() => Some("`--registry`"),
        _ => None,
    };
    if let Some(misfit) = misfit {
        let problem = format!("`{}` cannot take {misfit}", redact(&request.source));
        let hint = match dependency.dir {
            Some(_) => {
                "a folder is read as it is now; write `file://…` to take it as a git repository"
            }
            None => "see `skillhost add --help`",
        };
        return Err(ProjectError::request(problem, hint));
    }
    let Some(reference) = reference else { return Ok(false) };
    (dependency.version, dependency.tag, dependency.branch, dependency.rev) =
        (None, None, None, None);
    match reference {
        Reference::Version(range) => dependency.version = Some(range),
        Reference::Tag(tag) => dependency.tag = Some(tag),
        Reference::Branch(branch) => dependency.branch = Some(branch),
        Reference::Rev(rev) | Reference::Named(rev) => dependency.rev = Some(rev),
        Reference::Default => {}
    }
    Ok(true)
}

/// A name as the user typed it, normalised.
pub(crate) fn usable_name(name: &str) -> ProjectResult<String> {
    skillhost_format::normalize_name(name).ok_or_else(|| {
        ProjectError::request(format!("`{name}` is not a name"), "a name needs a letter or a digit")
    })
}
