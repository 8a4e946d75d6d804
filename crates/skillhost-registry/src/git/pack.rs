//! Receiving a pack within the limits.
//!
//! A pack may unpack to a million times its size, and libgit2 bounds that only for a whole process.
//! So each object's header is read here, as the bytes pass on to libgit2's indexer.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use flate2::bufread::ZlibDecoder;
use git2::{ErrorClass, Indexer};

use super::objects::Want;
use crate::context::Context;
use crate::error::{Result, SourceError, within_limit};

const OFFSET_DELTA: u64 = 6;
const ID_DELTA: u64 = 7;

/// Adds the pack in `stream` to the folder `packs`. The packs of one fetch are limited together, by
/// the bytes that they have `unpacked` to.
pub(super) fn receive(
    context: &Context,
    source: &str,
    want: Want,
    stream: impl Read,
    (packs, unpacked): (&Path, &AtomicU64),
) -> Result<()> {
    let mut indexer = Indexer::new(None, packs, 0, false).map_err(io::Error::other)?;
    let most = context.limits.pack_bytes.saturating_add(1);
    let mut stream = stream.take(most);
    let mut own = 0_u64;
    let count = |size: u64| {
        own = own.wrapping_add(size);
        context.check_pack_bytes(source, unpacked.fetch_add(size, Relaxed).saturating_add(size))
    };
    let outcome = gauge(context, source, want, count, &mut stream, &mut indexer)
        .and_then(|()| Ok(indexer.commit().map(drop).map_err(io::Error::other)?));
    if outcome.is_err() {
        // It may be asked for again.
        unpacked.fetch_sub(own, Relaxed);
    }
    context.check_pack_bytes(source, most - stream.limit())?;
    outcome.map_err(|error| match error.unwrapped() {
        SourceError::Io(error) if !is_the_disks(&error) => {
            SourceError::Interrupted { url: source.to_owned(), cause: error.to_string() }
        }
        other => other,
    })
}

fn gauge(
    context: &Context,
    source: &str,
    want: Want,
    mut count: impl FnMut(u64) -> Result<()>,
    mut stream: impl Read,
    mut indexer: impl Write,
) -> Result<()> {
    let start @ [.., a, b, c, d] = bytes::<12>(&mut stream)?;
    let objects = u32::from_be_bytes([a, b, c, d]);
    // Folders and commits are objects too.
    context.check_pack_files(source, objects as usize / 4)?;
    indexer.write_all(&start)?;
    // The indexer inflates whatever it is given, so it may run only a little ahead.
    let pack = BufReader::with_capacity(16 << 10, Tee(stream, indexer));
    let a_file = format!("a file in {source}");
    let check_file = |size| within_limit(&a_file, size, "skill-bytes", context.limits.skill_bytes);

    let mut scrap = vec![0; 64 << 10];
    let mut object = ZlibDecoder::new(pack);
    for _ in 0..objects {
        let header = number(object.get_mut())?;
        let (kind, length) = ((header >> 4) & 7, (header & 15) | ((header >> 7) << 4));
        match kind {
            OFFSET_DELTA => _ = number(object.get_mut())?,
            ID_DELTA => _ = bytes::<20>(object.get_mut())?,
            _ => {}
        }
        let mut size = length;
        if kind >= OFFSET_DELTA {
            // A delta begins with the sizes of its base and its result, and both must fit in memory.
            let base = number(&mut object)?;
            size = size.max(number(&mut object)?);
            check_file(base.max(size))?;
        } else if matches!(want, Want::Blobs(_)) {
            check_file(size)?;
        }
        count(size)?;
        while object.read(&mut scrap)? > 0 {
            if object.total_out() > length {
                return Err(io::Error::other("an object is longer than it claims").into());
            }
        }
        object = ZlibDecoder::new(object.into_inner());
    }
    io::copy(object.get_mut(), &mut io::sink())?;
    Ok(())
}

fn bytes<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

/// Seven bits to a byte, lowest first; the eighth says that more follow.
fn number(from: &mut impl Read) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..63).step_by(7) {
        let [byte] = bytes(from)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(io::Error::other("a size is too long"))
}

fn is_the_disks(error: &io::Error) -> bool {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<git2::Error>());
    inner.is_some_and(|error| matches!(error.class(), ErrorClass::Os | ErrorClass::NoMemory))
}

struct Tee<R, W>(R, W);

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count > 0 {
            self.1.write_all(&buffer[..count])?;
        }
        Ok(count)
    }
}
