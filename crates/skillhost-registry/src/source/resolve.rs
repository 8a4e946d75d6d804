//! Asking a source what it stands for now.

use std::path::Path;
use std::time::{Duration, SystemTime};

use git2::Oid;
use skillhost_format::{Pin, nearest, normalize_name};

use super::address::{is_archive, names_a_file};
use super::parse::{GITHUB, parse};
use super::{Reference, Resolved, Source, tags};
use crate::error::Result;
use crate::git::{Refs, Remote, is_commit_id};
use crate::tree::Tree;
use crate::{Fetcher, SourceError};

/// How many versions, branches or tags an error offers.
const SUGGESTIONS: usize = 12;

impl Fetcher {
    /// Reads a source, and asks its server about whatever the text leaves open.
    ///
    /// That is: whether a plain URL is a git repository, where the branch ends in a tree URL, and
    /// whether the end of `owner/repo/x` is a folder or a skill. No [`Reference::Named`] is left.
    /// A password in the URL is used by this fetcher, and is not part of the result.
    pub fn source(&self, text: &str) -> Result<Source> {
        let text = &self.session.credentials.extract(text.trim());
        if is_archive(text) && self.base.join(text).is_file() {
            return Ok(Source::Local(text.into()));
        }
        let github = match self.variables.text("GH_HOST") {
            Some(host) if host.contains("://") => host.trim_end_matches('/').to_owned(),
            Some(host) => format!("https://{host}"),
            None => GITHUB.to_owned(),
        };
        match parse(text, &github)? {
            Source::Web(url)
                if !names_a_file(&url) && !url.contains('?') && self.is_git(&url)? =>
            {
                let url = url.trim_end_matches('/').to_owned();
                Ok(Source::Git { url, reference: Reference::Default, path: None, skill: None })
            }
            Source::Git { url, mut reference, mut path, mut skill } => {
                if let Reference::Named(name) = &reference {
                    (reference, path) = settle(&url, &*self.remote(&url)?.refs()?, name, path)?;
                }
                if let (Some(folder), None) = (&path, &skill)
                    && let Some(name) = self.skill_at(&url, &reference, folder)?
                {
                    (path, skill) = (None, Some(name));
                }
                Ok(Source::Git { url, reference, path, skill })
            }
            source => Ok(source),
        }
    }

    /// Pins a repository to a commit. Tags such as `name@1.2.3` count for the pack of that name.
    pub fn resolve_git(&self, url: &str, reference: &Reference, pack: &str) -> Result<Resolved> {
        let remote = self.remote(url)?;
        let url = &remote.url;
        match reference {
            Reference::Default => {
                let refs = remote.refs()?;
                let head =
                    refs.head().ok_or_else(|| missing(url, "default branch", "", refs.branches()));
                Ok(resolved(&remote, head?, None))
            }
            Reference::Branch(name) => {
                let refs = remote.refs()?;
                let tip =
                    refs.branch(name).ok_or_else(|| missing(url, "branch", name, refs.branches()));
                Ok(resolved(&remote, tip?, None))
            }
            Reference::Tag(name) => {
                let refs = remote.refs()?;
                let commit = refs.tag(name).ok_or_else(|| missing(url, "tag", name, refs.tags()));
                Ok(resolved(&remote, commit?, Some(name)))
            }
            Reference::Rev(id) if is_commit_id(id) => {
                Ok(resolved(&remote, remote.healing(|| remote.commit(&id.to_lowercase()))?, None))
            }
            Reference::Rev(name) | Reference::Named(name) => {
                self.resolve_git(url, &settle(url, &*remote.refs()?, name, None)?.0, pack)
            }
            Reference::Version(range) => {
                let versions = self.tagged_versions(url, pack)?;
                let newest_first =
                    || versions.iter().rev().filter_map(|tag| Some((tag, tag.version.as_ref()?)));
                let newest = newest_first().find(|(_, version)| range.matches(version));
                newest.map(|(tag, _)| tag.clone()).ok_or_else(|| SourceError::NoSuchReference {
                    url: url.clone(),
                    wanted: format!("version tag that matches {range}"),
                    existing: newest_first()
                        .take(SUGGESTIONS)
                        .map(|(_, version)| version.to_string())
                        .collect(),
                })
            }
        }
    }

    /// Each tag of a repository that is a version of `pack`, oldest first, pre-releases included.
    pub(crate) fn tagged_versions(&self, url: &str, pack: &str) -> Result<Vec<Resolved>> {
        let remote = self.remote(url)?;
        let refs = remote.refs()?;
        let versions = tags::versions(&refs, pack).into_values();
        Ok(versions.map(|(tag, commit)| resolved(&remote, commit, Some(tag))).collect())
    }

