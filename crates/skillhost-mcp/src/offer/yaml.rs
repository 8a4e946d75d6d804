//! The part of YAML that every client of the Skills extension reads alike.
//!
//! The official Python and TypeScript clients each have a small YAML reader of their own. Between
//! them they refuse anchors, aliases and tags, quotes and brackets that span lines, and keys that
//! are not text; and they take `007` for a number where our reader does not.

use serde_json::{Map, Value};

/// The Python client takes 65,536 characters of frontmatter, its first `---` included.
pub(super) const MOST_BYTES: usize = 65_000;
/// Both clients stop at 32 levels.
const MOST_DEPTH: usize = 30;
/// YAML allows a key 1,024 characters, and one of ours may take six once it is escaped.
const LONGEST_KEY: usize = 170;

/// The fields of `yaml`, if every client would read the same ones.
pub(super) fn read(yaml: &str) -> Option<Map<String, Value>> {
    if yaml.len() > MOST_BYTES || !is_common_syntax(yaml) {
        return None;
    }
    // YAML's own type refuses a repeated key, which JSON's would let through.
    let yaml: serde_yaml::Value = serde_yaml::from_str(yaml).ok()?;
    let fields: Map<_, _> = serde_json::from_value(serde_json::to_value(yaml).ok()?).ok()?;
    fields.iter().all(|(key, value)| is_common_field(key, value, 1)).then_some(fields)
}

/// One field as every client reads it back, unless it has no such form.
pub(super) fn write(key: &str, value: &Value) -> Option<String> {
    if !is_common_field(key, value, 1) {
        return None;
    }
    let field = Map::from_iter([(key.to_owned(), value.clone())]);
    let usual = serde_yaml::to_string(&field).ok().filter(|yaml| read(yaml) == Some(field));
    // JSON is YAML too, and though it is harder to read, it leaves no doubt about a value's type.
    Some(usual.unwrap_or_else(|| format!("{}: {}\n", json(&key.into()), json(value))))
}

