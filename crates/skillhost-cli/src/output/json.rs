//! JSON on one line, safe to show in a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

pub(super) fn write(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, EscapeControls))?;
    writeln!(out)
}

/// JSON must escape only the first 32 control characters, but terminals obey the others too.
struct EscapeControls;

impl Formatter for EscapeControls {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.is_ascii() {
            return out.write_all(text.as_bytes());
        }
        let mut written = 0;
        for (at, control) in text.char_indices().filter(|(_, character)| character.is_control()) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
