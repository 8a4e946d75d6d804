//! A long result in parts, for a client that would otherwise cut it.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

const ARGUMENT: &str = "part";
/// More than the note that ends a part takes.
const NOTE_BYTES: usize = 250;

/// The schema of the argument that asks for a later part, by its name.
pub(super) fn parameter() -> (String, Value) {
    let description = "Which part of a long result, when the one before says that there are more.";
    (ARGUMENT.to_owned(), json!({"type": "integer", "description": description}))
}

/// Takes the number of the wanted part out of a call's arguments.
pub(super) fn wanted(arguments: &mut JsonObject) -> Result<usize, String> {
    let number = match arguments.remove(ARGUMENT) {
        None | Some(Value::Null) => Some(1),
        Some(Value::String(text)) => text.parse().ok(),
        Some(other) => serde_json::from_value(other).ok(),
    };
    number.filter(|&number| number > 0).ok_or(format!("`{ARGUMENT}` must be a number from 1 up"))
}

/// One part of `tool`'s result, in at most `most` bytes. A result that fits is left as it is.
pub(super) fn part(text: &str, number: usize, most: usize, tool: &str) -> Result<String, String> {
    let mut parts = Vec::new();
    let mut rest = text;
    while text.len() > most && rest.len() > most - NOTE_BYTES {
        let (part, after) = split(rest, most - NOTE_BYTES);
        parts.push(part);
        rest = after;
    }
    parts.push(rest);
    let count = parts.len();
    let part = parts.get(number - 1);
    let part = part.ok_or_else(|| format!("there is no part {number}; the last is {count}"))?;
    Ok(if count == 1 {
        text.to_owned()
    } else if number == count {
        format!("{part}\n[Part {number} of {count}.]")
    } else {
        format!(
            "{part}\n[Part {number} of {count}. Before you go on, call `{tool}` again with the \
             same arguments and `{ARGUMENT}: {}`.]",
            number + 1
        )
    })
}

/// At most `most` bytes and the rest, split after a line where that wastes little.
pub(super) fn split(text: &str, most: usize) -> (&str, &str) {
    if text.len() <= most {
        return (text, "");
    }
    let limit = text.floor_char_boundary(most);
    let line_end = text[..limit].rfind('\n').map(|at| at + 1).filter(|&end| end > limit / 2);
    text.split_at(line_end.unwrap_or(limit))
}
