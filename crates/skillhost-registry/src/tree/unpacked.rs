//! Files that arrived one after another, from an archive or a site.
//!
//! Their contents lie end to end in one nameless file, so no path of theirs touches the disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Mutex;

use include_dir::{Dir, DirEntry};

use super::{Address, Backend, Entry, Kind, Tree, join};
use crate::context::Context;
use crate::error::{Result, SourceError, within_limit};
use crate::memo::lock;

const MAX_PATH_BYTES: usize = 4096;

pub(super) struct Unpacked {
    pub(super) context: Context,
    pub(super) url: String,
    /// The first is the top.
    nodes: Vec<Node>,
    spool: Option<Mutex<File>>,
    files: usize,
    bytes: u64,
}

struct Node {
    kind: Kind,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Children(BTreeMap<String, usize>),
    Spooled(Range<u64>),
    Embedded(&'static [u8]),
}

impl Tree {
    pub(crate) fn of_embedded(context: &Context, url: &str, top: &'static Dir) -> Result<Self> {
        // The user's limits are for strangers' files, and these are part of the program.
        let unlimited = Context { limits: Default::default(), ..context.clone() };
        let mut unpacked = Unpacked::new(&unlimited, url);
        let mut ahead = top.entries().iter().collect::<Vec<_>>();
        while let Some(entry) = ahead.pop() {
            match entry {
                DirEntry::Dir(folder) => ahead.extend(folder.entries()),
                DirEntry::File(file) => {
                    let (kind, content) =
                        (Kind::File { executable: false }, Content::Embedded(file.contents()));
                    unpacked.insert(&file.path().to_string_lossy(), Node { kind, content })?;
                }
            }
        }
        Ok(unpacked.into_tree())
    }
}

impl Unpacked {
    pub(super) fn new(context: &Context, url: &str) -> Self {
        let nodes = vec![Node::folder()];
        Self {
            context: context.clone(),
            url: url.to_owned(),
            nodes,
            spool: None,
            files: 0,
            bytes: 0,
        }
    }

    pub(super) fn into_tree(self) -> Tree {
        Tree::new(&self.url.clone(), Address::Node(0), self)
    }

    /// Adds a file or a link. One that is not as long as `size` says is an error.
    pub(super) fn add(
        &mut self,
        path: &str,
        kind: Kind,
        size: u64,
        content: impl Read,
    ) -> Result<()> {
        let range = self.bytes..self.bytes.saturating_add(size);
        self.context.check_pack_bytes(&self.url, range.end)?;
        let what = format!("`{path}` in {}", self.url);
        within_limit(&what, size, "skill-bytes", self.context.limits.skill_bytes)?;
        self.insert(path, Node { kind, content: Content::Spooled(range.clone()) })?;
        let spool = match &self.spool {
            Some(spool) => spool,
            None => {
                self.spool.insert(tempfile::tempfile_in(self.context.cache.scratch_root()?)?.into())
            }
        };
        // Reading past the end makes an archive compare its checksum.
        if io::copy(&mut content.take(size.saturating_add(1)), &mut *lock(spool))? != size {
            return Err(SourceError::refused(&self.url, path, "it is not as long as it claims"));
        }
        self.bytes = range.end;
        Ok(())
    }

    /// Adds a second name for a file that is there.
    pub(super) fn add_hard_link(&mut self, path: &str, target: &str) -> Result<()> {
        let found =
            self.parts(target)?.into_iter().try_fold(0, |node, name| self.child_of(node, name));
        match found.and_then(|node| self.nodes.get(node)) {
            Some(Node { kind: kind @ Kind::File { .. }, content }) => {
                self.insert(path, Node { kind: *kind, content: content.clone() })
            }
            _ => Err(SourceError::refused(&self.url, path, "it is a link to nothing")),
        }
    }

