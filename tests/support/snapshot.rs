//! All that a folder holds, to compare or to put back.

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use walkdir::WalkDir;

/// Files and links by their paths. Empty folders do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot(pub BTreeMap<PathBuf, Node>);

#[derive(Clone, PartialEq, Eq)]
pub enum Node {
    File { bytes: Vec<u8>, executable: bool },
    Link(PathBuf),
}

impl Snapshot {
    /// A folder that does not exist holds nothing.
    pub fn of(folder: impl AsRef<Path>) -> Self {
        let entries = WalkDir::new(&folder).into_iter().flatten();
        let leaves = entries.filter(|entry| entry.depth() > 0 && !entry.file_type().is_dir());
        let leaves = leaves.map(|entry| {
            let node = fs::read_link(entry.path()).map(Node::Link).unwrap_or_else(|_| Node::File {
                bytes: fs::read(entry.path()).unwrap(),
                executable: fs::metadata(entry.path()).unwrap().permissions().mode() & 0o100 != 0,
            });
            (entry.path().strip_prefix(&folder).unwrap().to_owned(), node)
        });
        Self(leaves.collect())
    }

    /// The part at or beneath `path`.
    pub fn within(&self, path: impl AsRef<Path>) -> Self {
        let inner = self.0.iter().filter_map(|(inner, node)| {
            Some((inner.strip_prefix(&path).ok()?.into(), node.clone()))
        });
        Self(inner.collect())
    }

    /// Whether any file holds this text.
    pub fn holds(&self, text: &str) -> bool {
        let has = |bytes| String::from_utf8_lossy(bytes).contains(text);
        self.0.values().any(|node| matches!(node, Node::File { bytes, .. } if has(bytes)))
    }

    /// Makes the folder hold this and nothing else.
    pub fn restore(&self, folder: &Path) {
        _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).unwrap();
        for (path, node) in &self.0 {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match node {
                Node::Link(target) => symlink(target, path).unwrap(),
                Node::File { bytes, executable } => {
                    fs::write(&path, bytes).unwrap();
                    let mode = if *executable { 0o755 } else { 0o644 };
                    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
                }
            }
        }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Link(target) => write!(f, "-> {}", target.display()),
            Self::File { bytes, executable } => {
                write!(
                    f,
                    "{:?}{}",
                    String::from_utf8_lossy(bytes),
                    if *executable { " (x)" } else { "" }
                )
            }
        }
    }
}
