use std::fmt;

use serde::de::DeserializeOwned;

use crate::diagnostic::Hint;
use crate::name::nearest;
use crate::text::decode;

/// Why a manifest, a lock or a file of receipts cannot be read. The caller adds the path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectFileError {
    line: Option<usize>,
    message: String,
    hint: Option<String>,
    conflict: bool,
}

impl ProjectFileError {
    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The cause, without the line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether the file holds the markers of an unfinished git merge.
    #[doc(hidden)]
    pub fn is_merge_conflict(&self) -> bool {
        self.conflict
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), hint: None, conflict: false }
    }

    pub(super) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(super) fn at(self, text: &str, offset: Option<usize>) -> Self {
        let line = |offset| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Self { line: offset.map(line), ..self }
    }

    pub(super) fn too_new(found: u32, known: u32) -> Self {
        Self::new(format!(
            "it has format version {found}, and this skillhost knows version {known}"
        ))
        .with_hint("upgrade skillhost")
    }
}

impl fmt::Display for ProjectFileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for ProjectFileError {}

impl Hint for ProjectFileError {
    fn code(&self) -> &'static str {
        if self.conflict { "merge-conflict" } else { "broken-file" }
    }

    fn hint(&self) -> Option<String> {
        self.hint.clone()
    }
}

/// A file's text, with LF line endings.
pub(super) fn text_of(bytes: &[u8]) -> Result<String, ProjectFileError> {
    let text = decode(bytes).map_err(|error| ProjectFileError {
        line: Some(error.line),
        ..ProjectFileError::new(error.to_string())
    })?;
    Ok(text.replace("\r\n", "\n"))
}

/// Parses TOML. `on_conflict` is the advice for a file that holds merge-conflict markers.
pub(super) fn from_toml<T: DeserializeOwned>(
    text: &str,
    on_conflict: &str,
) -> Result<T, ProjectFileError> {
    toml::from_str(text).map_err(|error| {
        let is_marker = |line: &str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
        match text.lines().position(is_marker) {
            Some(index) => ProjectFileError {
                line: Some(index + 1),
                message: "it holds merge-conflict markers".into(),
                hint: Some(on_conflict.into()),
                conflict: true,
            },
            None => unknown_key(error.message())
                .unwrap_or_else(|| ProjectFileError::new(error.message().trim()))
                .at(text, error.span().map(|span| span.start)),
        }
    })
}

/// Rewords serde's ``unknown field `a`, expected one of `b`, `c` ``.
fn unknown_key(message: &str) -> Option<ProjectFileError> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let hint = match nearest(key, known.iter().copied()).first() {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    };
    Some(ProjectFileError::new(format!("unknown key `{key}`")).with_hint(hint))
}
