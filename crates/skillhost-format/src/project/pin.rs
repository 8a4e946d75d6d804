use std::fmt;

use serde::{Deserialize, Serialize};

/// Exactly where a pack's files are. With the skills' digests, it is enough to restore them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pin {
    /// A commit of a git repository.
    Git {
        /// The repository, without credentials.
        url: String,
        /// The commit's full id, in hex.
        commit: String,
    },
    /// An archive, or a site's well-known index.
    Url {
        /// A URL without credentials, or the path of a local archive.
        url: String,
        /// The SHA-256 of what is there, in hex.
        sha256: String,
    },
    /// A local folder.
    Dir {
        /// Its path. In a lock, a relative one starts at the lock's folder.
        dir: String,
    },
    /// Files kept in a registry itself.
    Registry {
        /// The registry's URL, or `community`.
        registry: String,
        /// The registry's commit. The embedded `community` has none.
        commit: Option<String>,
        /// The folder within the registry.
        dir: String,
    },
}

impl Pin {
    /// The URL or path that the files are fetched from.
    pub fn location(&self) -> &str {
        match self {
            Self::Git { url, .. } | Self::Url { url, .. } => url,
            Self::Dir { dir } => dir,
            Self::Registry { registry, .. } => registry,
        }
    }

    /// The first characters of the commit or the hash, where there is one.
    pub fn short_id(&self) -> Option<&str> {
        match self {
            Self::Git { commit: id, .. } | Self::Url { sha256: id, .. } => id.get(..8),
            Self::Dir { .. } | Self::Registry { .. } => None,
        }
    }

    /// Refuses an id that is not hex, since ids become paths in the cache and arguments of `git`.
    pub(super) fn check(&self) -> Result<(), String> {
        let is_hex = |id: &str, lengths: &[usize]| {
            lengths.contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        match self {
            Self::Git { commit, .. } | Self::Registry { commit: Some(commit), .. }
                if !is_hex(commit, &[40, 64]) =>
            {
                Err(format!("`{commit}` is not a full commit id"))
            }
            Self::Url { sha256, .. } if !is_hex(sha256, &[64]) => {
                Err(format!("`{sha256}` is not a SHA-256"))
            }
            Self::Registry { dir, .. } => check_inner_path(dir),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.short_id() {
            Some(id) => write!(formatter, "{} at {id}", self.location()),
            None => formatter.write_str(self.location()),
        }
    }
}

/// Refuses a path that could lead out of the source that it is meant to be in.
pub(super) fn check_inner_path(path: &str) -> Result<(), String> {
    let leaves = path.starts_with('/')
        || path.get(1..2) == Some(":")
        || path.contains('\\')
        || path.split('/').any(|part| part == "..");
    if leaves { Err(format!("the path `{path}` leads out of its source")) } else { Ok(()) }
}
