//! A source's skills straight from the cache, with no project.

use skillhost_format::{Lock, Manifest, Places};

use super::AddRequest;
use crate::cache::Bucket;
use crate::git::is_commit_id;
use crate::net::redact;
use crate::project::error::Result;
use crate::project::resolve::Resolver;
use crate::project::{Project, ProjectError};
use crate::{Fetcher, SourceError, Stored};

impl Fetcher {
    /// The skills of anything that `add` takes, by name, in the cache.
    ///
    /// The pin is remembered. A tag, a commit or an exact version keeps it for good and needs no
    /// network again; any other source falls back on it when it cannot be reached.
    #[doc(hidden)]
    pub fn skills_of(&self, source: &str) -> Result<Vec<(String, Stored)>> {
        let project = Project::new(
            Places::global("", std::path::absolute(self.base.join("."))?, ""),
            self.clone(),
        );
        let note =
            self.cache.entry(Bucket::Registries, &["source", &redact(source.trim())]).join("pin");
        let remembered = std::fs::read(&note).ok().and_then(|bytes| Lock::parse(&bytes).ok());
        let lock = match remembered {
            Some(lock) if is_fixed(source, &lock) => {
                self.session.credentials.extract(source.trim());
                lock
            }
            remembered => match (project.lock_for(source), remembered) {
                (Ok(lock), Some(old)) if lock == old => lock,
                (Ok(lock), _) => {
                    self.cache.write(&note, lock.to_string().as_bytes()).map(|()| lock)?
                }
                (Err(ProjectError::Source(error)), Some(old)) if is_out_of_reach(&error) => old,
                (Err(error), _) => return Err(error),
            },
        };
        let mut all = Vec::new();
        for pack in lock.packs.values() {
            let stored = project.stored(&pack.pin, &pack.skills.iter().collect::<Vec<_>>())?;
            all.extend(pack.skills.iter().map(|skill| skill.name.clone()).zip(stored));
        }
        Ok(all)
    }
}

impl Project {
    fn lock_for(&self, source: &str) -> Result<Lock> {
        let (mut manifest, empty) = (Manifest::default(), Lock::default());
        let mut target = self.target(&AddRequest::new(source), &manifest, &empty)?;
        target.dependency.only = Some(target.skills).filter(|skills| !skills.is_empty());
        manifest.dependencies.insert(target.pack, target.dependency);
        Resolver::new(self, &manifest, &empty).resolve(&mut Vec::new())
    }
}

fn is_fixed(source: &str, lock: &Lock) -> bool {
    let is_exact = source
        .split_once('@')
        .is_some_and(|(_, version)| version.parse::<semver::Version>().is_ok());
    lock.packs.values().any(|pack| {
        match pack.reference.as_deref().and_then(|label| label.split_once(':')) {
            Some(("tag", _)) => true,
            Some(("rev", rev)) => is_commit_id(rev),
            _ => is_exact && pack.registry.is_some(),
        }
    })
}

fn is_out_of_reach(error: &SourceError) -> bool {
    use SourceError::{Interrupted, Offline, Silent, Status, Unreachable};
    matches!(
        error,
        Offline { .. }
            | Unreachable { .. }
            | Silent { .. }
            | Interrupted { .. }
            | Status { status: 429 | 500.., .. }
    )
}
