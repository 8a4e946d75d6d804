//! The folders that are searched, in order of precedence.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::Serialize;
use skillhost_format::Manifest;
use skillhost_format::plumbing::Places;

use crate::environment::Environment;
use crate::skill::Origin;

/// A folder that was searched for skills.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Root {
    /// The folder, which need not exist.
    #[serde(serialize_with = "crate::text::lossy_path")]
    pub path: PathBuf,
    /// The origin of the skills in it.
    pub origin: Origin,
    /// How many skills it gave, leaving out those already reached another way.
    pub skills: usize,
    #[serde(skip)]
    pub(crate) kind: Kind,
    #[serde(skip)]
    pub(crate) recursive: bool,
    /// Whether Markdown files directly in it are skills.
    #[serde(skip)]
    pub(crate) loose: bool,
    /// The workspace, if a stranger may have chosen this root or planted links in it.
    #[serde(skip)]
    pub(crate) stranger: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Someone asked for it, so it should exist.
    Named,
    /// A usual place, which only skillhost reads.
    Usual,
    /// A usual place that agents also read by themselves, past our gate.
    Agents,
    /// Where `disable` keeps installed skills.
    Parked,
    /// Where the skills of on-demand packs are kept.
    OnDemand,
}

impl Root {
    pub(crate) fn new(path: impl Into<PathBuf>, origin: Origin) -> Self {
        let path = path.into();
        let path = std::path::absolute(&path).unwrap_or(path);
        Self {
            path,
            origin,
            skills: 0,
            kind: Kind::Named,
            recursive: true,
            loose: true,
            stranger: None,
        }
    }

    fn of_project(places: &Places, path: PathBuf, origin: Origin, kind: Kind) -> Self {
        let stranger = (!places.is_global()).then(|| places.root().to_owned());
        Self { kind, stranger, ..Self::new(path, origin) }
    }

    pub(crate) fn is_parked(&self) -> bool {
        self.kind == Kind::Parked
    }

    pub(crate) fn is_on_demand(&self) -> bool {
        self.kind == Kind::OnDemand
    }

    pub(crate) fn is_read_by_agents(&self) -> bool {
        self.kind == Kind::Agents
    }
}

/// The usual roots of a workspace, or of the user's home.
pub(crate) fn project_roots(
    places: &Places,
    manifest: &Manifest,
    environment: &Environment,
) -> Vec<Root> {
    let origin = if places.is_global() { Origin::Home } else { Origin::Workspace };
    let skills = |folder: &str| places.root().join(folder).join("skills");
    let mut folders = vec![(places.skills(), Kind::Agents), (skills(".claude"), Kind::Agents)];
    folders.extend((!places.is_global()).then(|| (skills(".ai"), Kind::Usual)));
    folders.push((skills(".ai4j"), Kind::Usual));
    for &agent in &manifest.install.agents {
        let folder = places.agent(agent, |name| environment.var(name).map(OsStr::to_owned));
        let is_new = |folder: &PathBuf| folders.iter().all(|(known, _)| known != folder);
        folders.extend(folder.filter(is_new).map(|folder| (folder, Kind::Agents)));
    }
    // Few projects have these, and `doctor` need not list them for the rest.
    let private = [(places.on_demand(), Kind::OnDemand), (places.set_aside(), Kind::Usual)];
    folders.splice(1..1, private.into_iter().filter(|(folder, _)| folder.is_dir()));
    folders.push((places.parked(), Kind::Parked));
    folders.into_iter().map(|(path, kind)| Root::of_project(places, path, origin, kind)).collect()
}

/// The roots of folders inside a workspace, such as the packages of a monorepo.
pub(crate) fn package_roots(places: &Places, packages: &[PathBuf]) -> Vec<Root> {
    let of_package =
        |package: &PathBuf| [".agents", ".claude"].map(|agent| package.join(agent).join("skills"));
    let folders = packages.iter().flat_map(of_package).filter(|folder| folder.is_dir());
    folders
        .map(|folder| Root::of_project(places, folder, Origin::Workspace, Kind::Agents))
        .collect()
}

/// The roots that a manifest adds.
pub(crate) fn extra_roots<'a>(
    places: &'a Places,
    manifest: &'a Manifest,
) -> impl Iterator<Item = Root> {
    let resolve = |root: &Path| match root.strip_prefix("~") {
        Ok(below_home) if places.is_global() => places.root().join(below_home),
        _ => places.base().join(root),
    };
    let roots = manifest.discovery.roots.iter();
    roots.map(move |root| Root::of_project(places, resolve(root), Origin::Extra, Kind::Named))
}
