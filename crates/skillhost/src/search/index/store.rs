//! The index in the cache: a folder of segments for each set of roots, shared by processes and
//! profiles.
//!
//! Readers take no lock. A writer holds one, and removes whatever it cannot open.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use skillhost_format::Digest;
use skillhost_system::atomic::write_cached;

use super::segment::Segment;
use super::writer::{self, Unreadable, Writer};
use crate::catalog::Catalog;
use crate::skill::Skill;
use crate::stamp::Stamp;

/// A change to the segments or to the terms takes a new number.
const FOLDER: &str = "search-v4";
const EXTENSION: &str = "segment";
/// An index that nobody has written to for this long may be of a workspace that is gone.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60 * 24 * 60);

/// Each edit makes a small segment, and each segment costs every search a little.
const SMALL_BYTES: u32 = 1 << 20;
const MOST_SMALL: usize = 8;

pub(super) struct Store {
    folder: PathBuf,
    /// Whether to check the whole of each segment, since a search has met damage.
    is_wary: bool,
}

impl Store {
    pub(super) fn of(catalog: &Catalog, is_wary: bool) -> Option<Self> {
        let roots = catalog.roots().flat_map(|root| {
            let path = std::path::absolute(&root.path).unwrap_or_else(|_| root.path.clone());
            path.into_os_string().into_encoded_bytes().into_iter().chain([0])
        });
        let key = Digest::of_bytes(&roots.collect::<Vec<_>>()).hex();
        Some(Self { folder: catalog.cache()?.join(FOLDER).join(&key[..32]), is_wary })
    }

    /// The segments that can be opened.
    pub(super) fn read(&self) -> Vec<Segment> {
        self.files().filter_map(|file| self.open(&file)).collect()
    }

    /// Adds those of `wanted` that it lacks, and thins out the skills that `catalog` no longer has.
    pub(super) fn update(&self, catalog: &Catalog, wanted: &[&Skill]) -> io::Result<Vec<Segment>> {
        if !self.folder.is_dir() {
            self.create()?;
        }
        let lock = fs_err::File::create(self.folder.with_extension("lock"))?;
        lock.file().lock()?;
        let held = self.files().filter_map(|file| match self.open(&file) {
            Some(segment) => Some((file, segment)),
            None => fs_err::remove_file(file).ok().and(None),
        });
        let held: Vec<_> = held.collect();
        let documents = held.iter().flat_map(|(_, segment)| segment.documents());
        let stamps: HashSet<_> = documents.map(|document| document.stamp).collect();
        let is_added = |skill: &&Skill| skill.is_settled() && !stamps.contains(&skill.stamp());
        let added: Vec<_> = wanted.iter().copied().filter(is_added).collect();
        if !added.is_empty() {
            tracing::debug!(added = added.len(), "updating the search index");
            // What this profile hides, another may show. A hidden plugin must not be asked for a stamp.
            let known = catalog.all().iter().filter(|it| it.is_usable() || it.plugin().is_none());
            self.compact(held, known.map(Skill::stamp).collect())?;
            writer::index(&added, Unreadable::LeaveOut, |bytes| self.write(&bytes))?;
        }
        Ok(self.read())
    }

    /// Rewrites the segments that are mostly dead, and the small ones once they are many.
    fn compact(&self, held: Vec<(PathBuf, Segment)>, mut alive: HashSet<u64>) -> io::Result<()> {
        let is_small = |segment: &Segment| segment.size() < SMALL_BYTES;
        let are_many = held.iter().filter(|(_, segment)| is_small(segment)).count() >= MOST_SMALL;
        let (mut writer, mut spent, mut written) = (Writer::default(), Vec::new(), Vec::new());
        for (file, segment) in held {
            let all = segment.documents();
            let kept: Vec<_> = all.iter().filter(|it| alive.remove(&it.stamp)).collect();
            if 2 * kept.len() >= all.len() && !(are_many && is_small(&segment)) {
                continue;
            }
            // What damage keeps from being copied is indexed anew by the next search.
            if !kept.is_empty() {
                writer.copy(&segment, &kept).ok();
            }
            spent.push(file);
            if writer.is_full() {
                written.extend(writer.finish()?.map(|bytes| self.write(&bytes)).transpose()?);
            }
        }
        written.extend(writer.finish()?.map(|bytes| self.write(&bytes)).transpose()?);
        spent.iter().filter(|file| !written.contains(file)).try_for_each(fs_err::remove_file)
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect::<Vec<_>>().into_iter()
    }

    fn open(&self, file: &Path) -> Option<Segment> {
        file.extension().filter(|extension| *extension == EXTENSION)?;
        let segment = Segment::open(file).ok()?;
        (!self.is_wary || segment.is_whole()).then_some(segment)
    }

    fn write(&self, segment: &[u8]) -> io::Result<PathBuf> {
        let name = Stamp::default().bytes(segment).finish();
        let file = self.folder.join(format!("{name:016x}.{EXTENSION}"));
        write_cached(&file, segment).map(|()| file)
    }

    fn create(&self) -> io::Result<()> {
        fs_err::create_dir_all(&self.folder)?;
        let others = self.folder.parent().and_then(|all| all.read_dir().ok());
        for other in others.into_iter().flatten().flatten().map(|entry| entry.path()) {
            if is_abandoned(&other) && skillhost_system::remove_dir_all(&other).is_ok() {
                fs_err::remove_file(other.with_extension("lock")).ok();
            }
        }
        Ok(())
    }
}

fn is_abandoned(folder: &Path) -> bool {
    let age = || folder.metadata().ok()?.modified().ok()?.elapsed().ok();
    folder.is_dir() && age().is_some_and(|age| age > ABANDONED_AFTER)
}
