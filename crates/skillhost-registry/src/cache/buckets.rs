//! The cache's folders. Whatever is in them arrived whole, by a rename, and is checked when read.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use skillhost_format::Digest;
use tempfile::TempDir;

use crate::paths::lock_file;

/// Locked by all who use the cache together, or by one who removes things from it.
const IN_USE: &str = "in-use.lock";
/// An entry's date tells when it was last used, to within this.
const DATE_PRECISION: Duration = Duration::from_secs(60 * 60);

/// A top folder of the cache. A change of its format takes a new number in its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bucket {
    Skills,
    Git,
    Archives,
    Registries,
    Descriptions,
    /// The host keeps its search indexes here.
    Search,
    /// And here what it has learnt of files: the headers of large roots, for the most part.
    Headers,
    /// The sandbox keeps the packages of scripts here.
    Environments,
    Scratch,
}

impl Bucket {
    pub(super) const ALL: [Self; 9] = [
        Self::Skills,
        Self::Git,
        Self::Archives,
        Self::Registries,
        Self::Descriptions,
        Self::Search,
        Self::Headers,
        Self::Environments,
        Self::Scratch,
    ];

    /// Its name, and the number of its format.
    pub(super) fn format(self) -> (&'static str, u32) {
        match self {
            Self::Skills => ("skills", 1),
            Self::Git => ("git", 1),
            Self::Archives => ("archives", 1),
            Self::Registries => ("registries", 1),
            Self::Descriptions => ("descriptions", 1),
            Self::Search => ("search", 4),
            Self::Headers => ("headers", 3),
            Self::Environments => ("environments", 1),
            Self::Scratch => ("scratch", 1),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    pub(super) root: PathBuf,
    /// Where a command keeps its hold, from its first use of the cache to its end.
    kept: Option<Arc<OnceLock<Hold>>>,
}

/// While one exists, nothing is cleaned or pruned.
#[derive(Debug)]
#[must_use]
pub(crate) struct Hold {
    _file: Option<File>,
}

impl Cache {
    pub(crate) fn new(root: PathBuf) -> Self {
        Self { root: std::path::absolute(&root).unwrap_or(root), kept: None }
    }

    /// The same cache, which once used stays held until its last clone is dropped. A command
    /// fetches skills first and copies them later, and they must still be there.
    pub(crate) fn for_one_command(&self) -> Self {
        Self { root: self.root.clone(), kept: Some(Arc::default()) }
    }

    /// Waits for any cleaning to end, and keeps the next from starting.
    pub(crate) fn hold(&self) -> Hold {
        // A cache that cannot be locked, as on a read-only disk, still serves what it has.
        let take = || Hold { _file: self.in_use().ok().filter(|file| file.lock_shared().is_ok()) };
        let Some(kept) = &self.kept else { return take() };
        _ = kept.get_or_init(take);
        Hold { _file: None }
    }

    /// Waits until nobody holds the cache, and keeps everyone out until the result is dropped.
    pub(super) fn hold_alone(&self, on_wait: impl FnOnce()) -> io::Result<File> {
        lock_file(self.in_use()?, on_wait)
    }

    fn in_use(&self) -> io::Result<File> {
        fs_err::create_dir_all(&self.root)?;
        let mut options = fs_err::OpenOptions::new();
        Ok(options.read(true).append(true).create(true).open(self.root.join(IN_USE))?.into_file())
    }

    pub(super) fn folder(&self, bucket: Bucket) -> PathBuf {
        let (name, number) = bucket.format();
        self.root.join(format!("{name}-v{number}"))
    }

    /// The path for a key. It is a hash, so no key can lead anywhere else.
    ///
    /// Whatever is there counts as used now.
    pub(crate) fn entry(&self, bucket: Bucket, key: &[&str]) -> PathBuf {
        self.keep_holding();
        let hash = Digest::of_bytes(key.join("\0").as_bytes()).hex();
        let entry = self.folder(bucket).join(&hash[..32]);
        if idle_time(&entry).is_some_and(|idle| idle > DATE_PRECISION) {
            // At worst it is pruned early, and fetched again.
            _ = skillhost_system::touch(&entry);
        }
        entry
    }

    fn keep_holding(&self) {
        if self.kept.is_some() {
            _ = self.hold();
        }
    }

    pub(crate) fn scratch_root(&self) -> io::Result<PathBuf> {
        self.keep_holding();
        let root = self.folder(Bucket::Scratch);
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
        match skillhost_system::rename(entry, self.scratch()?.path().join("old")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

pub(crate) fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)
}

/// How long ago an entry was last used.
pub(super) fn idle_time(entry: &Path) -> Option<Duration> {
    entry.symlink_metadata().ok()?.modified().ok()?.elapsed().ok()
}
