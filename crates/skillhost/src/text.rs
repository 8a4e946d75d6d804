//! Small pieces of wording that messages share.

use std::path::Path;

pub(crate) fn did_you_mean(nearest: &[String]) -> Option<String> {
    (!nearest.is_empty()).then(|| format!("did you mean `{}`?", nearest.join("` or `")))
}

/// Untrusted text as one word of a command that someone is told to type.
pub(crate) fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// Serde refuses a path that is not UTF-8, and one such path must not fail a whole report.
pub(crate) fn lossy_path<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}
