//! Git's framing: each packet begins with its length, in four hex digits.

use std::io::{self, BufRead, BufReader, Read};

use crate::error::{Result, SourceError};

pub(super) fn encode(lines: impl IntoIterator<Item: AsRef<str>>) -> String {
    let packet = |line: &str| format!("{:04x}{line}\n", line.len() + 5);
    lines.into_iter().map(|line| packet(line.as_ref())).collect()
}

/// A server's answer.
pub(super) struct Packets<'a, R> {
    source: &'a str,
    body: BufReader<R>,
    packet: Vec<u8>,
    /// How much of the packet has been handed on as part of a pack.
    taken: usize,
    is_flushed: bool,
}

impl<'a, R: Read> Packets<'a, R> {
    pub(super) fn new(source: &'a str, body: R) -> Self {
        let body = BufReader::with_capacity(1 << 16, body);
        Self { source, body, packet: Vec::new(), taken: 0, is_flushed: false }
    }

    /// Reads a list, which a flush packet must end: half a list of tags would pass for a whole one.
    pub(super) fn lines(mut self, mut take: impl FnMut(&str)) -> Result<()> {
        while self.advance()? {
            take(String::from_utf8_lossy(&self.packet).trim_end());
        }
        if self.is_flushed { Ok(()) } else { Err(self.cut_off("the list of refs is incomplete")) }
    }

    /// Moves on to the next packet of the pack, which is band 1. False at the end.
    pub(super) fn advance_in_pack(&mut self) -> Result<bool> {
        while self.advance()? {
            match self.packet.as_slice() {
                [1, _, ..] => {
                    self.taken = 1;
                    return Ok(true);
                }
                [3, message @ ..] => return Err(self.refusal(message)),
                _ => {}
            }
        }
        Ok(false)
    }

    pub(super) fn refusal(&self, message: &[u8]) -> SourceError {
        let message = String::from_utf8_lossy(message).trim().to_owned();
        SourceError::Git { url: self.source.to_owned(), message }
    }

    fn cut_off(&self, cause: &str) -> SourceError {
        SourceError::Interrupted { url: self.source.to_owned(), cause: cause.to_owned() }
    }

    /// Moves on to the next packet that holds data. False at the end.
    fn advance(&mut self) -> Result<bool> {
        self.taken = 0;
        self.packet.clear();
        while !self.body.fill_buf()?.is_empty() {
            self.read_packet(4)?;
            let digits = str::from_utf8(&self.packet).unwrap_or("");
            let length = usize::from_str_radix(digits, 16).map_err(|_| {
                SourceError::unreadable(self.source, "did not answer in git's protocol")
            })?;
            self.is_flushed = length == 0;
            self.read_packet(length.saturating_sub(4))?;
            match self.packet.strip_prefix(b"ERR ") {
                Some(message) => return Err(self.refusal(message)),
                None if self.packet.is_empty() => {}
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    fn read_packet(&mut self, length: usize) -> Result<()> {
        self.packet.resize(length, 0);
        self.body.read_exact(&mut self.packet).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.cut_off("it ends within a packet"),
            _ => error.into(),
        })
    }
}

/// The pack alone, once [`Packets::advance_in_pack`] has found its start.
impl<R: Read> Read for Packets<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken == self.packet.len() {
            self.advance_in_pack().map_err(io::Error::other)?;
        }
        let count = (&self.packet[self.taken..]).read(buffer)?;
        self.taken += count;
        Ok(count)
    }
}
