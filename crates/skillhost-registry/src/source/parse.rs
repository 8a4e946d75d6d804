//! Reading a source from its text alone.

use percent_encoding::percent_decode_str;
use skillhost_format::{check_path, is_skill_file, normalize_name};
use url::Url;

use super::{Reference, Source, tags};
use crate::address::{check_git_url, is_archive, is_path, is_scp, names_a_file};
use crate::error::{Result, SourceError};
use crate::redact::redact;

const GITHUB: &str = "https://github.com";

impl Source {
    /// Reads a source without asking any server. [`Fetcher::source`](crate::Fetcher::source) also
    /// settles what the text alone leaves open.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_for(text, None)
    }

    /// `github_host` is the server that `owner/repo` stands for, if it is not the public one.
    pub(crate) fn parse_for(text: &str, github_host: Option<&str>) -> Result<Self> {
        let github = match github_host {
            Some(host) if host.contains("://") => host.trim_end_matches('/').to_owned(),
            Some(host) => format!("https://{host}"),
            None => GITHUB.to_owned(),
        };
        let text = text.trim();
        read(text, &github).map_err(|reason| SourceError::invalid(text, reason))
    }
}

type Parsed<T = Source> = Result<T, String>;

fn read(text: &str, github: &str) -> Parsed {
    let first_part = text.split('/').next().unwrap_or(text);
    if text.is_empty() {
        Err("it is empty".into())
    } else if text.contains(char::is_control) {
        Err("it holds a control character".into())
    } else if text.starts_with('-') {
        Err("it looks like an option".into())
    } else if is_path(text) {
        Ok(Source::Local(text.into()))
    } else if let Some(rest) = text.strip_prefix("github:") {
        shorthand(rest, GITHUB)
    } else if let Some(rest) = text.strip_prefix("gitlab:") {
        url(&format!("https://gitlab.com/{rest}"), github)
    } else if text.contains("://") {
        url(text, github)
    } else if is_scp(text) {
        let (url, fragment) = split_fragment(text);
        git(url, None, fragment)
    } else if text.contains(':') {
        Err("it is neither a URL nor a name".into())
    } else if first_part.trim_start_matches('.').contains('.')
        && first_part != text
        && !first_part.contains('@')
    {
        // No owner on GitHub has a dot in their name, so the first part is a host.
        url(&format!("https://{text}"), github)
    } else if is_archive(text) && !(text.ends_with(".skill") && text.matches('/').count() == 1) {
        Ok(Source::Local(text.into()))
    } else if text.contains('/') {
        shorthand(text, github)
    } else {
        name(text)
    }
}

fn name(text: &str) -> Parsed {
    let (name, range) = text.split_once('@').unwrap_or((text, "latest"));
    let version = (range != "latest").then(|| range.to_owned().try_into()).transpose()?;
    Ok(Source::Name { name: usable_name(name)?, version })
}

/// `owner/repo`, then `/folder` or `@skill`, then `#ref`.
fn shorthand(text: &str, github: &str) -> Parsed {
    let (text, fragment) = split_fragment(text);
    let mut parts = text.trim_end_matches('/').splitn(3, '/');
    let (owner, repository, path) =
        (parts.next().unwrap_or(""), parts.next().unwrap_or(""), parts.next());
    let (repository, skill) =
        repository.split_once('@').map_or((repository, None), |(name, skill)| (name, Some(skill)));
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..")
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !is_name(owner) || owner.starts_with('.') || !is_name(repository) {
        return Err("it is not `owner/repo`, and a local path begins with `./`".into());
    }
    let repository = repository.strip_suffix(".git").unwrap_or(repository);
    let mut source = git(&format!("{github}/{owner}/{repository}"), path, fragment)?;
    if let (Source::Git { skill: slot, .. }, Some(skill)) = (&mut source, skill) {
        *slot = Some(usable_name(skill)?);
    }
    Ok(source)
}