fn json(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        if is_disputed(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}

/// Some readers refuse these characters, or take them for the end of a line.
fn is_disputed(character: char) -> bool {
    character.is_control() && character != '\t'
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

fn is_common_field(key: &str, value: &Value, depth: usize) -> bool {
    // In JavaScript, this key would set an object's prototype.
    key != "__proto__" && key.len() <= LONGEST_KEY && is_common_value(value, depth)
}

fn is_common_value(value: &Value, depth: usize) -> bool {
    depth <= MOST_DEPTH
        && match value {
            Value::Array(items) => items.iter().all(|item| is_common_value(item, depth + 1)),
            Value::Object(map) => map.iter().all(|(key, it)| is_common_field(key, it, depth + 1)),
            _ => true,
        }
}

/// Whether valid YAML keeps to the common forms. A wrong "no" only has the text written anew, so
/// this knows the usual forms and refuses the rest.
fn is_common_syntax(yaml: &str) -> bool {
    // Lines that are indented further than this continue a text, and hold no syntax.
    let mut text_column = usize::MAX;
    for line in yaml.lines() {
        let mut rest = line.trim_start_matches(' ');
        if rest.starts_with('\t') || line.contains(is_disputed) {
            return false;
        }
        let mut column = line.len() - rest.len();
        if rest.is_empty() || column > text_column {
            continue;
        }
        text_column = usize::MAX;
        if rest.starts_with('#') {
            continue;
        }
        let mut parent = None;
        while let Some(item) = rest.strip_prefix("- ").or((rest == "-").then_some("")) {
            parent = Some(column);
            rest = item.trim_start_matches(' ');
            column = line.len() - rest.len();
        }
        let pair = rest.split_once(": ").or_else(|| Some((rest.strip_suffix(':')?, "")));
        if let Some((_, value)) = pair.filter(|(key, _)| is_common_key(key)) {
            parent = Some(column);
            rest = value.trim_start_matches(' ');
        }
        if rest.is_empty() || rest.starts_with('#') {
            continue;
        }
        if !is_common_scalar(rest) || parent.is_none() && column == 0 {
            return false;
        }
        text_column = parent.unwrap_or(usize::MAX);
    }
    true
}

fn is_common_key(key: &str) -> bool {
    let is_word = |word| key.eq_ignore_ascii_case(word);
    key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && key.chars().all(|c| c.is_alphanumeric() || "-_./ ".contains(c))
        && !key.ends_with(' ')
        && !["true", "false", "null"].into_iter().any(is_word)
}

/// Whether a value that starts with this line is one of the common forms.
fn is_common_scalar(line: &str) -> bool {
    let uncommented = line.split(" #").next().unwrap_or(line).trim_end_matches(' ');
    if line.starts_with(['"', '\'']) {
        // It parses alone only if its quote closes on this line. YAML allows a comment to touch
        // the quote, and the TypeScript client does not.
        let is_closed = |text: &str| {
            text.ends_with(&line[..1])
                && serde_yaml::from_str::<Vec<String>>(&format!("[{text}]")).is_ok()
        };
        is_closed(line.trim_end_matches(' ')) || is_closed(uncommented)
    } else if line.starts_with(['[', '{']) {
        let items = uncommented.strip_prefix('[').and_then(|list| list.strip_suffix(']'));
        let is_item =
            |item: &str| !item.contains(['[', ']', '{', '}', ':', '#']) && is_common_scalar(item);
        serde_json::from_str::<Value>(uncommented).is_ok() && !uncommented.contains("\\u")
            || items.is_some_and(|items| items.split(',').map(str::trim).all(is_item))
    } else if line.starts_with(['|', '>']) {
        matches!(&uncommented[1..], "" | "+" | "-")
    } else {
        !line.starts_with(['&', '*', '!', '?', ':', '-'])
            && !uncommented.contains(": ")
            && !uncommented.ends_with(':')
            && !uncommented.contains('\t')
            && !is_disputed_number(uncommented)
            || uncommented.parse::<i32>().is_ok_and(|number| number.to_string() == uncommented)
    }
}

/// Readers agree on a number that is written as JSON writes it. They differ on `007`, `0b1`,
/// `1e999` and `.inf`.
fn is_disputed_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches('+').to_ascii_lowercase();
    let is_numeric = unsigned.parse::<f64>().is_ok()
        || ["0x", "0o", "0b", ".inf", ".nan"].iter().any(|start| unsigned.starts_with(start));
    is_numeric && !serde_json::from_str::<f64>(text).is_ok_and(|number| number.abs() < 1e15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_forms_are_common() {
        for yaml in [
            "a: Plain, with *stars* & more\nb: 1.5 # why\nc: -3\nd: true\ne:\n",
            "a: \"It's: quoted\"\r\nb: 'It''s #1'\r\nc: 'd' # why\r\n",
            "a: >-\n  *Folded*: text\n\n  - more\nb: |\n  &kept\n",
            "a: Starts here\n  and goes on\n",
            "a: [one, \"two\", 3]\nb: {\"c\": [1]}\nc: []\n",
            "# About\na:\n  - b: 1\n    c: 2\n  - d\ne:\n- f\n",
        ] {
            assert!(read(yaml).is_some(), "{yaml}");
        }
    }

    #[test]
    fn what_a_client_refuses_or_reads_otherwise_is_not() {
        for yaml in [
            "a: &x 1\nb: *x\n",
            "a: !!str 1\n",
            "a:\n  - &x b\n",
            "a: [*x]\n",
            "id: 007\n",
            "id: [007]\n",
            "a: 0b1\n",
            "a: .inf\n",
            "a: 1e999\n",
            "a: \"two\n  lines\"\n",
            "a: [two,\n  lines]\n",
            "a: |2\n   indented\n",
            "404: missing\n",
            "a:\n  true: b\n",
            "__proto__: a\n",
            "a: b\u{2028}c\n",
            "a: 1\na: 2\n",
            "a: 1\n...\n",
        ] {
            assert_eq!(read(yaml), None, "{yaml}");
        }
    }

    #[test]
    fn a_field_is_written_as_json_only_if_it_must_be() {
        assert_eq!(write("a", &"Plain text".into()).as_deref(), Some("a: Plain text\n"));
        assert_eq!(write("a", &"b\u{2028}c".into()).as_deref(), Some("\"a\": \"b\\u2028c\"\n"));
        assert_eq!(write("__proto__", &"a".into()), None);
    }
}
