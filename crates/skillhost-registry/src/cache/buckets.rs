//! The cache's folders. Whatever is in them arrived whole, by a rename, and is checked when read.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use skillhost_format::Digest;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::error::Result;

/// A top folder of the cache. A change of its format takes a new number in its name.
#[derive(Clone, Copy)]
pub(crate) enum Bucket {
    Skills,
    Git,
    Archives,
    Registries,
    Scratch,
    /// The host keeps its search indexes here.
    Search,
    /// Those that an earlier release left.
    FormerSearch,
}

impl Bucket {
    const ALL: [Self; 7] = [
        Self::Skills,
        Self::Git,
        Self::Archives,
        Self::Registries,
        Self::Scratch,
        Self::Search,
        Self::FormerSearch,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Skills => "skills-v1",
            Self::Git => "git-v1",
            Self::Archives => "archives-v1",
            Self::Registries => "registries-v1",
            Self::Scratch => "scratch-v1",
            Self::Search => "search-v2",
            Self::FormerSearch => "search-v1",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    root: PathBuf,
}

impl Cache {
    pub(crate) fn new(root: PathBuf) -> Self {
        Self { root: std::path::absolute(&root).unwrap_or(root) }
    }

    /// The path for a key. It is a hash, so no key can lead anywhere else.
    pub(crate) fn entry(&self, bucket: Bucket, key: &[&str]) -> PathBuf {
        let hash = Digest::of_bytes(key.join("\0").as_bytes()).hex();
        self.root.join(bucket.name()).join(&hash[..32])
    }

    pub(crate) fn scratch_root(&self) -> io::Result<PathBuf> {
        let root = self.root.join(Bucket::Scratch.name());
        if !root.is_dir() {
            fs_err::create_dir_all(&root)?;
        }
        Ok(root)
    }

    /// A temporary folder, from which a rename reaches any entry.
    pub(crate) fn scratch(&self) -> io::Result<TempDir> {
        TempDir::new_in(self.scratch_root()?)
    }

    /// Waits until no other thread or process holds this entry, and holds it until dropped.
    pub(crate) fn lock(&self, entry: &Path) -> io::Result<fs_err::File> {
        create_parent(entry)?;
        let file = fs_err::File::create(entry.with_extension("lock"))?;
        file.file().lock()?;
        Ok(file)
    }

    /// Removes an entry in one step, if it is there.
    pub(crate) fn discard(&self, entry: &Path) -> io::Result<()> {
        match fs_err::rename(entry, self.scratch()?.path().join("old")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

pub(crate) fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)
}

/// What the cache holds of fetched sources.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CacheUsage {
    /// The cache's folder.
    pub folder: PathBuf,
    /// How many skills can be restored from it as they are.
    pub skills: usize,
    /// How many git repositories it holds parts of.
    pub repositories: usize,
    /// The size of it all.
    pub bytes: u64,
}

impl Cache {
    pub(crate) fn usage(&self) -> CacheUsage {
        let walk = |bucket: Bucket| WalkDir::new(self.root.join(bucket.name())).min_depth(1);
        let folders = |bucket| {
            let entries = walk(bucket).max_depth(1).into_iter().flatten();
            entries.filter(|entry| entry.file_type().is_dir()).count()
        };
        let files = Bucket::ALL
            .into_iter()
            .flat_map(walk)
            .flatten()
            .filter_map(|entry| entry.metadata().ok());
        CacheUsage {
            folder: self.root.clone(),
            skills: folders(Bucket::Skills),
            repositories: folders(Bucket::Git),
            bytes: files.filter(|file| file.is_file()).map(|file| file.len()).sum(),
        }
    }

    pub(crate) fn clean(&self) -> Result<CacheUsage> {
        let usage = self.usage();
        for bucket in Bucket::ALL {
            let folder = self.root.join(bucket.name());
            if folder.exists() {
                fs_err::remove_dir_all(folder)?;
            }
        }
        Ok(usage)
    }
}
