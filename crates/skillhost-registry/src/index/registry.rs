//! Reading a registry's index.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use git2::Oid;
use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use serde::Deserialize;
use skillhost_format::{Pin, decode, normalize_name};
use skillhost_system::atomic;

use super::layout::{MARKER, lines, pack_file, pack_files, pack_of};
use super::marketplace::{MARKETPLACE_FILE, Marketplace};
use super::release::{Location, Release, SCHEMA};
use crate::cache::{Bucket, Cache};
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::git::{Git, Remote, full_id};
use crate::tree::{Entry, Kind, Tree};

/// The name of the built-in registry, which also stands in for its URL.
pub const COMMUNITY: &str = "community";

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/community");

/// A registry's index at one moment. Each look-up fetches and reads only what it needs.
#[derive(Clone)]
pub struct Registry {
    context: Context,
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
    /// The registry at a git URL, or [`COMMUNITY`]: at `commit`, or else as it is now.
    pub(crate) fn open(git: &Git, url: &str, commit: Option<&str>) -> Result<Self> {
        let context = git.context();
        if url == COMMUNITY {
            return Ok(Self::of_tree(context, Tree::of_embedded(context, url, &BUILT_IN)?));
        }
        let _hold = context.cache.hold();
        let remote = Remote::open(git, url)?;
        let commit = match commit {
            Some(commit) => commit.to_owned(),
            None => newest_commit(&context.cache, &remote)?,
        };
        let url = remote.url.clone();
        Ok(Self { context: context.clone(), url, files: Files::Commit(remote, commit) })
    }

    /// The registry at `url`, read from a clone of it.
    pub(crate) fn in_clone(git: &Git, url: &str, clone: &Path, commit: Oid) -> Result<Self> {
        let files = Files::Commit(Remote::open(git, &clone.to_string_lossy())?, commit.to_string());
        Ok(Self { context: git.context().clone(), url: url.to_owned(), files })
    }

    pub(crate) fn of_tree(context: &Context, tree: Tree) -> Self {
        Self { context: context.clone(), url: tree.url.clone(), files: Files::Tree(tree) }
    }

    /// Its URL without credentials, or [`COMMUNITY`].
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Whether it is a marketplace of plugins. One of those has no releases, only [`Registry::marketplace`].
    pub fn is_marketplace(&self) -> Result<bool> {
        self.with_tree(|tree| Ok(marketplace_file(tree)?.is_some()))
    }

    /// What it lists, if it is a marketplace.
    pub fn marketplace(&self) -> Result<Option<Marketplace>> {
        self.with_tree(|tree| {
            let Some(file) = marketplace_file(tree)? else { return Ok(None) };
            tree.prefetch([&file])?;
            let parsed = Marketplace::parse(&self.read_text(tree, &file)?, &self.url);
            parsed.map(Some).map_err(|cause| {
                SourceError::unreadable(
                    &self.url,
                    format!("has a broken {MARKETPLACE_FILE}: {cause}"),
                )
            })
        })
    }

    /// The versions of a pack, oldest first, yanked ones included. An unknown pack has none.
    pub fn releases(&self, pack: &str) -> Result<Vec<Release>> {
        let Some(pack) = normalize_name(pack) else { return Ok(Vec::new()) };
        self.with_tree(|tree| {
            if marketplace_file(tree)?.is_some() {
                return Ok(Vec::new());
            }
            let file = tree.find(&pack_file(&pack))?.filter(|file| file.kind != Kind::Folder);
            self.prepare(tree, file.as_slice())?;
            file.map_or(Ok(Vec::new()), |file| self.read_releases(tree, &file, true))
        })
    }

