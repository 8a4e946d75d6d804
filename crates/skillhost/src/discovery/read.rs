//! Reads as little of a skill as it takes to list it.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use skillhost_format::{CODEX_POLICY_FILE, Diagnostic, Header, Limits};

use crate::skill::{OnDisk, Shape};
use crate::stamp::Stamp;

/// Enough for nearly every frontmatter, in one system call.
const START_BYTES: usize = 4096;

/// A skill on disk.
pub(crate) struct Found {
    pub(crate) header: Header,
    pub(crate) place: OnDisk,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// Reads the header of the skill at `place`, whose file has this `metadata`.
pub(super) fn read(
    mut place: OnDisk,
    metadata: &Metadata,
    limits: &Limits,
) -> Result<Found, Diagnostic> {
    let (mut header, warnings) =
        header(&place, metadata, limits).map_err(|error| error.in_file(&place.path))?;
    let mut warnings: Vec<_> =
        warnings.into_iter().map(|warning| warning.in_file(&place.path)).collect();
    if place.shape != Shape::Loose {
        let policy = place.path.with_file_name(CODEX_POLICY_FILE);
        if policy.metadata().is_ok_and(|policy| policy.is_file()) {
            // A policy that cannot be read must count as closed, as one that is not text does.
            let bytes = read_up_to(&policy, limits.skill_md_bytes).unwrap_or(vec![0]);
            warnings.extend(header.apply_codex_policy(&bytes, limits).map(|w| w.in_file(policy)));
        }
    }
    place.stamp = stamp(metadata);
    Ok(Found { header, place, warnings })
}

fn header(
    place: &OnDisk,
    metadata: &Metadata,
    limits: &Limits,
) -> Result<(Header, Vec<Diagnostic>), Diagnostic> {
    if !metadata.is_file() {
        let message = "it is not a regular file, but a pipe, a device or a folder";
        return Err(Diagnostic::error("not-a-file", message));
    }
    let mut file = File::open(place.real_file()).map_err(unreadable)?;
    let mut start = [0; START_BYTES];
    let length = file.read(&mut start).map_err(unreadable)?;
    let start = &start[..length];
    if length as u64 == metadata.len() {
        return Header::parse(start, place.naming(), limits);
    }
    if metadata.len() <= limits.skill_md_bytes
        && let Some(parsed) = Header::parse_start(start, place.naming(), limits)
    {
        return Ok(parsed);
    }
    Header::parse(&place.skill_md(limits).map_err(unreadable)?, place.naming(), limits)
}

pub(super) fn unreadable(error: impl ToString) -> Diagnostic {
    Diagnostic::error("unreadable", error.to_string())
}

fn read_up_to(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Changes when the file does. Its length and modification time can be put back, but its inode and
/// change time cannot.
#[cfg(unix)]
fn stamp(metadata: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    let times = [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()];
    let stamp = Stamp::default().number(metadata.len()).number(metadata.ino());
    times.into_iter().fold(stamp, Stamp::number).finish()
}

#[cfg(not(unix))]
fn stamp(metadata: &Metadata) -> u64 {
    let modified = metadata.modified().unwrap_or(std::time::UNIX_EPOCH);
    let since = modified.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    Stamp::default().number(metadata.len()).bytes(since.as_nanos().to_le_bytes()).finish()
}
