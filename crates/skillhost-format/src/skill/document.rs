//! A whole `SKILL.md`.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::frontmatter::{Node, Parts};
use crate::{Diagnostic, Header, Limits, Naming, decode};

/// A parsed `SKILL.md`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// Its name, description and gating keys.
    pub header: Header,
    /// Every key as written. Numbers are strings, so that `1.10` keeps its zero.
    pub frontmatter: Map<String, Value>,
    /// The tools named by `allowed-tools`. They are reported, and grant nothing.
    pub allowed_tools: Vec<String>,
    /// The names that `arguments` gives to positional arguments.
    pub arguments: Vec<String>,
    /// The Markdown after the frontmatter, with LF line endings.
    pub body: String,
    /// What had to be mended.
    pub warnings: Vec<Diagnostic>,
}

impl Document {
    /// Parses a file. Whatever some agent would accept is accepted, with warnings.
    pub fn parse(bytes: &[u8], naming: Naming, limits: &Limits) -> Result<Self, Diagnostic> {
        let text = lf_text(bytes, limits)?;
        let mut parts = Parts::parse(&text, limits)?;
        let words = |key| parts.fields.get(key).and_then(Node::as_words).unwrap_or_default();
        Ok(Self {
            allowed_tools: words("allowed-tools"),
            arguments: words("arguments"),
            frontmatter: parts.fields.fields().iter().map(|(k, v)| (k.clone(), v.into())).collect(),
            header: Header::from_parts(&mut parts, naming)?,
            body: parts.body.to_owned(),
            warnings: parts.warnings,
        })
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
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    })
}
