//! Bytes as text, and the characters in text that a reader cannot see.

use std::borrow::Cow;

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
    let early_nul = || text[..text.floor_char_boundary(4096)].find('\0');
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
    for (offset, character) in text.char_indices() {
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
