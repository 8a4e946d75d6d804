use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::finding::{DenyRule, FindingCode};
use super::wildcard::matches_wildcards;
use crate::digest::Digest;

/// `[policy]`: what may be installed. The workspace's and the user's must both be met.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Policy {
    /// Where packs and plugins may come from, such as `github.com/acme`. Absent means anywhere.
    pub allowed_sources: Option<Vec<String>>,
    /// How many days old a version must be before it is newly locked.
    pub minimum_age_days: u32,
    /// The findings that refuse a pack, unless this same policy accepts them.
    pub deny: Vec<DenyRule>,
    /// The findings that someone has reviewed, by the source of their skill.
    pub accepted: BTreeMap<String, Vec<Acceptance>>,
    /// Sources whose skills must be signed, each with a file of public keys or root certificates.
    pub signers: BTreeMap<String, PathBuf>,
}

/// One finding under `[policy.accepted]`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Acceptance {
    /// The name that the skill has in its source.
    pub skill: String,
    /// The kind of finding.
    pub code: FindingCode,
    /// The file, from the skill's folder.
    pub path: String,
    /// The digest of the text that was matched.
    pub hash: Digest,
}

impl Acceptance {
    /// Accepts this very text, in this file of this skill.
    pub fn new(skill: &str, code: FindingCode, path: &str, hash: Digest) -> Self {
        Self { skill: skill.into(), code, path: path.into(), hash }
    }
}

impl Policy {
    /// Whether `source`, a URL or an absolute path, lies at or beneath an allowed source.
    ///
    /// Scheme, user, letter case and `.git` do not count, and `*` matches within one segment.
    pub fn allows(&self, source: &str) -> bool {
        let Some(allowed) = &self.allowed_sources else { return true };
        let source = segments(source);
        let escapes = |part: &String| part.replace("%2e", ".") == ".." || part.contains("%2f");
        !source.iter().any(escapes) && allowed.iter().any(|pattern| covers(pattern, &source))
    }

    /// Whether `deny` names this kind of finding, or a severity that includes it.
    pub fn denies(&self, code: FindingCode) -> bool {
        self.deny.iter().any(|denial| denial.covers(code))
    }

    /// The findings that are accepted of exactly this source, however its address is spelled.
    #[doc(hidden)]
    pub fn accepted_of(&self, source: &str) -> impl Iterator<Item = &Acceptance> {
        let source = segments(source);
        let of_source = self.accepted.iter().filter(move |(key, _)| segments(key) == source);
        of_source.flat_map(|(_, accepted)| accepted)
    }

    /// The file that names who must sign a source's skills. The longest pattern that covers it counts.
    #[doc(hidden)]
    pub fn signers_of(&self, source: &str) -> Option<&Path> {
        let source = segments(source);
        let covering = self.signers.iter().filter(|(pattern, _)| covers(pattern, &source));
        let closest = covering.max_by_key(|(pattern, _)| segments(pattern).len());
        closest.map(|(_, file)| file.as_path())
    }
}

/// A source as `[policy.accepted]` writes it: without scheme, user or `.git`.
pub(super) fn source_key(source: &str) -> String {
    segments(source).join("/")
}

fn covers(pattern: &str, source: &[String]) -> bool {
    let pattern = segments(pattern);
    pattern.len() <= source.len()
        && pattern.iter().zip(source).all(|(glob, part)| matches_wildcards(glob, part))
}

/// The host (empty for a local path), then the path's segments.
fn segments(source: &str) -> Vec<String> {
    let source = source.trim().to_lowercase().replace('\\', "/").replace(char::is_control, "");
    let rest = match source.split_once("://") {
        Some((_, rest)) => rest.split(['?', '#']).next().unwrap_or(rest).to_owned(),
        None => match source.split_once(':') {
            Some((drive, path)) if drive.len() == 1 && path.starts_with('/') => {
                format!("/{source}")
            }
            Some((host, path)) if !host.contains('/') && !is_port(host, path) => {
                format!("{host}/{path}")
            }
            _ => source,
        },
    };
    let (authority, path) = rest.split_once('/').unwrap_or((&rest, ""));
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let path = path.trim_end_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path).split('/').filter(|part| !part.is_empty());
    [host].into_iter().chain(path).map(String::from).collect()
}

/// Tells `host:8443/path` from ssh's `git@host:path`.
fn is_port(host: &str, rest: &str) -> bool {
    !host.contains('@') && rest.split('/').next().is_some_and(|port| port.parse::<u16>().is_ok())
}