    /// The packs that have a skill of this name in a version that is not yanked, sorted.
    pub fn packs_with_skill(&self, skill: &str) -> Result<Vec<String>> {
        let Some(skill) = normalize_name(skill) else { return Ok(Vec::new()) };
        self.with_tree(|tree| match marketplace_file(tree)? {
            Some(_) => Ok(Vec::new()),
            None => self.owners(tree, &skill),
        })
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
        let listings = self.marketplace()?.into_iter().flat_map(|all| all.listings);
        let names = names.into_iter().flatten().chain(listings.map(|listing| listing.name));
        Ok(names.collect::<BTreeSet<_>>().into_iter().collect())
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
        if self.marketplace()?.is_some() {
            return Ok(());
        }
        self.with_tree(|tree| self.prepare(tree, &[]))
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn commit(&self) -> Option<&str> {
        if let Files::Commit(_, commit) = &self.files { Some(commit) } else { None }
    }

    pub(crate) fn with_tree<T>(&self, read: impl Fn(&Tree) -> Result<T>) -> Result<T> {
        match &self.files {
            Files::Commit(remote, commit) => {
                let _hold = self.context.cache.hold();
                remote.healing(|| read(&Tree::of_commit(remote, commit)?))
            }
            Files::Tree(tree) => read(tree),
        }
    }

    /// A file of the index as it stands, lines that this version cannot read included.
    pub(crate) fn file_text(&self, path: &str) -> Result<String> {
        self.with_tree(|tree| {
            let Some(file) = tree.find(path)? else { return Ok(String::new()) };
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
            if marketplace_file(tree)?.is_some() {
                return Ok(Vec::new());
            }
            let files = pack_files(tree)?;
            self.prepare(tree, &files)?;
            files
                .par_iter()
                .map(|file| self.read_releases(tree, file, false).map(&reduce))
                .collect()
        })
    }

    /// Checks the registry's format, and fetches `files` on the same trip.
    pub(crate) fn prepare<'a>(
        &self,
        tree: &Tree,
        files: impl IntoIterator<Item = &'a Entry>,
    ) -> Result<()> {
        #[derive(Deserialize)]
        struct Marker {
            schema: u64,
        }
        let marker = tree.find(MARKER)?.filter(|file| file.kind != Kind::Folder);
        if marketplace_file(tree)?.is_some() {
            return Err(SourceError::unreadable(&self.url, "is a marketplace, and has no index"));
        }
        let marker = marker.ok_or_else(|| not_a_registry(&self.url))?;
        let files: Vec<_> = files.into_iter().collect();
        tree.prefetch(files.into_iter().chain([&marker]))?;
        let problem = match serde_json::from_str(&self.read_text(tree, &marker)?) {
            Ok(Marker { schema }) if schema <= SCHEMA.into() => return Ok(()),
            Ok(Marker { schema }) => {
                format!("is a registry of schema {schema}, which needs a newer skillhost")
            }
            Err(error) => format!("has a broken {MARKER}: {error}"),
        };
        Err(SourceError::unreadable(&self.url, problem))
    }

    pub(super) fn read_bytes(&self, tree: &Tree, file: &Entry) -> Result<Vec<u8>> {
        tree.read(file, ("skill-bytes", self.context.limits.skill_bytes))
    }

    pub(crate) fn read_text(&self, tree: &Tree, file: &Entry) -> Result<String> {
        let bytes = self.read_bytes(tree, file)?;
        // One line in another encoding must not hide the rest.
        Ok(decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned())
    }

    /// A bad line hides no other. Of two lines for one version the first counts.
    pub(super) fn read_releases(
        &self,
        tree: &Tree,
        file: &Entry,
        warns: bool,
    ) -> Result<Vec<Release>> {
        let mut releases = BTreeMap::new();
        for (number, line) in lines(&self.read_text(tree, file)?) {
            match Release::parse(line, pack_of(file)) {
                Ok(Some(release)) => _ = releases.entry(release.version.clone()).or_insert(release),
                Err(cause) if warns => {
                    self.context.warn(format!(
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

/// A repository that has an index too is read by that.
fn marketplace_file(tree: &Tree) -> Result<Option<Entry>> {
    if tree.find(MARKER)?.is_some() {
        return Ok(None);
    }
    Ok(tree.find(MARKETPLACE_FILE)?.filter(|file| file.kind != Kind::Folder))
}

fn not_a_registry(url: &str) -> SourceError {
    SourceError::unreadable(
        url,
        format!("is not a registry: it has no {MARKER} and no {MARKETPLACE_FILE}"),
    )
}

/// Offline, it is the newest one that was seen.
fn newest_commit(cache: &Cache, remote: &Remote) -> Result<String> {
    let note = cache.entry(Bucket::Registries, &[&remote.url]).join("head");
    let last_seen = || std::fs::read_to_string(&note).ok().filter(|id| full_id(id).is_some());
    let head = match remote.refs() {
        Err(error @ SourceError::Offline { .. }) => return last_seen().ok_or(error),
        refs => refs?.head().ok_or_else(|| not_a_registry(&remote.url))?.to_string(),
    };
    if !remote.is_local() && last_seen().as_ref() != Some(&head) {
        // Offline the note is believed, so it may name only a commit that is in the cache.
        remote.healing(|| remote.commit(&head))?;
        atomic::write_cached(&note, head.as_bytes())?;
    }
    Ok(head)
}
