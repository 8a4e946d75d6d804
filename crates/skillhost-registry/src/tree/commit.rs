//! The tree of a git commit.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};
use std::sync::{Arc, Mutex, OnceLock};

use git2::{Odb, OdbLookupFlags, OdbObject, Oid, Repository, TreeEntry};

use super::{Address, Backend, Entry, Kind, NOT_UTF8, Tree};
use crate::error::Result;
use crate::git::Remote;
use crate::memo::{Memo, lock};

const FILE_TYPE: i32 = 0o170_000;
const FOLDER: i32 = 0o040_000;
const LINK: i32 = 0o120_000;
const SUBMODULE: i32 = 0o160_000;
const MOST_READERS: usize = 8;

struct Commit {
    remote: Remote,
    id: Oid,
    top: Oid,
    /// Only a repository parses trees, and only an object database is shared between threads.
    trees: Mutex<Repository>,
    /// A database inflates for one thread at a time, so the pool's threads have one each.
    blobs: [OnceLock<Odb<'static>>; MOST_READERS],
    /// The folders that paths have led through. libgit2 keeps no large one, and would inflate and
    /// hash it again for each skill in it.
    children: Memo<Arc<Children>>,
}

type Children = HashMap<Vec<u8>, (Kind, Oid)>;

impl Tree {
    pub(crate) fn of_commit(remote: &Remote, commit: &str) -> Result<Self> {
        let id = remote.commit(commit)?;
        let repository = remote.repository()?;
        let top = repository.find_commit(id).map_err(|error| remote.damaged(&error))?.tree_id();
        let (trees, blobs) = (Mutex::new(repository), Default::default());
        let children = Memo::default();
        let commit = Commit { remote: remote.clone(), id, top, trees, blobs, children };
        Ok(Self::new(&remote.url, Address::Object(top), commit))
    }
}

impl Commit {
    fn blobs(&self) -> Result<&Odb<'static>> {
        let own = &self.blobs[rayon::current_thread_index().unwrap_or(0) % MOST_READERS];
        match own.get() {
            Some(blobs) => Ok(blobs),
            None => self.remote.objects().map(|opened| own.get_or_init(|| opened)),
        }
    }

    fn with_tree<T>(&self, id: Oid, read: impl FnOnce(&git2::Tree) -> T) -> Result<T> {
        let repository = lock(&self.trees);
        let tree = repository.find_tree(id).map_err(|error| self.remote.damaged(&error))?;
        Ok(read(&tree))
    }

    /// A link is found only by following the one before it, and fetching each as it is found would
    /// cost a round trip. So the first link fetches them all.
    fn all_links(&self) -> Result<Vec<Oid>> {
        let (mut links, mut seen, mut ahead) = (Vec::new(), HashSet::new(), vec![self.top]);
        while let Some(folder) = ahead.pop() {
            self.with_tree(folder, |tree| {
                for entry in tree {
                    match entry.filemode() & FILE_TYPE {
                        FOLDER if seen.insert(entry.id()) => ahead.push(entry.id()),
                        LINK => links.push(entry.id()),
                        _ => {}
                    }
                }
            })?;
        }
        Ok(links)
    }
}

impl Backend for Commit {
    fn entries(&self, folder: &Entry) -> Result<Vec<Entry>> {
        let convert = |entry: TreeEntry| {
            let name = String::from_utf8_lossy(entry.name_bytes());
            folder.child(&name, kind(&entry), Address::Object(entry.id()))
        };
        self.with_tree(id(folder), |tree| tree.iter().map(convert).collect())
    }

    fn child(&self, folder: &Entry, name: &str) -> Result<Option<Entry>> {
        let keep = |entry: TreeEntry| (entry.name_bytes().to_vec(), (kind(&entry), entry.id()));
        let children = self.children.get(&id(folder).to_string(), || {
            self.with_tree(id(folder), |tree| Arc::new(tree.iter().map(keep).collect()))
        })?;
        let found = children.get(name.as_bytes());
        Ok(found.map(|&(kind, id)| folder.child(name, kind, Address::Object(id))))
    }

    fn prefetch(&self, files: &[&Entry]) -> Result<()> {
        let blobs = self.blobs()?;
        let is_missing = |file: &&Entry| !blobs.exists_ext(id(file), OdbLookupFlags::NO_REFRESH);
        let missing: Vec<_> = files.iter().copied().filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let mut ids: Vec<_> = missing.iter().map(|file| id(file)).collect();
        if missing.iter().any(|file| file.kind == Kind::Link) {
            ids.extend(self.all_links()?);
        }
        self.remote.blobs(self.id, ids)?;
        blobs.refresh().map_err(|error| self.remote.damaged(&error))
    }

    fn size(&self, file: &Entry) -> Result<u64> {
        let header = self.blobs()?.read_header(id(file));
        header.map(|(size, _)| size as u64).map_err(|error| self.remote.damaged(&error))
    }

    fn open(&self, file: &Entry) -> Result<Box<dyn Read + '_>> {
        let blob = self.blobs()?.read(id(file)).map_err(|error| self.remote.damaged(&error))?;
        Ok(Box::new(Cursor::new(Blob(blob))))
    }
}

struct Blob<'a>(OdbObject<'a>);

impl AsRef<[u8]> for Blob<'_> {
    fn as_ref(&self) -> &[u8] {
        self.0.data()
    }
}

fn id(entry: &Entry) -> Oid {
    if let Address::Object(id) = entry.address { id } else { Oid::ZERO_SHA1 }
}

fn kind(entry: &TreeEntry) -> Kind {
    match entry.filemode() & FILE_TYPE {
        _ if entry.name().is_err() => NOT_UTF8,
        _ if entry.name_bytes().contains(&b'/') => Kind::Unusable("its name holds a slash"),
        FOLDER => Kind::Folder,
        LINK => Kind::Link,
        SUBMODULE => Kind::Unusable("it is a submodule, whose files are not in the repository"),
        _ => Kind::File { executable: entry.filemode() & 0o100 != 0 },
    }
}
