//! The YAML between the `---` lines.

mod flat;
mod node;
mod repair;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use self::node::{Node, same_key};
pub(crate) use self::repair::entries;
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::text::{decode, line_at};

/// Where the frontmatter of a text lies.
pub(super) enum Fences {
    Absent,
    /// Opened, with the YAML starting at this offset, but never closed.
    Unclosed(usize),
    Closed {
        yaml: Range<usize>,
        body_start: usize,
    },
}

pub(super) fn find_fences(text: &str) -> Fences {
    match leading_comments(text).len() {
        0 => fences_from(text, 0),
        // Below a comment, `---` may as well be a rule, so there it must enclose keys.
        start => match fences_from(text, start) {
            Fences::Closed { yaml, body_start } if starts_with_key(&text[yaml.clone()]) => {
                Fences::Closed { yaml, body_start }
            }
            _ => Fences::Absent,
        },
    }
}

/// The start of a text up to the end of the HTML comments that it opens with, as generators and
/// licence tools write them.
pub(super) fn leading_comments(text: &str) -> &str {
    let mut rest = text;
    while let Some(comment) = rest.trim_start_matches(is_blank).strip_prefix("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        rest = after;
    }
    &text[..text.len() - rest.len()]
}

/// An editor that adds a byte-order mark may add it to a file that has one.
pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{FEFF}'
}

fn starts_with_key(yaml: &str) -> bool {
    let mut lines = yaml.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.and_then(|line| line.split_once(':')).is_some_and(|(key, _)| !key.trim().contains(' '))
}

fn fences_from(text: &str, start: usize) -> Fences {
    let mut lines = text[start..].split_inclusive('\n').scan(start, |offset, line| {
        let start = std::mem::replace(offset, *offset + line.len());
        Some((start..*offset, line))
    });
    let trimmed = |line| str::trim_matches(line, is_blank);
    let Some((opening, "---")) =
        lines.by_ref().map(|(at, line)| (at, trimmed(line))).find(|(_, line)| !line.is_empty())
    else {
        return Fences::Absent;
    };
    match lines.find(|(_, line)| line.trim_end() == "---") {
        Some((closing, _)) => {
            Fences::Closed { yaml: opening.end..closing.start, body_start: closing.end }
        }
        None => Fences::Unclosed(opening.end),
    }
}

/// The text of a skill's file with LF line endings, if it is fit to be one.
pub(super) fn lf_text<'a>(bytes: &'a [u8], limits: &Limits) -> Result<Cow<'a, str>, Diagnostic> {
    if bytes.len() as u64 > limits.skill_md_bytes {
        let most = limits.skill_md_bytes;
        let message = format!("the file is larger than {most} bytes (limits.skill-md-bytes)");
        return Err(Diagnostic::error("limit", message));
    }
    let text = decode(bytes)
        .map_err(|error| Diagnostic::error("encoding", error.to_string()).at_line(error.line))?;
    if text.trim_start().is_empty() {
        return Err(Diagnostic::error("empty-file", "the file is empty"));
    }
    Ok(if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    })
}

/// A text split into its parsed frontmatter and its body.
pub(super) struct Parts<'a> {
    /// Always a map.
    pub(super) fields: Node,
    pub(super) yaml: Option<&'a str>,
    /// The line of the text on which `yaml` starts.
    first_line: usize,
    pub(super) body: &'a str,
    pub(super) warnings: Vec<Diagnostic>,
}

impl<'a> Parts<'a> {
    pub(super) fn parse(text: &'a str, limits: &Limits) -> Result<Self, Diagnostic> {
        let mut parts = Self {
            fields: Node::Map(Vec::new()),
            yaml: None,
            first_line: 1,
            body: text,
            warnings: Vec::new(),
        };
        match find_fences(text) {
            Fences::Absent => {}
            Fences::Unclosed(start) => {
                let message = "the frontmatter is never closed; end it with a `---` line";
                let line = line_at(text, start.saturating_sub(1));
                return Err(Diagnostic::error("unclosed-frontmatter", message).at_line(line));
            }
            Fences::Closed { yaml, body_start } => {
                parts.first_line = line_at(text, yaml.start);
                parts.body = &text[body_start..];
                parts.yaml = Some(&text[yaml.clone()]);
                parts.read(&text[yaml], limits).map_err(|error| error.at_line(parts.first_line))?;
                if !leading_comments(text).is_empty() {
                    let message = "agents miss frontmatter that stands below a comment; move the comment under it";
                    parts
                        .warnings
                        .push(Diagnostic::warning("frontmatter-start", message).at_line(1));
                }
            }
        }
        Ok(parts)
    }

    /// The line on which a top-level key is written.
    pub(super) fn line_of(&self, key: &str) -> usize {
        self.first_line + self.written(key).map_or(0, |entry| entry.line)
    }

    pub(super) fn warn(&mut self, key: &str, code: &'static str, message: impl Into<String>) {
        self.warnings.push(Diagnostic::warning(code, message).at_line(self.line_of(key)));
    }

    /// A field that should be text. YAML reads `[To do: write this]` as a list; we do not.
    pub(super) fn text(&mut self, key: &str) -> Option<String> {
        let text = match self.fields.get(key)? {
            Node::List(_) | Node::Map(_) => {
                let message = format!("`{key}` is not text in YAML, and was taken as written");
                self.warn(key, "yaml-mended", message);
                self.written(key)?.plain_text()
            }
            scalar => scalar.as_text()?.trim().to_owned(),
        };
        (!text.is_empty()).then_some(text)
    }

    fn written(&self, key: &str) -> Option<repair::Entry<'a>> {
        entries(self.yaml?).into_iter().rfind(|entry| entry.has_key(key))
    }

    fn read(&mut self, yaml: &str, limits: &Limits) -> Result<(), Diagnostic> {
        let mut parser = yaml::Parser::new(yaml, limits)?;
        let fields = match parser.parse_map(yaml)? {
            Some(fields) => fields,
            None => repair::mend(yaml, self.first_line, &mut parser, &mut self.warnings)?,
        };
        let mut keys: Vec<_> = fields.iter().map(|(key, _)| key.as_str()).collect();
        keys.sort_unstable_by(|a, b| node::folded(a).cmp(node::folded(b)));
        if let Some(pair) = keys.windows(2).find(|pair| same_key(pair[0], pair[1])) {
            self.warn(pair[0], "duplicate-key", format!("`{}` is given more than once", pair[0]));
        }
        self.fields = Node::Map(fields);
        if yaml.contains('#') && self.written("description").is_some_and(|e| e.is_cut_by_comment())
            // A mended value is taken whole.
            && !self.fields.get("description").and_then(Node::as_text).is_some_and(|text| text.contains(" #"))
        {
            let message = "` #` starts a YAML comment, which cuts the description short; quote it";
            self.warn("description", "description-cut", message);
        }
        Ok(())
    }
}
