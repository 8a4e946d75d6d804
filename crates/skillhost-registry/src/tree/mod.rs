//! The files of a source, seen the same way whether they lie in git, a folder or an archive.

mod archive;
mod commit;
mod download;
mod folder;
mod unpacked;
mod web;
mod well_known;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use git2::Oid;

pub(crate) use self::web::Downloads;
pub(crate) use self::well_known::Site;
use crate::error::{Result, SourceError, within_limit};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File {
        executable: bool,
    },
    Folder,
    Link,
    /// Harmless where it lies, but no skill may hold it, for this reason.
    Unusable(&'static str),
}

const NOT_UTF8: Kind = Kind::Unusable("its name is not UTF-8");
const NOT_A_FILE: Kind = Kind::Unusable("it is not a plain file");

/// Where a backend finds an entry's content.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    Object(Oid),
    Path(PathBuf),
    Node(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// From the top of the tree, which is `""`. Not yet checked.
    pub(crate) path: String,
    pub(crate) kind: Kind,
    pub(crate) address: Address,
}

impl Entry {
    pub(crate) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn child(&self, name: &str, kind: Kind, address: Address) -> Self {
        Self { path: join(&self.path, name), kind, address }
    }
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

trait Backend: Send + Sync {
    fn entries(&self, folder: &Entry) -> Result<Vec<Entry>>;

    fn child(&self, folder: &Entry, name: &str) -> Result<Option<Entry>> {
        Ok(self.entries(folder)?.into_iter().find(|entry| entry.name() == name))
    }

    /// Brings these files within reach, all at once.
    fn prefetch(&self, _files: &[&Entry]) -> Result<()> {
        Ok(())
    }

    fn size(&self, file: &Entry) -> Result<u64>;

    /// A file's content, or a link's target.
    fn open(&self, file: &Entry) -> Result<Box<dyn Read + '_>>;
}

#[derive(Clone)]
pub(crate) struct Tree {
    /// The source, for messages.
    pub(crate) url: String,
    pub(crate) top: Entry,
    backend: Arc<dyn Backend>,
}

impl Tree {
    fn new(url: &str, top: Address, backend: impl Backend + 'static) -> Self {
        let top = Entry { path: String::new(), kind: Kind::Folder, address: top };
        Self { url: url.to_owned(), top, backend: Arc::new(backend) }
    }

    pub(crate) fn entries(&self, folder: &Entry) -> Result<Vec<Entry>> {
        self.backend.entries(folder)
    }

    /// Must come before [`Tree::size`], [`Tree::open`] and [`Tree::read`].
    pub(crate) fn prefetch<'a>(&self, files: impl IntoIterator<Item = &'a Entry>) -> Result<()> {
        self.backend.prefetch(&files.into_iter().collect::<Vec<_>>())
    }

    pub(crate) fn size(&self, file: &Entry) -> Result<u64> {
        self.backend.size(file)
    }

    pub(crate) fn open(&self, file: &Entry) -> Result<Box<dyn Read + '_>> {
        self.backend.open(file)
    }

    /// Reads a file into memory, unless it is larger than the limit of that name and value.
    pub(crate) fn read(&self, file: &Entry, (limit, most): (&'static str, u64)) -> Result<Vec<u8>> {
        let size = self.size(file)?;
        within_limit(&format!("`{}` in {}", file.path, self.url), size, limit, most)?;
        let mut bytes = Vec::with_capacity(size as usize);
        self.open(file)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// What is at a path once links are followed.
    pub(crate) fn find(&self, path: &str) -> Result<Option<Entry>> {
        let refuse = |reason| SourceError::refused(&self.url, path, reason);
        let mut trail = vec![self.top.clone()];
        let mut ahead: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
        let mut links = 0;
        while let Some(part) = ahead.pop() {
            let Some(here) = trail.last().filter(|here| here.kind == Kind::Folder) else {
                return Ok(None);
            };
            match part.as_str() {
                "" | "." => {}
                ".." if trail.len() == 1 => return Err(refuse("it leads out of its source")),
                ".." => _ = trail.pop(),
                name if name.eq_ignore_ascii_case(".git") => {
                    return Err(refuse("it leads into `.git`"));
                }
                name => match self.backend.child(here, name)? {
                    None => return Ok(None),
                    Some(link) if link.kind == Kind::Link => {
                        links += 1;
                        let target = self.target(&link)?;
                        if links > MAX_LINKS {
                            return Err(refuse("it is a link that loops"));
                        } else if target.starts_with('/') {
                            return Err(refuse("it is a link that leads out of its source"));
                        }
                        ahead.extend(target.rsplit('/').map(str::to_owned));
                    }
                    Some(Entry { kind: Kind::Unusable(reason), path, .. }) => {
                        return Err(SourceError::refused(&self.url, &path, reason));
                    }
                    Some(entry) => trail.push(entry),
                },
            }
        }
        Ok(trail.pop())
    }

    /// The entry itself, or what it is a link to.
    pub(crate) fn follow(&self, entry: Entry) -> Result<Entry> {
        if entry.kind != Kind::Link {
            return Ok(entry);
        }
        let dangling = || SourceError::refused(&self.url, &entry.path, "it is a link to nothing");
        self.find(&entry.path)?.ok_or_else(dangling)
    }

    pub(crate) fn folder(&self, path: &str) -> Result<Entry> {
        let folder = self.find(path)?.filter(|entry| entry.kind == Kind::Folder);
        folder.ok_or_else(|| SourceError::not_found(&self.url, format!("folder `{path}`")))
    }

    /// One folder as a tree of its own.
    pub(crate) fn subtree(&self, path: &str) -> Result<Self> {
        Ok(Self { top: Entry { path: String::new(), ..self.folder(path)? }, ..self.clone() })
    }

    fn target(&self, link: &Entry) -> Result<String> {
        self.prefetch([link])?;
        if self.size(link)? > MAX_LINK_BYTES {
            return Err(SourceError::refused(
                &self.url,
                &link.path,
                "it is a link that is too long",
            ));
        }
        let mut target = Vec::new();
        self.open(link)?.read_to_end(&mut target)?;
        Ok(String::from_utf8_lossy(&target).into_owned())
    }
}
