//! Problems reported as data, so that one bad file never stops the others.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

/// Advice that goes with an error. The message says what failed; the hint, what to do next.
pub trait Hint: std::error::Error {
    /// A stable name for this kind of error, such as `unknown-skill`. Messages get reworded, so
    /// programs should match on this.
    fn code(&self) -> &'static str {
        "other"
    }

    /// What to try next, if there is anything useful to say.
    fn hint(&self) -> Option<String> {
        None
    }

    /// The file and the line at fault, so that the line can be shown.
    fn location(&self) -> Option<(&Path, usize)> {
        None
    }
}

impl Hint for std::io::Error {
    fn code(&self) -> &'static str {
        "io"
    }
}

/// How much a [`Diagnostic`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The file is usable, but something in it was mended or looks wrong.
    Warning,
    /// The file cannot be used.
    Error,
}

/// Something wrong with one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the file is still usable.
    pub severity: Severity,
    /// A stable name for this kind of problem, such as `yaml-mended`.
    pub code: &'static str,
    /// The file, unless the text was given in code.
    #[serde(serialize_with = "lossy_path")]
    pub path: Option<PathBuf>,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The cause. It may quote untrusted text; see [`printable`](crate::printable).
    pub message: String,
}

impl Diagnostic {
    /// A problem that leaves the file usable.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, code, path: None, line: None, message: message.into() }
    }

    /// A problem that keeps the file from being used.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, ..Self::warning(code, message) }
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Names the line, counted from 1.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    /// Whether this keeps the file from being used.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl Hint for Diagnostic {
    fn code(&self) -> &'static str {
        self.code
    }

    fn location(&self) -> Option<(&Path, usize)> {
        self.path.as_deref().zip(self.line)
    }
}

/// Serde refuses a path that is not UTF-8, and one such path must not fail a whole report.
fn lossy_path<S: serde::Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(to)
}
