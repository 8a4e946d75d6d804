//! A whole `SKILL.md`.

use serde_json::{Map, Value};

use super::frontmatter::{Node, Parts, lf_text};
use super::header::{Header, Naming};
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;

/// A parsed `SKILL.md`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// Its name, description and gating keys.
    pub header: Header,
    /// Every key as written. Numbers are strings, so that `1.10` keeps its zero. They are in the
    /// file's order only if the program turns on the `preserve_order` feature of `serde_json`.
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
