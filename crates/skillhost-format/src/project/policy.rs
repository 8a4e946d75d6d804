use serde::Deserialize;

use super::wildcard::matches_wildcards;

/// `[policy]`: what may be installed. The workspace's and the user's must both be met.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Policy {
    /// Where packs and plugins may come from, such as `github.com/acme`. Absent means anywhere.
    pub allowed_sources: Option<Vec<String>>,
    /// How many days old a version must be before it is newly locked.
    pub minimum_age_days: u32,
}

impl Policy {
    /// Whether `source`, a URL or an absolute path, lies at or beneath an allowed source.
    ///
    /// Scheme, user, letter case and `.git` do not count, and `*` matches within one segment.
    pub fn allows(&self, source: &str) -> bool {
        let Some(allowed) = &self.allowed_sources else { return true };
        let source = segments(source);
        let escapes = |part: &String| part.replace("%2e", ".") == ".." || part.contains("%2f");
        let covers = |pattern: &String| {
            let pattern = segments(pattern);
            pattern.len() <= source.len()
                && pattern.iter().zip(&source).all(|(glob, part)| matches_wildcards(glob, part))
        };
        !source.iter().any(escapes) && allowed.iter().any(covers)
    }
}

/// The host (empty for a local path), then the path's segments.
fn segments(source: &str) -> Vec<String> {
    let source = source.trim().to_lowercase().replace('\\', "/").replace(char::is_control, "");
    let rest = match source.split_once("://") {
        Some((_, rest)) => rest.split(['?', '#']).next().unwrap_or(rest).to_owned(),
        None => match source.split_once(':') {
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