    /// Pins a local folder or archive. The pin holds the path as it is given.
    pub fn resolve_local(&self, path: &Path) -> Result<Resolved> {
        let text = path
            .to_str()
            .ok_or_else(|| SourceError::invalid(&path.to_string_lossy(), "it is not UTF-8"))?;
        if self.base.join(path).is_dir() {
            return Ok(Resolved {
                pin: Pin::Dir { dir: text.to_owned() },
                version: None,
                tag: None,
            });
        }
        self.resolve_web(text)
    }

    /// Pins an archive, a lone `SKILL.md` or a well-known index to what is there now.
    pub fn resolve_web(&self, url: &str) -> Result<Resolved> {
        let sha256 = self.open_url(url, None)?.sha256.hex();
        Ok(Resolved {
            pin: Pin::Url { url: crate::net::redact(url), sha256 },
            version: None,
            tag: None,
        })
    }

    /// When a pin's commit was made, by its author's clock. Other pins have no date.
    pub(crate) fn date(&self, pin: &Pin) -> Result<Option<SystemTime>> {
        let Pin::Git { url, commit } = pin else { return Ok(None) };
        let remote = self.remote(url)?;
        let seconds = remote.healing(|| {
            let (id, repository) = (remote.commit(commit)?, remote.repository()?);
            let commit = repository.find_commit(id).map_err(|error| remote.damaged(&error))?;
            Ok(commit.time().seconds())
        })?;
        Ok(SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.try_into().unwrap_or(0))))
    }

    /// The name of the one skill that `path` stands for. A name outlives a move of its folder.
    fn skill_at(&self, url: &str, reference: &Reference, path: &str) -> Result<Option<String>> {
        let pack = Source::Web(url.to_owned()).name();
        let pin = self.resolve_git(url, reference, &pack)?.pin;
        let Pin::Git { commit, .. } = &pin else { return Ok(None) };
        let remote = self.remote(url)?;
        let has = |path: &str| {
            remote.healing(|| Ok(Tree::of_commit(&remote, commit)?.find(path)?.is_some()))
        };
        if !has(path)? {
            return Ok(normalize_name(path).filter(|_| !path.contains('/')));
        } else if !has(&format!("{path}/SKILL.md"))? {
            return Ok(None);
        }
        let skills = self.clone().progress(|_| {}).list(&pin, None, &pack).unwrap_or_default();
        Ok(skills.into_iter().find(|skill| skill.path == path).map(|skill| skill.name))
    }
}

fn resolved(remote: &Remote, commit: Oid, tag: Option<&str>) -> Resolved {
    Resolved {
        pin: Pin::Git { url: remote.url.clone(), commit: commit.to_string() },
        version: tag.and_then(tags::split).map(|(_, version)| version),
        tag: tag.map(str::to_owned),
    }
}

/// Finds what a name is. In `feature/x/skills`, the branch may reach into the path.
fn settle(
    url: &str,
    refs: &Refs,
    name: &str,
    path: Option<String>,
) -> Result<(Reference, Option<String>)> {
    let whole = format!("{name}/{}/", path.as_deref().unwrap_or(""));
    for (end, _) in whole.match_indices('/').filter(|(end, _)| *end >= name.len()) {
        let (candidate, rest) = (&whole[..end], whole[end..].trim_matches('/'));
        let reference = match candidate {
            "HEAD" => Reference::Default,
            _ if let Some(tag) = Some(candidate.trim_start_matches("refs/tags/"))
                .filter(|tag| refs.tag(tag).is_some()) =>
            {
                Reference::Tag(tag.to_owned())
            }
            _ if let Some(branch) = Some(candidate.trim_start_matches("refs/heads/"))
                .filter(|branch| refs.branch(branch).is_some()) =>
            {
                Reference::Branch(branch.to_owned())
            }
            _ => continue,
        };
        return Ok((reference, (!rest.is_empty()).then(|| rest.to_owned())));
    }
    if is_commit_id(name) {
        return Ok((Reference::Rev(name.to_owned()), path));
    }
    Err(missing(url, "branch or tag", name, refs.branches().chain(refs.tags())))
}

fn missing<'a>(
    url: &str,
    kind: &str,
    name: &str,
    refs: impl Iterator<Item = (&'a str, Oid)>,
) -> SourceError {
    let names: Vec<_> = refs.map(|(name, _)| name.to_owned()).collect();
    let existing = if names.len() <= SUGGESTIONS { names } else { nearest(name, names) };
    let wanted = if name.is_empty() { kind.to_owned() } else { format!("{kind} `{name}`") };
    SourceError::NoSuchReference { url: url.to_owned(), wanted, existing }
}
