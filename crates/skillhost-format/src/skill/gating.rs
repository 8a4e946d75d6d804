//! The keys that restrict a skill. One that is unreadable or contradicts itself counts as closed.

use std::fmt;

use super::frontmatter::{Node, Parts, same_key};
use crate::limits::Limits;
use crate::text::decode;

/// Where Codex keeps a skill's invocation policy, relative to the skill's folder.
#[doc(hidden)]
pub const CODEX_POLICY_FILE: &str = "agents/openai.yaml";

pub(super) const MANUAL_KEY: &str = "disable-model-invocation";
pub(super) const INVOCABLE_KEY: &str = "user-invocable";
pub(super) const GATING_KEYS: [&str; 2] = [MANUAL_KEY, INVOCABLE_KEY];

/// The keys of `metadata` that hold requirements: OpenClaw's name, and the names that it had before.
pub(super) const REQUIREMENT_KEYS: [&str; 4] = ["openclaw", "clawdbot", "clawdis", "moltbot"];

/// Something that a skill asks of the machine, under `metadata.openclaw`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Requirement {
    /// At least one of these programs is on `PATH`.
    Program(Vec<String>),
    /// This environment variable is set.
    Variable(String),
    /// The system is one of these: `linux`, `darwin`, `win32`.
    Os(Vec<String>),
    /// The requirements could not be read, so they are never met.
    Unreadable,
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(names) => write!(f, "the program `{}`", names.join("` or `")),
            Self::Variable(name) => write!(f, "the environment variable `{name}`"),
            Self::Os(names) => write!(f, "the operating system `{}`", names.join("` or `")),
            Self::Unreadable => f.write_str("a readable `metadata.openclaw`"),
        }
    }
}

/// Whether the switch `key` is closed, given the value that leaves it `open`.
pub(super) fn is_closed(parts: &mut Parts, key: &str, open: bool) -> bool {
    let values: Vec<_> = parts.fields.all(key).map(Node::as_bool).collect();
    if values.contains(&None) || is_swallowed(parts, key, values.len()) {
        let message = format!("`{key}` is neither true nor false, so it counts as {}", !open);
        parts.warn(key, "unreadable-gate", message);
        return true;
    }
    let closes = |value: &str| Node::Text(value.into()).as_bool() != Some(open);
    if stray_values(parts, key).any(closes) {
        let message = format!(
            "`{key}` stands outside the frontmatter, and counts as {}; the file must start with its keys, between two `---` lines",
            !open
        );
        parts.warn(key, "unreadable-gate", message);
        return true;
    }
    values.contains(&Some(!open))
}

/// The values given to `key` in text that was probably meant as frontmatter: the top of a file that
/// has none, or a second block right below the first. Further down, a key is only an example.
fn stray_values<'a>(parts: &Parts<'a>, key: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    const TOP_LINES: usize = 30;
    let text = match (parts.yaml, parts.body.trim_start().strip_prefix("---")) {
        (None, _) => parts.body,
        (Some(_), Some(second)) => second.split("\n---").next().unwrap_or_default(),
        (Some(_), None) => "",
    };
    let is_mark = |c: char| c.is_whitespace() || "\"'".contains(c);
    let fields = text.lines().take(TOP_LINES).flat_map(|line| line.split(['{', ',']));
    fields.filter_map(move |field| {
        let (written, value) = field.split_once([':', '='])?;
        same_key(written.trim_matches(is_mark), key).then(|| value.trim_matches(is_mark))
    })
}

/// Whether a slip of indentation or quoting hid a key from the repair, which `found` fewer.
fn is_swallowed(parts: &Parts, key: &str, found: usize) -> bool {
    let starts_with_key = |line: &&str| {
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '#');
        line.get(..key.len()).is_some_and(|start| same_key(start, key))
    };
    parts.warnings.iter().any(|warning| ["yaml-mended", "duplicate-key"].contains(&warning.code))
        && parts.yaml.is_some_and(|yaml| yaml.lines().filter(starts_with_key).count() > found)
}

pub(super) fn requirements(parts: &mut Parts) -> Vec<Requirement> {
    let mut found = Vec::new();
    for key in REQUIREMENT_KEYS {
        let gates = parts.fields.all("metadata").flat_map(|metadata| metadata.all(key));
        let is_readable = !is_swallowed(parts, key, gates.count())
            && stray_values(parts, key).next().is_none()
            && parts.fields.all("metadata").all(|metadata| match metadata {
                Node::Map(_) => metadata.all(key).all(|gate| read(gate, &mut found).is_some()),
                other => !other.mentions(key),
            });
        if !is_readable {
            let message =
                format!("`metadata.{key}` cannot be read, so its requirements count as unmet");
            parts.warn("metadata", "unreadable-gate", message);
            found.push(Requirement::Unreadable);
        }
    }
    found
}

fn read(gate: &Node, found: &mut Vec<Requirement>) -> Option<()> {
    let lists = |map: &Node, key| -> Option<Vec<Vec<String>>> {
        matches!(map, Node::Map(_) | Node::Null).then_some(())?;
        let lists: Option<Vec<_>> = map.all(key).map(Node::as_words).collect();
        Some(lists?.into_iter().filter(|list| !list.is_empty()).collect())
    };
    found.extend(lists(gate, "os")?.into_iter().map(Requirement::Os));
    let mut always = gate.all("always").peekable();
    if always.peek().is_some() && always.all(|value| value.as_bool() == Some(true)) {
        return Some(());
    }
    for requires in gate.all("requires") {
        let programs = lists(requires, "bins")?.into_iter().flatten();
        found.extend(programs.map(|name| Requirement::Program(vec![name])));
        found.extend(lists(requires, "anyBins")?.into_iter().map(Requirement::Program));
        found.extend(lists(requires, "env")?.into_iter().flatten().map(Requirement::Variable));
    }
    Some(())
}

pub(super) fn implicit_invocation(bytes: &[u8], limits: &Limits) -> Option<bool> {
    const KEY: &str = "allow_implicit_invocation";
    let text = decode(bytes).ok()?;
    let mut uncommented = text.lines().filter_map(|line| line.split('#').next());
    if !uncommented.any(|line| line.to_lowercase().replace('-', "_").contains(KEY)) {
        return Some(true);
    }
    let fenced = format!("---\n{}\n---\n", text.trim().trim_start_matches("---"));
    let parts = Parts::parse(&fenced, limits).ok()?;
    let values = parts.fields.all("policy").flat_map(|policy| policy.all(KEY));
    let values: Vec<bool> = values.map(Node::as_bool).collect::<Option<_>>()?;
    (!values.is_empty()).then(|| !values.contains(&false))
}
