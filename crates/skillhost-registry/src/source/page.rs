//! The pages of git hosts, whose addresses people copy from their browsers.

use skillhost_format::is_skill_file;
use url::Url;

use super::Reference;
use crate::address::{decode, is_archive, names_a_file};

/// What a page shows.
pub(super) struct Page {
    pub(super) repository: String,
    /// A named one may really take some parts of the path too, as `feature/x` does.
    pub(super) reference: Reference,
    /// A folder or a file.
    pub(super) path: String,
}

impl Page {
    /// `None` unless the URL has the shape of some host's page.
    pub(super) fn read(url: &Url, origin: &str, is_github: bool) -> Option<Self> {
        let parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        let repository = |end: usize| format!("{origin}/{}", parts[..end].join("/"));
        let query = |name| {
            url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
        };
        let is_file = names_a_file(url.as_str());
        // A skill's raw `SKILL.md` stands for its whole folder. Any other raw file is a download,
        // and so is one whose query is its password.
        let is_raw_skill =
            parts.last().is_some_and(|last| is_skill_file(last)) && query("token").is_none();
        let shows = |word: &str| match word {
            "tree" | "blob" | "blame" | "edit" | "src" | "commit" | "commits" => true,
            "raw" | "media" => is_raw_skill,
            _ => false,
        };

        if url.host_str() == Some("raw.githubusercontent.com") {
            let [owner, name, rest @ ..] = parts.as_slice() else { return None };
            return is_raw_skill.then(|| at(format!("https://github.com/{owner}/{name}"), rest));
        }
        // GitLab, where groups nest, ends the repository with a dash.
        if let Some(dash) = parts.iter().skip(2).position(|part| *part == "-").map(|at| at + 2) {
            return match &parts[dash + 1..] {
                [word, rest @ ..] if shows(word) => Some(at(repository(dash), rest)),
                ["tags" | "releases", tag] => Some(at(repository(dash), &[tag])),
                [] | ["tags" | "releases" | "branches"] => Some(at(repository(dash), &[])),
                _ => None,
            };
        }
        for start in 0..parts.len() {
            match &parts[start..] {
                // Gitea and Forgejo, which may be served from a folder.
                [_, _, word, "branch" | "tag" | "commit", rest @ ..]
                    if shows(word)
                        && !matches!(*word, "tree" | "blob")
                        && !is_github
                        && !rest.is_empty() =>
                {
                    return Some(at(repository(start + 2), rest));
                }
                // Bitbucket Data Center.
                [kind @ ("projects" | "users"), owner, "repos", name, rest @ ..] if !is_github => {
                    let path = match rest {
                        [] => rest,
                        ["browse", path @ ..] => path,
                        ["raw", path @ ..] if is_raw_skill => path,
                        _ => return None,
                    };
                    let home = repository(start);
                    let tilde = if *kind == "users" { "~" } else { "" };
                    let home = home.trim_end_matches('/');
                    let repository = format!("{home}/scm/{tilde}{owner}/{name}.git");
                    let reference = query("at").map(Reference::Named).unwrap_or_default();
                    return Some(Self { repository, reference, path: decode(&path.join("/")) });
                }
                // Azure Repos.
                ["_git", _] => {
                    let version = query("version").unwrap_or_default();
                    let reference = match version.split_at_checked(2) {
                        Some(("GB", branch)) => Reference::Branch(branch.to_owned()),
                        Some(("GT", tag)) => Reference::Tag(tag.to_owned()),
                        Some(("GC", commit)) => Reference::Rev(commit.to_owned()),
                        _ => Reference::Default,
                    };
                    let path = query("path").unwrap_or_default();
                    return Some(Self { repository: repository(parts.len()), reference, path });
                }
                _ => {}
            }
        }
        let is_forge = is_github || url.host_str() == Some("bitbucket.org");
        let page = |rest: &[&str]| Some(at(repository(2), rest));
        match parts.as_slice() {
            // SourceHut.
            [owner, _, "tree", rest @ ..] if owner.starts_with('~') => {
                let item = rest.iter().position(|part| *part == "item").unwrap_or(rest.len());
                page(&[&rest[..item], rest.get(item + 1..).unwrap_or(&[])].concat())
            }
            [_, _, "releases", "tag", tag @ ..] if !is_file => page(tag),
            [_, _, "releases" | "tags" | "branches"] if is_forge => page(&[]),
            // GitHub, Bitbucket and Gogs. On an unknown host, such a path may be a plain site's.
            [_, _, word, rest @ ..] if is_forge && shows(word) => page(rest),
            [_, _, "tree" | "blob", rest @ ..] if !is_archive(url.path()) => page(rest),
            _ => None,
        }
    }
}

/// The page at `ref/path`.
fn at(repository: String, parts: &[&str]) -> Page {
    let parts = match parts {
        ["refs", "heads" | "tags", rest @ ..] => rest,
        _ => parts,
    };
    let Some((name, path)) = parts.split_first() else {
        return Page { repository, reference: Reference::Default, path: String::new() };
    };
    Page { repository, reference: Reference::Named(decode(name)), path: decode(&path.join("/")) }
}

/// Whether a URL's fragment is one that hosts give to a place on a page.
pub(super) fn is_anchor(fragment: &str) -> bool {
    let fragment = fragment.to_lowercase();
    let lines = fragment.strip_prefix("lines-").or(fragment.strip_prefix('l'));
    lines.is_some_and(|lines| lines.starts_with(|c: char| c.is_ascii_digit()))
        || fragment == "readme"
        || fragment.ends_with("-ov-file")
        || fragment.starts_with("user-content-")
}
