//! A file of the cache that is read a piece at a time.
//!
//! Each piece starts with a hash of the rest of it, so damage shows without reading the whole file.
//! The last piece is a table that says where the others lie, and the file ends with its offset.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::stamp::Stamp;

/// A file up to this size is read whole, so that a small catalog holds no file open.
const SMALL_BYTES: u64 = 128 << 10;

/// Where a piece lies.
pub(crate) type Span = Range<u32>;

#[derive(Debug)]
pub(crate) struct Pieces {
    bytes: Bytes,
    length: u32,
}

#[derive(Debug)]
enum Bytes {
    File(File),
    Memory(Vec<u8>),
}

/// A piece that has passed its check.
pub(crate) struct Piece(Vec<u8>);

impl Pieces {
    /// With its table. It stays readable if the file is replaced.
    pub(crate) fn open<T: DeserializeOwned>(path: &Path) -> io::Result<(Self, T)> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > SMALL_BYTES {
            return Self::with_table(Bytes::File(file), length);
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Self::in_memory(bytes)
    }

    pub(crate) fn in_memory<T: DeserializeOwned>(bytes: Vec<u8>) -> io::Result<(Self, T)> {
        let length = bytes.len() as u64;
        Self::with_table(Bytes::Memory(bytes), length)
    }

    fn with_table<T: DeserializeOwned>(bytes: Bytes, length: u64) -> io::Result<(Self, T)> {
        let length = u32::try_from(length).map_err(damaged)?;
        let this = Self { bytes, length };
        let end = length.saturating_sub(size_of::<u32>() as u32);
        let start = this.read(&(end..length))?.try_into().map_err(damaged)?;
        let table = this.piece(&(u32::from_le_bytes(start)..end))?.decode()?;
        Ok((this, table))
    }

    pub(crate) fn piece(&self, span: &Span) -> io::Result<Piece> {
        let bytes = self.read(span)?;
        let is_whole = bytes.split_first_chunk().is_some_and(|(sum, rest)| *sum == checksum(rest));
        if is_whole { Ok(Piece(bytes)) } else { Err(damaged(())) }
    }

    #[cfg(feature = "search")]
    pub(crate) fn size(&self) -> u32 {
        self.length
    }

    fn read(&self, span: &Span) -> io::Result<Vec<u8>> {
        match &self.bytes {
            _ if span.is_empty() || span.end > self.length => Err(damaged(())),
            Bytes::File(file) => skillhost_system::read_at(file, span.start.into(), span.len()),
            Bytes::Memory(bytes) => Ok(bytes[span.start as usize..span.end as usize].to_vec()),
        }
    }
}

impl Piece {
    pub(crate) fn decode<'a, T: Deserialize<'a>>(&'a self) -> io::Result<T> {
        postcard::from_bytes(self.content()).map_err(damaged)
    }

    pub(crate) fn content(&self) -> &[u8] {
        &self.0[size_of::<u64>()..]
    }
}

/// Such a file in the making.
#[derive(Default)]
pub(crate) struct Draft(Vec<u8>);

impl Draft {
    pub(crate) fn add(&mut self, piece: &impl Serialize) -> io::Result<Span> {
        let (start, content) =
            (self.0.len(), postcard::to_stdvec(piece).map_err(io::Error::other)?);
        self.0.extend(checksum(&content));
        self.0.extend(content);
        Ok(start as u32..u32::try_from(self.0.len()).map_err(io::Error::other)?)
    }

    #[cfg(feature = "search")]
    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn finish(mut self, table: &impl Serialize) -> io::Result<Vec<u8>> {
        let start = self.add(table)?.start;
        self.0.extend(start.to_le_bytes());
        Ok(self.0)
    }
}

/// Where the cache keeps what was learnt from these paths in this manner. A change to how a header is
/// read, or to what is kept, takes a new number.
pub(crate) fn stored_file(cache: &Path, paths: &[&Path], manner: &str) -> PathBuf {
    let paths = paths.iter().map(|path| path.as_os_str().as_encoded_bytes());
    let name = paths.fold(Stamp::default(), Stamp::bytes);
    let name = name.bytes(env!("CARGO_PKG_VERSION")).bytes(manner).finish();
    cache.join("headers-v3").join(format!("{name:016x}"))
}

fn checksum(content: &[u8]) -> [u8; 8] {
    Stamp::default().bytes(content).finish().to_le_bytes()
}

pub(crate) fn damaged<T>(_cause: T) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a file of the cache is damaged")
}
