//! Git tags as versions.

use std::collections::{BTreeMap, BTreeSet};

use git2::Oid;
use semver::Version;
use skillhost_format::normalize_name;

use crate::git::Refs;

/// `1.2.3` or `1.2`, with or without a `v`. A lone `v1` usually moves, and is no version.
pub(super) fn version(text: &str) -> Option<Version> {
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let patch = if numbers.matches('.').count() == 1 { ".0" } else { "" };
    Version::parse(&format!("{numbers}{patch}{rest}")).ok()
}

/// A tag's version, and the name before it, as in `name@1.2.3` and `name-v1.2.3`.
pub(crate) fn split_tag(tag: &str) -> Option<(Option<String>, Version)> {
    if let Some(version) = version(tag) {
        return Some((None, version));
    }
    tag.match_indices(['@', '-', '/', '_']).find_map(|(end, _)| {
        let name = tag[..end].rsplit('/').next().and_then(normalize_name)?;
        Some((Some(name), version(&tag[end + 1..])?))
    })
}

/// The versions of `pack`, oldest first. In a repository of several packs, tags carry their names.
pub(super) fn versions<'a>(refs: &'a Refs, pack: &str) -> BTreeMap<Version, (&'a str, Oid)> {
    let mut tags: Vec<_> =
        refs.tags().filter_map(|(tag, id)| Some((split_tag(tag)?, tag, id))).collect();
    let names: BTreeSet<_> = tags.iter().map(|((name, _), ..)| name.clone()).collect();
    tags.retain(|((name, _), ..)| {
        names.len() == 1 || name.as_deref().is_none_or(|name| name == pack)
    });
    // Of two tags for one version the later wins: `v1.2` may move, and `v1.2.0` should not.
    tags.sort_by_key(|(_, tag, _)| tag.len());
    tags.into_iter().map(|((_, version), tag, id)| (version, (tag, id))).collect()
}
