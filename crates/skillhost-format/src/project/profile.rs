use serde::{Deserialize, Serialize};

use super::wildcard::matches_wildcards;
use crate::name::normalize_name;

/// A named choice of skills for one agent or pipeline.
///
/// ```
/// # use skillhost_format::Profile;
/// let support = Profile::new().always(["tone"]).only(["tone", "refund-*"]).hide(["refund-old"]);
/// assert!(support.allows("refund-card"));
/// assert!(!support.allows("refund-old") && !support.allows("deploy"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// Skills whose whole text is in every prompt, in this order.
    pub always: Vec<String>,
    /// Names or globs of the skills to keep. Absent means all, and empty means none.
    pub only: Option<Vec<String>>,
    /// Names or globs of the skills to hide, even if `only` keeps them.
    pub hide: Vec<String>,
}

impl Profile {
    /// A profile that allows every skill.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the whole text of these skills in every prompt.
    pub fn always(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.always.extend(names.into_iter().map(Into::into));
        self
    }

    /// Keeps only the skills that match one of these names or globs.
    pub fn only(mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only.get_or_insert_default().extend(globs.into_iter().map(Into::into));
        self
    }

    /// Hides the skills that match one of these names or globs.
    pub fn hide(mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.hide.extend(globs.into_iter().map(Into::into));
        self
    }

    /// Whether `only` and `hide` let the skill with this normalised name through.
    pub fn allows(&self, name: &str) -> bool {
        let any = |globs: &[String]| globs.iter().any(|glob| matches(glob, name));
        self.only.as_deref().is_none_or(any) && !any(&self.hide)
    }
}

/// Matches as names are looked up, so that `Refund_*` covers `refund-card`.
fn matches(glob: &str, name: &str) -> bool {
    if !glob.contains(['*', '?']) {
        return glob == name || normalize_name(glob).as_deref() == Some(name);
    }
    let mut pattern = String::new();
    for piece in glob.trim().split_inclusive(['*', '?']) {
        let literal = piece.trim_end_matches(['*', '?']);
        // The padding keeps a separator that stands next to a wildcard.
        let padded = normalize_name(&format!("0{literal}0")).unwrap_or_default();
        let inner = padded.strip_prefix('0').unwrap_or(&padded);
        pattern += inner.strip_suffix('0').unwrap_or(inner);
        pattern += &piece[literal.len()..];
    }
    matches_wildcards(&pattern, name)
}
