//! Bytes as text, and the characters in text that a reader cannot see.

use std::borrow::Cow;

use memchr::memchr;

use crate::diagnostic::Diagnostic;

/// Bytes that are not text in an encoding that we read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("not valid UTF-8; save the file as UTF-8")]
#[non_exhaustive]
pub struct NotText {
    /// The line of the first bad byte, counted from 1.
    pub line: usize,
}

/// Reads UTF-8, or the encoding that a byte-order mark names. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // As for git, a NUL near the start marks a binary file. Further down, real skills have strays.
    let early_nul = || memchr(0, &text.as_bytes()[..text.floor_char_boundary(4096)]);
    let bad = if malformed { text.find(char::REPLACEMENT_CHARACTER) } else { early_nul() };
    match bad {
        Some(offset) => Err(NotText { line: line_at(&text, offset) }),
        None => Ok(text),
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Text that is safe to show: control and invisible characters are spelled out, as `\u{1b}`.
///
/// Line feeds and tabs stay, and CRLF becomes a line feed.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c == '\r' || invisible_kind(c).is_some();
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_unsafe(character) {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// A warning for each kind of character that a model reads and a reviewer does not see.
///
/// The joiners and selectors that emoji and some scripts need are not among them.
#[doc(hidden)]
pub fn invisible_characters(text: &str) -> Vec<Diagnostic> {
    let mut kinds = Vec::new();
    let mut warnings = Vec::new();
    for (offset, character) in unusual_characters(text) {
        let Some(kind) = invisible_kind(character) else { continue };
        if kinds.contains(&kind) || is_in_flag(text, offset) {
            continue;
        }
        kinds.push(kind);
        let message = format!(
            "contains invisible {kind} (U+{:04X}), which can hide text from a reviewer",
            u32::from(character)
        );
        warnings.push(
            Diagnostic::warning("invisible-characters", message).at_line(line_at(text, offset)),
        );
    }
    warnings
}

/// Every character that is not plain ASCII, and some that are, with their offsets.
fn unusual_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    const BLOCK: usize = 64;
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') | (*byte == b'\n');
    let blocks = (0..).step_by(BLOCK).zip(text.as_bytes().chunks(BLOCK));
    // Without an early exit, a block is checked many bytes at a time.
    let unusual =
        blocks.filter(move |(_, block)| !block.iter().fold(true, |all, it| all & is_plain(it)));
    unusual.flat_map(|(start, block)| {
        let [start, end] = [start, start + block.len()].map(|at| text.ceil_char_boundary(at));
        text[start..end].char_indices().map(move |(at, character)| (start + at, character))
    })
}

fn invisible_kind(character: char) -> Option<&'static str> {
    match character {
        ' '..='~' | '\n' | '\r' | '\t' => None,
        '\u{E0000}'..='\u{E007F}' => Some("Unicode tag characters"),
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => Some("bidirectional overrides"),
        '\u{200B}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' => Some("zero-width characters"),
        _ => character.is_control().then_some("control characters"),
    }
}

/// The flags of England, Scotland and Wales are the only emoji spelled with tag characters.
fn is_in_flag(text: &str, offset: usize) -> bool {
    const FLAGS: [&str; 3] = [
        "🏴\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
        "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
        "🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
    ];
    // A flag is seven characters of four bytes each.
    (1..7).any(|back| {
        let from_start = offset.checked_sub(4 * back).and_then(|start| text.get(start..));
        from_start.is_some_and(|rest| FLAGS.iter().any(|flag| rest.starts_with(flag)))
    })
}

#[cfg(test)]
mod tests {
    use super::invisible_characters;

    #[test]
    fn an_invisible_character_is_found_wherever_a_block_ends() {
        for before in 0..200 {
            for hidden in ["\u{1b}", "\u{85}", "\u{200B}", "\u{E0041}"] {
                let text = format!("{}{hidden}{}", "a".repeat(before), "b".repeat(before % 70));
                assert_eq!(invisible_characters(&text).len(), 1, "{text:?}");
            }
        }
    }
}
