//! Finding a registry's index as it is now, or as it was.

use std::path::Path;
use std::time::SystemTime;

use git2::Oid;
use include_dir::{Dir, include_dir};
use skillhost_format::Pin;

use super::{COMMUNITY, Files, Location, Registry, Release, not_a_registry};
use crate::cache::Bucket;
use crate::error::Result;
use crate::git::{Remote, full_id};
use crate::tree::Tree;
use crate::{Fetcher, SourceError};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/community");

impl Fetcher {
    /// The registry at a git URL, or [`COMMUNITY`], as it is now; offline, as it was last seen.
    pub fn registry(&self, url: &str) -> Result<Registry> {
        self.registry_at(url, None)
    }

    /// When a release was made, as far as its line or its commit tells.
    pub(crate) fn released(&self, release: &Release) -> Result<Option<SystemTime>> {
        match (&release.source, release.date_in_version()) {
            (_, Some(date)) => Ok(Some(date)),
            (Location::Git { git, commit, .. }, _) => {
                self.date(&Pin::Git { url: git.clone(), commit: commit.clone() })
            }
            (Location::Dir { date, .. }, _) => Ok(date
                .as_ref()
                .and_then(|date| date.parse::<jiff::Timestamp>().ok()?.try_into().ok())),
        }
    }

    pub(crate) fn registry_at(&self, url: &str, commit: Option<&str>) -> Result<Registry> {
        if url == COMMUNITY {
            return Ok(Registry::of_tree(self, Tree::of_embedded(self, url, &BUILT_IN)?));
        }
        let remote = self.remote(url)?;
        let commit =
            commit.map_or_else(|| self.newest_commit(&remote), |commit| Ok(commit.to_owned()))?;
        Ok(Registry {
            fetcher: self.clone(),
            url: remote.url.clone(),
            files: Files::Commit(remote, commit),
        })
    }

    /// The registry at `url`, read from a clone of it.
    pub(crate) fn registry_in_clone(
        &self,
        url: &str,
        clone: &Path,
        commit: Oid,
    ) -> Result<Registry> {
        let files = Files::Commit(self.remote(&clone.to_string_lossy())?, commit.to_string());
        Ok(Registry { fetcher: self.clone(), url: url.to_owned(), files })
    }

    fn newest_commit(&self, remote: &Remote) -> Result<String> {
        let note = self.cache.entry(Bucket::Registries, &[&remote.url]).join("head");
        let last_seen = || std::fs::read_to_string(&note).ok().filter(|id| full_id(id).is_some());
        let head = match remote.refs() {
            Err(error @ SourceError::Offline { .. }) => return last_seen().ok_or(error),
            refs => refs?.head().ok_or_else(|| not_a_registry(&remote.url))?.to_string(),
        };
        if !remote.is_local() && last_seen().as_ref() != Some(&head) {
            // Offline, a commit that was never fetched would hide the one that was.
            remote.healing(|| remote.commit(&head))?;
            self.cache.write(&note, head.as_bytes())?;
        }
        Ok(head)
    }
}
