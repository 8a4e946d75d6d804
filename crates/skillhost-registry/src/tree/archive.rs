//! Zip and tar archives, and a lone `SKILL.md`.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use skillhost_format::{SKILL_FILE, is_ignored};
use tar::EntryType;

use super::unpacked::Unpacked;
use super::{Kind, NOT_A_FILE, NOT_UTF8, Tree, join};
use crate::context::Context;
use crate::error::{Result, SourceError};

/// A tar's headers and long names are read into memory, and may be compressed a thousandfold.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// What a file is, by its first bytes. Names and content types are too often wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Zip,
    Gzip,
    Tar,
    Json,
    Html,
    Text,
}

impl Format {
    pub(super) fn of(start: &[u8]) -> Self {
        let text = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start).trim_ascii_start();
        let begins =
            |tag: &[u8]| text.get(..tag.len()).is_some_and(|text| text.eq_ignore_ascii_case(tag));
        match start {
            [b'P', b'K', 3 | 5, ..] => Self::Zip,
            [0x1f, 0x8b, ..] => Self::Gzip,
            _ if start.get(257..262) == Some(b"ustar") => Self::Tar,
            _ if begins(b"{") => Self::Json,
            _ if begins(b"<!doctype") || begins(b"<html") || begins(b"<?xml") => Self::Html,
            _ => Self::Text,
        }
    }
}

impl Tree {
    /// An archive's files, less the one folder that may wrap them all.
    pub(crate) fn of_archive(context: &Context, url: &str, file: &Path) -> Result<Self> {
        let mut unpacked = Unpacked::new(context, url);
        let is_markdown =
            url.split('?').next().is_some_and(|path| path.to_lowercase().ends_with(".md"));
        unpacked.add_archive(file, "", is_markdown)?;
        let tree = unpacked.into_tree();
        let mut top = tree.entries(&tree.top)?;
        top.retain(|entry| !is_ignored(entry.name()));
        match top.as_slice() {
            [wrapper] if wrapper.kind == Kind::Folder => tree.subtree(&wrapper.path),
            _ => Ok(tree),
        }
    }
}

impl Unpacked {
    /// Unpacks `path` beneath the folder `under`.
    pub(super) fn add_archive(
        &mut self,
        path: &Path,
        under: &str,
        is_markdown: bool,
    ) -> Result<()> {
        let mut file = BufReader::new(fs_err::File::open(path)?);
        let start = file.fill_buf()?;
        let is_markdown = is_markdown || start.starts_with(b"---");
        let outcome = match Format::of(start) {
            Format::Zip => self.add_zip(file, under),
            Format::Gzip => self.add_tar(MultiGzDecoder::new(file), under),
            Format::Tar => self.add_tar(file, under),
            Format::Text if is_markdown => {
                let size = file.get_ref().metadata()?.len();
                self.add(&join(under, SKILL_FILE), Kind::File { executable: false }, size, file)
            }
            Format::Html => {
                Err(SourceError::unreadable(&self.url, "is an HTML page, not an archive"))
            }
            _ => Err(SourceError::unreadable(&self.url, "is not a zip, a tar or a SKILL.md")),
        };
        outcome.map_err(|error| match error {
            SourceError::Io(error) if error.raw_os_error().is_none() => {
                SourceError::unreadable(&self.url, format!("is a damaged archive: {error}"))
            }
            other => other,
        })
    }

    fn add_zip(&mut self, mut file: BufReader<fs_err::File>, under: &str) -> Result<()> {
        // Folders have entries too.
        self.context.check_pack_files(&self.url, zip64_entries(&mut file)? / 2)?;
        let mut zip = zip::ZipArchive::new(file).map_err(io::Error::from)?;
        let claimed = zip.decompressed_size().unwrap_or(0);
        self.context.check_pack_bytes(&self.url, claimed.try_into().unwrap_or(u64::MAX))?;
        let files = zip.file_names().flatten().filter(|name| !name.ends_with('/'));
        self.context.check_pack_files(&self.url, files.count())?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(io::Error::from)?;
            // Windows PowerShell writes its own separator.
            let path = entry.name().map_err(io::Error::from)?.replace('\\', "/");
            let kind = match entry.unix_mode() {
                _ if entry.is_symlink() => Kind::Link,
                mode => Kind::File { executable: mode.is_some_and(|mode| mode & 0o100 != 0) },
            };
            if self.is_wanted(&path)? && !path.ends_with('/') {
                self.add(&join(under, &path), kind, entry.size(), entry)?;
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, tar: impl Read, under: &str) -> Result<()> {
        let allowance = Cell::new(MAX_HEADER_BYTES);
        let mut tar = tar::Archive::new(Rationed(tar, &allowance));
        let mut bytes = 0_u64;
        for (count, entry) in tar.entries()?.enumerate() {
            let entry = entry?;
            // What is skipped must be inflated all the same.
            bytes = bytes.saturating_add(entry.size());
            self.context.check_pack_bytes(&self.url, bytes)?;
            self.context.check_pack_files(&self.url, count / 2)?;
            allowance.set(entry.size().saturating_add(MAX_HEADER_BYTES));

            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let (path, header) = (join(under, &name), entry.header());
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            match header.entry_type() {
                _ if !self.is_wanted(&name)? => {}
                EntryType::Directory | EntryType::XGlobalHeader => {}
                _ if name.as_bytes() != &*entry.path_bytes() => {
                    self.add(&path, NOT_UTF8, 0, io::empty())?
                }
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    let executable = header.mode().is_ok_and(|mode| mode & 0o100 != 0);
                    self.add(&path, Kind::File { executable }, entry.size(), entry)?;
                    allowance.set(MAX_HEADER_BYTES);
                }
                EntryType::Symlink => self.add(&path, Kind::Link, target.len() as u64, &*target)?,
                EntryType::Link => {
                    self.add_hard_link(&path, &join(under, &String::from_utf8_lossy(&target)))?
                }
                _ => self.add(&path, NOT_A_FILE, 0, io::empty())?,
            }
        }
        // The checksum of a gzip stream follows the tar's end.
        io::copy(&mut tar.into_inner().0.take(MAX_HEADER_BYTES), &mut io::sink())?;
        Ok(())
    }

    /// False for the resource forks that macOS slips into archives.
    fn is_wanted(&self, path: &str) -> Result<bool> {
        Ok(!self.parts(path)?.iter().any(|part| *part == "__MACOSX" || part.starts_with("._")))
    }
}

/// How many entries a zip of over 65,535 claims. Opening it would read them all into memory.
fn zip64_entries(file: &mut (impl Read + Seek)) -> io::Result<usize> {
    // Only a comment of at most 64 KiB may follow the closing records.
    let length = file.seek(SeekFrom::End(0))?;
    file.seek(SeekFrom::Start(length.saturating_sub(65 << 10)))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    let record = end.windows(40).rfind(|bytes| bytes.starts_with(b"PK\x06\x06\x2c\0\0\0"));
    let count = record.and_then(|record| record.last_chunk()).map_or(0, |&n| u64::from_le_bytes(n));
    Ok(count.try_into().unwrap_or(usize::MAX))
}

/// Fails once more has been read than is allowed.
struct Rationed<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(reader, allowance) = self;
        let count = reader.read(buffer)?;
        let left = allowance.get().checked_sub(count as u64);
        allowance.set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(count)
    }
}
