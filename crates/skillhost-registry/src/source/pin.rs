//! Asking a repository which commit a reference stands for now.

use std::time::{Duration, SystemTime};

use git2::Oid;
use skillhost_format::{Pin, nearest};

use super::tags::split_tag;
use super::{Reference, Resolved, tags};
use crate::error::{Result, SourceError};
use crate::git::{Git, Refs, Remote, is_commit_id};

/// How many versions, branches or tags an error offers.
const SUGGESTIONS: usize = 12;

/// Pins a repository to a commit. Tags such as `name@1.2.3` count for the pack of that name.
pub(crate) fn pin_git(git: &Git, url: &str, reference: &Reference, pack: &str) -> Result<Resolved> {
    let remote = Remote::open(git, url)?;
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
            pin_git(git, url, &settle_reference(url, &*remote.refs()?, name, None)?.0, pack)
        }
        Reference::Version(range) => {
            let versions = tagged_versions(git, url, pack)?;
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
pub(crate) fn tagged_versions(git: &Git, url: &str, pack: &str) -> Result<Vec<Resolved>> {
    let remote = Remote::open(git, url)?;
    let refs = remote.refs()?;
    let versions = tags::versions(&refs, pack).into_values();
    Ok(versions.map(|(tag, commit)| resolved(&remote, commit, Some(tag))).collect())
}

/// When a pin's commit was made, by its author's clock. Other pins have no date.
pub(crate) fn commit_date(git: &Git, pin: &Pin) -> Result<Option<SystemTime>> {
    let Pin::Git { url, commit } = pin else { return Ok(None) };
    let remote = Remote::open(git, url)?;
    let seconds = remote.healing(|| {
        let (id, repository) = (remote.commit(commit)?, remote.repository()?);
        let commit = repository.find_commit(id).map_err(|error| remote.damaged(&error))?;
        Ok(commit.time().seconds())
    })?;
    Ok(SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.try_into().unwrap_or(0))))
}

fn resolved(remote: &Remote, commit: Oid, tag: Option<&str>) -> Resolved {
    Resolved {
        pin: Pin::Git { url: remote.url.clone(), commit: commit.to_string() },
        version: tag.and_then(split_tag).map(|(_, version)| version),
        tag: tag.map(str::to_owned),
    }
}

/// Finds what a name is. In `feature/x/skills`, the branch may reach into the path.
pub(crate) fn settle_reference(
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
    // People leave the `v` out of a version, or put one in.
    if let Some(version) = tags::version(name)
        && let Some((tag, _)) =
            refs.tags().find(|(tag, _)| tags::version(tag).as_ref() == Some(&version))
    {
        return Ok((Reference::Tag(tag.to_owned()), path));
    } else if is_commit_id(name) {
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
