//! The one encoding of manifests, requests and replies: records, closed by `end=`.
//!
//! A record is `key=value\n` or, for any bytes at all, `key:length\nbytes\n`. Readers skip keys that
//! they do not know, which is how the ABI grows.

use std::fmt;

/// Changes only if a plugin must rely on something that older hosts would ignore.
pub const ABI: u32 = 1;

/// The key of a manifest's first record, whose value is the ABI number.
pub const MAGIC: &str = "skillhost-plugin";

/// Appends one record.
pub fn put(message: &mut Vec<u8>, key: &str, value: impl AsRef<[u8]>) {
    let value = value.as_ref();
    let head =
        if value.contains(&b'\n') { format!("{key}:{}\n", value.len()) } else { format!("{key}=") };
    message.extend_from_slice(head.as_bytes());
    message.extend_from_slice(value);
    message.push(b'\n');
}

/// The records of one message, up to its `end`.
#[derive(Debug)]
pub struct Records<'a> {
    rest: &'a [u8],
    finished: bool,
}

impl<'a> Records<'a> {
    /// Starts at the first record.
    pub fn new(message: &'a [u8]) -> Self {
        Self { rest: message, finished: false }
    }

    /// The bytes that have not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    fn read(&mut self) -> Option<(&'a str, &'a [u8])> {
        let key_length =
            self.rest.iter().position(|byte| !matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))?;
        let (key, rest) = self.rest.split_at(key_length);
        let (separator, rest) = rest.split_first().filter(|_| !key.is_empty())?;
        let (line, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        let (value, rest) = match separator {
            b'=' => (line, rest),
            b':' => {
                rest.get(1..)?.split_at_checked(std::str::from_utf8(line).ok()?.parse().ok()?)?
            }
            _ => return None,
        };
        self.rest = rest.strip_prefix(b"\n")?;
        Some((std::str::from_utf8(key).ok()?, value))
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<(&'a str, &'a [u8]), Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.finished {
            return None;
        }
        let record = self.read();
        self.finished = matches!(record, None | Some(("end", _)));
        match record {
            Some(("end", _)) => None,
            record => Some(record.ok_or(Malformed)),
        }
    }
}

/// The bytes are not records, or stop before `end`.
#[derive(Debug)]
pub struct Malformed;

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a record is malformed or cut short")
    }
}

impl std::error::Error for Malformed {}
