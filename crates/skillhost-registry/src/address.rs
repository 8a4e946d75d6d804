//! The shapes of paths and URLs.

use percent_encoding::percent_decode_str;
use skillhost_format::is_skill_file;

use crate::error::{Result, SourceError};

const ARCHIVES: [&str; 5] = [".zip", ".skill", ".tar.gz", ".tgz", ".tar"];
const GIT_SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// Whether the text can only be a path. `skills/review` could be a repository on GitHub.
pub(crate) fn is_path(text: &str) -> bool {
    let rest = text.strip_prefix("..").or(text.strip_prefix('.'));
    let has_drive =
        matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    has_drive || rest == Some("") || rest.unwrap_or(text).starts_with(['/', '\\'])
}

pub(crate) fn is_archive(path: &str) -> bool {
    let path = path.to_lowercase();
    ARCHIVES.iter().any(|extension| path.ends_with(extension))
}

/// Whether a URL is that of one file, rather than of a site or a repository.
pub(crate) fn names_a_file(url: &str) -> bool {
    let after_host = url.split(['?', '#']).next().and_then(|url| url.splitn(4, '/').nth(3));
    let path = after_host.unwrap_or("").to_lowercase();
    is_archive(&path) || path.ends_with(".md") || path.ends_with(".json")
}

/// Whether the text is git's short form for ssh, `[user@]host:path`.
pub(crate) fn is_scp(text: &str) -> bool {
    let is_host = |host: &str| host.len() > 1 && !host.contains(['/', '\\', ' ']);
    (text.split_once(':')).is_some_and(|(host, path)| {
        is_host(host) && !path.is_empty() && !path.starts_with(':') && !path.starts_with("//")
    })
}

/// Refuses what git or ssh would take for an option, or for a program to run.
pub(crate) fn check_git_url(url: &str) -> Result<()> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let host = percent_decode_str(rest.split('/').next().unwrap_or(rest)).decode_utf8_lossy();
    let reason = if url.contains(char::is_control) {
        "it holds a control character"
    } else if is_path(url) {
        return Ok(());
    } else if url.starts_with('-') || host.split(['@', '[', ':']).any(|part| part.starts_with('-'))
    {
        "it looks like an option"
    } else if GIT_SCHEMES.contains(&scheme) || (scheme.is_empty() && is_scp(url)) {
        return Ok(());
    } else {
        "a git URL begins with https://, http://, ssh://, git://, file:// or user@host:"
    };
    Err(SourceError::invalid(url, reason))
}

/// The last part of a path or URL that says something, without its extension.
pub(crate) fn stem(location: &str) -> String {
    let is_url = location.contains("://");
    let mut location =
        if is_url { location.split(['?', '#']).next().unwrap_or("") } else { location };
    // Forges name an archive after its ref, and put the repository before it.
    for marker in ["/.well-known/", "/-/archive/", "/archive/"] {
        location =
            location.split_once(marker).filter(|_| is_url).map_or(location, |(before, _)| before);
    }
    let mut parts = location
        .rsplit(['/', '\\'])
        .filter(|part| !matches!(*part, "" | ".git") && !is_skill_file(part));
    let last = parts.next().unwrap_or("");
    let is_host = is_url && parts.next().is_some_and(|part| part.ends_with(':'));
    let last = if is_host { last.split(':').next() } else { last.rsplit(':').next() }.unwrap_or("");
    let last = percent_decode_str(last).decode_utf8_lossy().to_lowercase();
    let extensions = ARCHIVES.iter().chain(&[".git", ".md", ".json"]).filter(|_| !is_host);
    extensions
        .filter_map(|extension| last.strip_suffix(extension))
        .next()
        .unwrap_or(&last)
        .to_owned()
}

/// A part of a URL, without its percent-encoding.
pub(crate) fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
