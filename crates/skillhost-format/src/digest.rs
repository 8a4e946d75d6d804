//! Digests that pin a skill's content.

use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use memchr::memchr;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256, written `sha256:` and 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    /// The digest of exactly these bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// A name for what is kept about a path.
    #[doc(hidden)]
    pub fn of_path(path: &Path) -> Self {
        Self::of_bytes(path.as_os_str().as_encoded_bytes())
    }

    /// The digest of a skill, from its files' relative paths and hashes, in any order.
    pub fn of_files<P: AsRef<str>>(files: impl IntoIterator<Item = (P, FileHash)>) -> Self {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by(|a, b| a.0.as_ref().cmp(b.0.as_ref()));
        let mut listing = Sha256::new();
        for (path, hash) in files {
            listing.update(format!("{}  {}\n", hex::encode(hash.0), path.as_ref()));
        }
        Self(listing.finalize().into())
    }

    /// The 64 hex digits, without the prefix.
    pub fn hex(&self) -> String {
        hex::encode(self.0)
    }
}

impl From<[u8; 32]> for Digest {
    fn from(sha256: [u8; 32]) -> Self {
        Self(sha256)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not a [`Digest`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a digest: expected `sha256:` and 64 hex digits")]
pub struct InvalidDigest(String);

impl FromStr for Digest {
    type Err = InvalidDigest;

    /// Also takes the bare hex digits, as `sha256sum` prints them.
    fn from_str(text: &str) -> Result<Self, InvalidDigest> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.strip_prefix("sha256:").unwrap_or(text), &mut bytes)
            .map_err(|_| InvalidDigest(text.to_owned()))?;
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for Digest {
    type Error = InvalidDigest;

    fn try_from(text: String) -> Result<Self, InvalidDigest> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

/// The hash of one file of a skill. In a file with no NUL byte, CRLF counts as LF.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileHash([u8; 32]);

impl FileHash {
    /// Hashes a file that is in memory. [`FileHasher`] hashes a stream.
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = FileHasher::default();
        hasher.update(bytes);
        hasher.finish()
    }
}

/// Computes a [`FileHash`] from a stream.
#[derive(Debug, Clone, Default)]
#[doc(hidden)]
pub struct FileHasher {
    raw: Sha256,
    /// Forked from `raw` at the first carriage return, so that most files are hashed once.
    as_text: Option<Sha256>,
    is_binary: bool,
    held_return: bool,
}

impl FileHasher {
    /// Takes the next bytes of the file.
    pub fn update(&mut self, bytes: &[u8]) {
        self.is_binary = self.is_binary || memchr(0, bytes).is_some();
        if !self.is_binary && (self.as_text.is_some() || memchr(b'\r', bytes).is_some()) {
            let as_text = self.as_text.get_or_insert_with(|| self.raw.clone());
            for piece in bytes.split_inclusive(|&byte| byte == b'\r') {
                if self.held_return && !piece.starts_with(b"\n") {
                    as_text.update(b"\r");
                }
                self.held_return = piece.ends_with(b"\r");
                as_text.update(piece.strip_suffix(b"\r").unwrap_or(piece));
            }
        }
        self.raw.update(bytes);
    }

    /// The hash of all the bytes taken.
    pub fn finish(self) -> FileHash {
        let hasher = match self.as_text.filter(|_| !self.is_binary) {
            Some(as_text) if self.held_return => as_text.chain_update(b"\r"),
            Some(as_text) => as_text,
            None => self.raw,
        };
        FileHash(hasher.finalize().into())
    }
}

impl io::Write for FileHasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
