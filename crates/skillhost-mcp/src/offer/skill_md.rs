//! A `SKILL.md` as the Skills extension wants it.
//!
//! A client checks the listed frontmatter against the specification, and one bad entry fails its
//! whole list. It then parses the file, and refuses it unless it reads the same fields. So a file
//! that would fail either check is served with its frontmatter written anew.

use serde_json::{Map, Value};
use skillhost::format::SKILL_FILE;
use skillhost::{Error, Skill};

use super::yaml;

/// The most characters that the specification allows these fields.
const LONGEST_DESCRIPTION: usize = 1024;
const LONGEST_COMPATIBILITY: usize = 500;

pub(super) struct SkillMd {
    pub(super) bytes: Vec<u8>,
    /// With a `name` and a `description`.
    pub(super) frontmatter: Map<String, Value>,
}

impl SkillMd {
    /// `name` is the one in the file's URI, which the frontmatter must repeat.
    pub(super) fn of(skill: &Skill, name: &str) -> Result<Self, Error> {
        let bytes = skill.read_file(SKILL_FILE)?;
        match frontmatter(&bytes).filter(|written| conforms(written, name)) {
            Some(frontmatter) => Ok(Self { bytes, frontmatter }),
            None => Self::rewritten(skill, name),
        }
    }

    fn rewritten(skill: &Skill, name: &str) -> Result<Self, Error> {
        tracing::trace!(skill = skill.name(), "writing the frontmatter anew");
        let document = skill.document()?;
        let description = match skill.description() {
            "" => &skill.header().display_name,
            description => description,
        };
        let required = [("name", name), ("description", description)];
        let is_other = |key: &str| !required.iter().any(|(it, _)| key.eq_ignore_ascii_case(it));
        let others = document.frontmatter.into_iter().filter(|(key, _)| is_other(key));
        let fields = required.map(|(key, text)| (key.to_owned(), text.into()));

        let (mut text, mut frontmatter) = (String::new(), Map::new());
        for (key, value) in fields.into_iter().chain(others) {
            if let Some(value) = conforming(&key, value)
                && let Some(field) = yaml::write(&key, &value)
                && text.len() + field.len() <= yaml::MOST_BYTES
            {
                text += &field;
                frontmatter.insert(key, value);
            }
        }
        Ok(Self { bytes: format!("---\n{text}---\n{}", document.body).into(), frontmatter })
    }
}

/// The fields of a file, if every client reads the same ones.
fn frontmatter(bytes: &[u8]) -> Option<Map<String, Value>> {
    let text = str::from_utf8(bytes).ok()?;
    let mut lines = text.strip_prefix('\u{FEFF}').unwrap_or(text).split_inclusive('\n');
    let is_fence = |line: &str| matches!(line, "---\n" | "---\r\n" | "---");
    lines.next().filter(|line| is_fence(line))?;
    let length = lines.clone().position(is_fence)?;
    yaml::read(&lines.take(length).collect::<String>())
}

fn conforms(frontmatter: &Map<String, Value>, name: &str) -> bool {
    frontmatter.get("name").is_some_and(|written| written == name)
        && frontmatter.contains_key("description")
        && frontmatter.iter().all(|(key, it)| conforming(key, it.clone()).as_ref() == Some(it))
}

/// The nearest value that the specification allows a field, if there is one.
fn conforming(key: &str, value: Value) -> Option<Value> {
    let at_most = |most: usize, value: Value| {
        let text: String = text_of(value).chars().take(most).collect();
        (!text.is_empty()).then(|| text.into())
    };
    match (key, value) {
        ("description", value) => at_most(LONGEST_DESCRIPTION, value),
        ("compatibility", value) => at_most(LONGEST_COMPATIBILITY, value),
        ("metadata", Value::Object(map)) => {
            Some(map.into_iter().map(|(key, value)| (key, text_of(value))).collect())
        }
        ("metadata", _) => None,
        (_, value) => Some(value),
    }
}

/// A list or a table becomes JSON, from which a client can get it back.
fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
