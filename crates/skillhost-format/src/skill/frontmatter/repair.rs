//! Mends frontmatter that is not YAML, one key at a time, so that the sound keys keep their meaning.

use super::node::{Node, same_key};
use super::yaml::Parser;
use crate::diagnostic::Diagnostic;

/// A key and its value as written: one line, and those indented beneath it.
pub(crate) struct Entry<'a> {
    /// Counted from 0 within the block.
    pub(crate) line: usize,
    /// Where `text` starts within the block.
    pub(crate) offset: usize,
    pub(crate) text: &'a str,
}

/// Splits a block at each line that starts a key, no deeper than the first one.
pub(crate) fn entries(block: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut margin = usize::MAX;
    let mut offset = 0;
    for (line, text) in block.split_inclusive('\n').enumerate() {
        let content = text.trim_start();
        let indent = text.len() - content.len();
        let is_filler = content.is_empty() || content.starts_with('#');
        let starts_key = !is_filler && indent <= margin && split_key(content).is_some();
        match entries.last_mut() {
            Some(entry) if !starts_key => entry.text = &block[entry.offset..offset + text.len()],
            None if is_filler => {}
            _ => {
                margin = if starts_key { indent } else { margin };
                entries.push(Entry { line, offset, text });
            }
        }
        offset += text.len();
    }
    entries
}

fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once(':')?;
    let key = unquoted(key.trim());
    let is_word = key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
    (is_word && !key.is_empty() && !value.starts_with("//")).then_some((key, value))
}

fn unquoted(text: &str) -> &str {
    ['"', '\''].iter().find_map(|&q| text.strip_prefix(q)?.strip_suffix(q)).unwrap_or(text)
}

impl<'a> Entry<'a> {
    pub(crate) fn key(&self) -> Option<&'a str> {
        split_key(self.text).map(|(key, _)| key)
    }

    pub(crate) fn has_key(&self, wanted: &str) -> bool {
        self.key().is_some_and(|key| same_key(key, wanted))
    }

    fn value(&self) -> &'a str {
        split_key(self.text).map_or(self.text, |(_, value)| value)
    }

    /// The value on one line, less one outer pair of quotes or a block indicator.
    pub(crate) fn plain_text(&self) -> String {
        let mut lines = self.value().lines().map(str::trim).peekable();
        lines.next_if(|first| matches!(*first, "|" | "|-" | "|+" | ">" | ">-" | ">+"));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        unquoted(&lines.join(" ")).to_owned()
    }

    /// Whether YAML takes the end of an unquoted value for a comment.
    pub(crate) fn is_cut_by_comment(&self) -> bool {
        let value = self.value();
        !value.trim_start().starts_with(['"', '\'', '|', '>'])
            && value.lines().enumerate().any(|(index, line)| {
                let line = if index == 0 { line } else { line.trim_start() };
                !(index > 0 && line.starts_with('#')) && line.contains(" #")
            })
    }

    /// The lines beneath the key, if they are keys themselves.
    fn nested_block(&self) -> Option<&'a str> {
        let (same_line, beneath) = self.value().split_once('\n')?;
        let holds_keys = entries(beneath).first().is_some_and(|e| split_key(e.text).is_some());
        (same_line.trim().is_empty() && holds_keys).then_some(beneath)
    }
}

/// Reads each entry by itself. One that is not YAML is taken as plain text, with a warning.
pub(super) fn mend(
    yaml: &str,
    first_line: usize,
    parser: &mut Parser,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(String, Node)>, Diagnostic> {
    let mut mender = Mender { parser, warnings };
    let fields = mender.block(yaml, first_line, 0)?;
    if mender.warnings.is_empty() {
        mender
            .warn(first_line, "the frontmatter is not valid YAML, and was read key by key".into());
    }
    Ok(fields)
}

struct Mender<'a, 'l> {
    parser: &'a mut Parser<'l>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Mender<'_, '_> {
    fn block(
        &mut self,
        block: &str,
        first_line: usize,
        depth: usize,
    ) -> Result<Vec<(String, Node)>, Diagnostic> {
        self.parser.check_depth(depth)?;
        let mut fields = Vec::new();
        for entry in entries(block) {
            let line = first_line + entry.line;
            if let Some(sound) = self.parser.parse_map(entry.text)? {
                fields.extend(sound);
            } else if let Some(key) = entry.key() {
                let value = match entry.nested_block() {
                    Some(nested) => Node::Map(self.block(nested, line + 1, depth + 1)?),
                    None => {
                        let cause = "is not valid YAML, and was read as plain text";
                        let cure = if entry.text.lines().any(|line| line.starts_with('\t')) {
                            "indent it with spaces, not tabs"
                        } else {
                            "quote it"
                        };
                        self.warn(line, format!("the value of `{key}` {cause}; {cure}"));
                        Node::Text(entry.plain_text())
                    }
                };
                fields.push((key.to_owned(), value));
            } else {
                self.warn(line, "this is not a `key: value` line, and was skipped".into());
            }
        }
        Ok(fields)
    }

    fn warn(&mut self, line: usize, message: String) {
        self.warnings.push(Diagnostic::warning("yaml-mended", message).at_line(line));
    }
}