fn url(text: &str, github: &str) -> Parsed {
    let is_git = text.starts_with("git+");
    let text = redact(text.strip_prefix("git+").unwrap_or(text));
    let (plain, fragment) = split_fragment(&text);
    let url = Url::parse(plain).map_err(|error| error.to_string())?;
    match url.scheme() {
        "http" | "https" => {}
        "file" if is_archive(plain) => {
            return url
                .to_file_path()
                .map(Source::Local)
                .map_err(|()| "it is not a local path".into());
        }
        _ => return git(plain, None, fragment),
    }
    let parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
    let origin = url.origin().ascii_serialization().replace("://www.github.com", "://github.com");
    let repository = |parts: &[&str]| format!("{origin}/{}", parts.join("/"));
    let is_github = origin == GITHUB || origin == github;
    let is_page = |word: &str| word == "tree" || word == "blob";

    if let Some(dash) = parts.windows(2).position(|pair| pair[0] == "-" && is_page(pair[1])) {
        return page(&repository(&parts[..dash]), &parts[dash + 2..]);
    }
    match (url.host_str().unwrap_or(""), parts.as_slice()) {
        (_, [_, _, word, rest @ ..]) if is_page(word) && (is_github || *word == "tree") => {
            page(&repository(&parts[..2]), rest)
        }
        ("skills.sh" | "www.skills.sh", [owner, name]) => {
            shorthand(&format!("{owner}/{name}"), GITHUB)
        }
        ("skills.sh" | "www.skills.sh", [owner, name, skill]) => {
            shorthand(&format!("{owner}/{name}@{skill}"), GITHUB)
        }
        (_, [owner, name]) if is_github => {
            shorthand(&format!("{owner}/{name}#{}", fragment.unwrap_or("")), &origin)
        }
        (_, [.., "_git", _]) => azure(&repository(&parts), &url),
        _ if names_a_file(plain) && !is_git => Ok(Source::Web(plain.to_owned())),
        (host, [.., last])
            if is_git
                || last.ends_with(".git")
                || fragment.is_some()
                || ["gitlab.com", "bitbucket.org", "codeberg.org"].contains(&host) =>
        {
            git(&repository(&parts), None, fragment)
        }
        _ => Ok(Source::Web(plain.to_owned())),
    }
}

/// A forge's page for a folder or a file. The ref may really take more parts than the first.
fn page(repository: &str, parts: &[&str]) -> Parsed {
    let parts: Vec<_> = parts.iter().map(|part| decode(part)).collect();
    let (reference, mut path) = parts.split_first().ok_or("it names no branch")?;
    if let Some((_, folder)) = path.split_last().filter(|(file, _)| is_skill_file(file)) {
        path = folder;
    }
    with_reference(
        git(repository, Some(&path.join("/")), None)?,
        Reference::Named(reference.clone()),
    )
}

fn azure(repository: &str, url: &Url) -> Parsed {
    let query =
        |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
    let version = query("version").unwrap_or_default();
    let reference = match version.split_at_checked(2) {
        Some(("GB", branch)) => Reference::Branch(branch.to_owned()),
        Some(("GT", tag)) => Reference::Tag(tag.to_owned()),
        Some(("GC", commit)) => Reference::Rev(commit.to_owned()),
        _ => Reference::Default,
    };
    with_reference(git(repository, query("path").as_deref(), None)?, reference)
}

/// The fragment is `ref`, `ref@skill` or `@skill`.
fn git(url: &str, path: Option<&str>, fragment: Option<&str>) -> Parsed {
    if let Err(SourceError::Invalid { reason, .. }) = check_git_url(url) {
        return Err(reason);
    }
    let path = path.map(|path| path.trim_matches('/')).filter(|path| !path.is_empty());
    path.map(check_path).transpose().map_err(|error| error.to_string())?;
    let fragment = fragment.unwrap_or("");
    // In `name@1.2.3`, all of it is the tag.
    let (reference, skill) = match fragment.rsplit_once('@') {
        Some((reference, skill)) if tags::version(skill).is_none() => {
            (reference, Some(usable_name(&decode(skill))?))
        }
        _ => (fragment, None),
    };
    let reference =
        if reference.is_empty() { Reference::Default } else { Reference::Named(decode(reference)) };
    Ok(Source::Git {
        url: url.trim_end_matches('/').to_owned(),
        reference,
        path: path.map(str::to_owned),
        skill,
    })
}

fn with_reference(mut source: Source, reference: Reference) -> Parsed {
    if let Source::Git { reference: slot, .. } = &mut source {
        *slot = reference;
    }
    Ok(source)
}

fn split_fragment(text: &str) -> (&str, Option<&str>) {
    text.split_once('#').map_or((text, None), |(before, fragment)| (before, Some(fragment)))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn usable_name(text: &str) -> Parsed<String> {
    normalize_name(text).ok_or_else(|| "a name needs a letter or a digit".into())
}
