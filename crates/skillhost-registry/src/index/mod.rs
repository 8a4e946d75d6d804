//! Registries: git repositories that list packs, with one file for each and one line per version.

mod check;
mod layout;
mod named;
mod open;
mod owners;
mod release;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rayon::prelude::*;
use serde::Deserialize;
use skillhost_format::{Pin, decode, normalize_name};

pub use self::check::RegistryReport;
pub(crate) use self::layout::{MARKER, pack_file};
use self::layout::{index_files, lines, pack_of};
pub(crate) use self::release::{Location, SCHEMA};
pub use self::release::{Release, ReleasedSkill};
use crate::error::Result;
use crate::git::Remote;
use crate::tree::{Entry, Kind, Tree};
use crate::{Fetcher, SourceError};

/// The name of the built-in registry, which also stands in for its URL.
pub const COMMUNITY: &str = "community";

/// A registry's index at one moment. Each look-up fetches and reads only what it needs.
#[derive(Clone)]
pub struct Registry {
    pub(crate) fetcher: Fetcher,
    url: String,
    files: Files,
}

#[derive(Clone)]
enum Files {
    Commit(Remote, String),
    /// The built-in registry, or a working copy.
    Tree(Tree),
}

impl Registry {
    pub(crate) fn of_tree(fetcher: &Fetcher, tree: Tree) -> Self {
        Self { fetcher: fetcher.clone(), url: tree.url.clone(), files: Files::Tree(tree) }
    }

    /// Its URL without credentials, or [`COMMUNITY`].
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The versions of a pack, oldest first, yanked ones included. An unknown pack has none.
    pub fn releases(&self, pack: &str) -> Result<Vec<Release>> {
        let Some(pack) = normalize_name(pack) else { return Ok(Vec::new()) };
        self.with_tree(|tree| {
            let file = tree.find(&pack_file(&pack))?.filter(|file| file.kind != Kind::Folder);
            self.prepare(tree, file.as_slice())?;
            file.map_or(Ok(Vec::new()), |file| self.read_releases(tree, &file, true))
        })
    }

    /// The packs that have a skill of this name in a version that is not yanked, sorted.
    pub fn packs_with_skill(&self, skill: &str) -> Result<Vec<String>> {
        normalize_name(skill).map_or(Ok(Vec::new()), |skill| self.owners(&skill))
    }

    /// The newest release of each pack that has one that is not yanked, sorted by name.
    ///
    /// A pre-release stands for a pack only if it has no other.
    pub fn packs(&self) -> Result<Vec<Release>> {
        let mut packs: Vec<_> = self.scan(Release::newest)?.into_iter().flatten().collect();
        packs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(packs)
    }

    /// The name of every pack and every skill, sorted.
    pub fn names(&self) -> Result<Vec<String>> {
        let names = self.scan(|releases| {
            let names = releases.into_iter().flat_map(|release| {
                release.skills.into_iter().map(|skill| skill.name).chain([release.name])
            });
            names.collect::<BTreeSet<_>>()
        })?;
        Ok(names.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// Where the files of one of its releases are.
    pub fn pin(&self, release: &Release) -> Pin {
        match &release.source {
            Location::Git { git, commit, .. } => {
                Pin::Git { url: git.clone(), commit: commit.to_lowercase() }
            }
            Location::Dir { dir, .. } => Pin::Registry {
                registry: self.url.clone(),
                commit: self.commit().map(str::to_owned),
                dir: dir.clone(),
            },
        }
    }

    /// Fails unless this really is a registry that this version can read.
    pub(crate) fn verify(&self) -> Result<()> {
        self.with_tree(|tree| self.prepare(tree, &[]))
    }

    fn commit(&self) -> Option<&str> {
        if let Files::Commit(_, commit) = &self.files { Some(commit) } else { None }
    }

    pub(crate) fn with_tree<T>(&self, read: impl Fn(&Tree) -> Result<T>) -> Result<T> {
        match &self.files {
            Files::Commit(remote, commit) => {
                remote.healing(|| read(&Tree::of_commit(remote, commit)?))
            }
            Files::Tree(tree) => read(tree),
        }
    }

    /// A pack's file as it stands, lines that this version cannot read included.
    pub(crate) fn pack_text(&self, pack: &str) -> Result<String> {
        self.with_tree(|tree| {
            let Some(file) = tree.find(&pack_file(pack))? else { return Ok(String::new()) };
            tree.prefetch([&file])?;
            self.read_text(tree, &file)
        })
    }

    /// Boils each pack's releases down to one value, so that the index is never in memory whole.
    pub(crate) fn scan<T: Send>(
        &self,
        reduce: impl Fn(Vec<Release>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.with_tree(|tree| {
            let mut files = index_files(tree)?;
            files.retain(|file| file.path == pack_file(pack_of(file)));
            self.prepare(tree, &files)?;
            files
                .par_iter()
                .map(|file| self.read_releases(tree, file, false).map(&reduce))
                .collect()
        })
    }

    /// Checks the registry's format, and fetches `files` on the same trip.
    pub(crate) fn prepare(&self, tree: &Tree, files: &[Entry]) -> Result<()> {
        #[derive(Deserialize)]
        struct Marker {
            schema: u64,
        }
        let marker = tree.find(MARKER)?.filter(|file| file.kind != Kind::Folder);
        let marker = marker.ok_or_else(|| not_a_registry(&self.url))?;
        tree.prefetch(files.iter().chain([&marker]))?;
        let problem = match serde_json::from_str(&self.read_text(tree, &marker)?) {
            Ok(Marker { schema }) if schema <= SCHEMA.into() => return Ok(()),
            Ok(Marker { schema }) => {
                format!("is a registry of schema {schema}, which needs a newer skillhost")
            }
            Err(error) => format!("has a broken {MARKER}: {error}"),
        };
        Err(SourceError::unreadable(&self.url, problem))
    }

    pub(crate) fn read_text(&self, tree: &Tree, file: &Entry) -> Result<String> {
        let bytes = tree.read(file, ("skill-bytes", self.fetcher.limits.skill_bytes))?;
        // One line in another encoding must not hide the rest.
        Ok(decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned())
    }

    /// A bad line hides no other. Of two lines for one version the first counts.
    fn read_releases(&self, tree: &Tree, file: &Entry, warns: bool) -> Result<Vec<Release>> {
        let mut releases = BTreeMap::new();
        for (number, line) in lines(&self.read_text(tree, file)?) {
            match Release::parse(line, pack_of(file)) {
                Ok(Some(release)) => _ = releases.entry(release.version.clone()).or_insert(release),
                Err(cause) if warns => {
                    self.fetcher.warn(format!(
                        "skipped line {number} of {} in {}: {cause}",
                        file.path, self.url
                    ));
                }
                _ => {}
            }
        }
        Ok(releases.into_values().collect())
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Registry")
            .field("url", &self.url)
            .field("commit", &self.commit())
            .finish()
    }
}

fn not_a_registry(url: &str) -> SourceError {
    SourceError::unreadable(url, format!("is not a registry: it has no {MARKER}"))
}
