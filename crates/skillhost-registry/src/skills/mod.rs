//! From a pin to skills: listing them, and putting them in the cache.

mod copy;
mod discover;
mod files;

use rayon::prelude::*;
use serde::Serialize;
use skillhost_format::{Digest, Pin};

pub(crate) use self::discover::discover;
use crate::error::Result;
use crate::tree::{Site, Tree};
use crate::{Fetcher, SourceError, Stored};

/// A skill that a source offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its normalised name.
    pub name: String,
    /// Its folder, from the top of the source, which is `.`.
    pub path: String,
    /// What it says of itself.
    pub description: String,
    /// Whether it asks to be installed only by name (`metadata.internal`).
    pub internal: bool,
}

/// A skill to fetch.
#[derive(Clone, Debug)]
pub struct Wanted {
    path: String,
    digest: Option<Digest>,
}

impl Wanted {
    /// The skill in the folder `path`, which must have this digest if one is given.
    pub fn new(path: impl Into<String>, digest: Option<Digest>) -> Self {
        Self { path: path.into(), digest }
    }
}

enum Opened<'a> {
    Tree(&'a Tree),
    /// It has no tree until it is known which skills to download.
    Site(&'a Site),
}

impl Fetcher {
    /// The skills at a pin, sorted by name: all, or those `within` one folder.
    ///
    /// Only their `SKILL.md` files are fetched. One at the very top that has no name of its own is
    /// called `pack`.
    pub fn list(&self, pin: &Pin, within: Option<&str>, pack: &str) -> Result<Vec<Listed>> {
        self.listing(pin, within, pack, false)
    }

    /// Like [`Fetcher::list`], for a caller that will fetch them all: it saves a round trip.
    #[doc(hidden)]
    pub fn list_all(&self, pin: &Pin, within: Option<&str>, pack: &str) -> Result<Vec<Listed>> {
        self.listing(pin, within, pack, true)
    }

    /// Puts skills in the cache, and returns them in the order asked.
    ///
    /// Those that are there already, with the wanted digest, need neither git nor the network. A
    /// local folder is always read afresh.
    pub fn fetch(&self, pin: &Pin, wanted: &[Wanted]) -> Result<Vec<Stored>> {
        let in_store = |wanted: &Wanted| match pin {
            Pin::Dir { .. } => None,
            _ => self.cached(pin, &wanted.path, &wanted.digest?),
        };
        let found: Vec<_> = wanted.par_iter().map(in_store).collect();
        let missing: Vec<_> = wanted
            .iter()
            .zip(&found)
            .filter(|(_, found)| found.is_none())
            .map(|(wanted, _)| wanted)
            .collect();
        let mut fetched = match missing.as_slice() {
            [] => Vec::new(),
            missing => self.open(pin, |opened| match opened {
                Opened::Tree(tree) => self.copy(tree, pin, missing),
                Opened::Site(site) => {
                    let names: Vec<_> = missing.iter().map(|wanted| wanted.path.as_str()).collect();
                    self.copy(&site.tree(self, &names)?, pin, missing)
                }
            })?,
        }
        .into_iter();
        Ok(found.into_iter().filter_map(|found| found.or_else(|| fetched.next())).collect())
    }

    fn listing(
        &self,
        pin: &Pin,
        within: Option<&str>,
        pack: &str,
        is_all_wanted: bool,
    ) -> Result<Vec<Listed>> {
        let within = within.unwrap_or("");
        let skills = self.open(pin, |opened| match opened {
            Opened::Tree(tree) => discover(self, tree, within, pack, is_all_wanted)?.warn(self),
            Opened::Site(site) => {
                Ok(site.list().filter(|skill| ["", ".", &skill.path].contains(&within)).collect())
            }
        })?;
        if skills.is_empty() {
            let place = if within.is_empty() { String::new() } else { format!(" in `{within}`") };
            return Err(SourceError::not_found(
                pin.location(),
                format!("skills{place}: no SKILL.md was found"),
            ));
        }
        Ok(skills)
    }

    fn open<T>(&self, pin: &Pin, read: impl Fn(Opened) -> Result<T>) -> Result<T> {
        match pin {
            Pin::Git { url, commit } => {
                let remote = self.remote(url)?;
                remote.healing(|| read(Opened::Tree(&Tree::of_commit(&remote, commit)?)))
            }
            Pin::Dir { dir } => read(Opened::Tree(&Tree::of_folder(&self.base.join(dir))?)),
            Pin::Registry { registry, commit, dir } => {
                let registry = self.registry_at(registry, commit.as_deref())?;
                registry.with_tree(|tree| read(Opened::Tree(&tree.subtree(dir)?)))
            }
            Pin::Url { url, sha256 } => {
                let expected = sha256.parse().map_err(|error| SourceError::invalid(url, error))?;
                let download = self.open_url(url, Some(expected))?;
                match &download.site {
                    // An index changes with any of its skills; each one's own digest pins it.
                    Some(site) => read(Opened::Site(site)),
                    None if download.sha256 == expected => {
                        read(Opened::Tree(&Tree::of_archive(self, url, &download.file)?))
                    }
                    None => Err(SourceError::WrongDigest {
                        what: url.clone(),
                        expected: expected.to_string(),
                        found: download.sha256.to_string(),
                    }),
                }
            }
            _ => Err(SourceError::invalid(pin.location(), "this version cannot fetch it")),
        }
    }
}