    /// Refuses a path that an unwary program would write outside its folder.
    pub(super) fn parts<'a>(&self, path: &'a str) -> Result<Vec<&'a str>> {
        let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if path.starts_with('/') || parts.contains(&"..") {
            Err(SourceError::refused(&self.url, path, "it leads out of the archive"))
        } else if path.len() > MAX_PATH_BYTES {
            Err(SourceError::refused(
                &self.url,
                &path[..path.floor_char_boundary(80)],
                "its path is too long",
            ))
        } else {
            Ok(parts)
        }
    }

    /// As on a disk, a later file replaces an earlier one of the same path.
    fn insert(&mut self, path: &str, node: Node) -> Result<()> {
        let parts = self.parts(path)?;
        let Some((name, folders)) = parts.split_last() else { return Ok(()) };
        let mut parent = 0;
        for folder in folders {
            parent = match self.child_of(parent, folder) {
                Some(child) => child,
                None => self.attach(path, parent, folder, Node::folder())?,
            };
        }
        self.attach(path, parent, name, node)?;
        self.files += 1;
        // Folders count as well, but only once they outnumber the files.
        self.context.check_pack_files(&self.url, self.files.max(self.nodes.len() - 1 - self.files))
    }

    fn attach(&mut self, path: &str, parent: usize, name: &str, node: Node) -> Result<usize> {
        let index = self.nodes.len();
        let Some(Node { content: Content::Children(children), .. }) = self.nodes.get_mut(parent)
        else {
            return Err(SourceError::refused(&self.url, path, "it lies beneath a file or a link"));
        };
        children.insert(name.to_owned(), index);
        self.nodes.push(node);
        Ok(index)
    }

    fn child_of(&self, parent: usize, name: &str) -> Option<usize> {
        match &self.nodes.get(parent)?.content {
            Content::Children(children) => children.get(name).copied(),
            _ => None,
        }
    }

    fn content(&self, entry: &Entry) -> Option<&Content> {
        Some(&self.nodes.get(index(entry)?)?.content)
    }

    fn entry(&self, folder: &Entry, name: &str, index: usize) -> Option<Entry> {
        let kind = self.nodes.get(index)?.kind;
        Some(Entry { path: join(&folder.path, name), kind, address: Address::Node(index) })
    }
}

impl Node {
    fn folder() -> Self {
        Self { kind: Kind::Folder, content: Content::Children(BTreeMap::new()) }
    }
}

fn index(entry: &Entry) -> Option<usize> {
    if let Address::Node(index) = entry.address { Some(index) } else { None }
}

impl Backend for Unpacked {
    fn entries(&self, folder: &Entry) -> Result<Vec<Entry>> {
        let Some(Content::Children(children)) = self.content(folder) else { return Ok(Vec::new()) };
        Ok(children.iter().filter_map(|(name, &index)| self.entry(folder, name, index)).collect())
    }

    fn child(&self, folder: &Entry, name: &str) -> Result<Option<Entry>> {
        Ok(index(folder).and_then(|parent| self.entry(folder, name, self.child_of(parent, name)?)))
    }

    fn size(&self, file: &Entry) -> Result<u64> {
        Ok(match self.content(file) {
            Some(Content::Spooled(range)) => range.end - range.start,
            Some(Content::Embedded(bytes)) => bytes.len() as u64,
            _ => 0,
        })
    }

    fn open(&self, file: &Entry) -> Result<Box<dyn Read + '_>> {
        Ok(match (self.content(file), &self.spool) {
            (Some(Content::Spooled(range)), Some(spool)) => Box::new(Slice(spool, range.clone())),
            (Some(Content::Embedded(bytes)), _) => Box::new(*bytes),
            _ => Box::new(io::empty()),
        })
    }
}

struct Slice<'a>(&'a Mutex<File>, Range<u64>);

impl Read for Slice<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(spool, range) = self;
        let mut spool = lock(spool);
        spool.seek(SeekFrom::Start(range.start))?;
        let count = (&mut *spool).take(range.end - range.start).read(buffer)?;
        range.start += count as u64;
        Ok(count)
    }
}
