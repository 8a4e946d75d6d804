//! The frontmatter of two skills in three: lines of `key: text`, which need no YAML parser.
//!
//! Parsing is otherwise a third of the time of listing. Anything doubtful is left to the parser.

use super::node::Node;

/// The fields, if every line is one that YAML is sure to read the same way.
pub(super) fn fields(yaml: &str) -> Option<Vec<(String, Node)>> {
    let field = |line: &str| {
        let (key, value) = line.split_at(line.find(':')?);
        let value = value.strip_prefix(": ")?.trim_matches(' ');
        (is_key(key) && is_printable(value)).then_some(())?;
        Some((key.to_owned(), scalar(value)?))
    };
    yaml.split_terminator('\n').map(field).collect()
}

fn is_key(key: &str) -> bool {
    key.len() <= 64
        && key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

/// YAML refuses some characters, and takes others for line breaks.
fn is_printable(text: &str) -> bool {
    let is_special = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
    };
    // Without an early exit, the usual case is checked many bytes at a time.
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
        || !text.contains(is_special)
}

fn scalar(value: &str) -> Option<Node> {
    let quoted = |mark: char| {
        let inner = value.strip_prefix(mark)?.strip_suffix(mark)?;
        (!inner.contains(mark) && !inner.contains('\\')).then_some(inner)
    };
    let is_plain = || {
        value.starts_with(char::is_alphanumeric)
            && !(value.contains(": ") || value.contains(" #") || value.ends_with(':'))
            && !["true", "false", "null"].iter().any(|word| value.eq_ignore_ascii_case(word))
    };
    match value {
        "true" | "false" => Some(Node::Bool(value == "true")),
        _ if is_plain() => Some(Node::Text(value.into())),
        _ => quoted('"').or_else(|| quoted('\'')).map(|text| Node::Text(text.into())),
    }
}
