//! A source's skills straight from the cache, with no project.

use std::sync::Arc;

use skillhost_format::{InstalledPack, Lock, Manifest};
use skillhost_system::atomic;

use super::relock::relock;
use super::request::{AddRequest, target_of};
use super::resolver::Resolver;
use super::scope::Scope;
use crate::cache::{Bucket, Stored};
use crate::error::{ProjectError, ProjectResult, SourceError};
use crate::fetcher::Fetcher;
use crate::git::is_commit_id;
use crate::redact::redact;

/// The skills of anything that `add` takes, in the cache, each with its name and pack.
///
/// The pin is remembered. A tag, a commit or an exact version keeps it for good and needs no
/// network again; any other source falls back on it when it cannot be reached.
pub fn skills_of(
    fetcher: &Fetcher,
    source: &str,
) -> ProjectResult<Vec<(String, Arc<InstalledPack>, Stored)>> {
    let fetcher =
        &fetcher.clone().relative_to(std::path::absolute(fetcher.context().base.join("."))?);
    // A password in the URL is needed to fetch even a pin that is remembered.
    let key = fetcher.net().credentials().extract(source.trim());
    let note =
        fetcher.context().cache.entry(Bucket::Registries, &["source", &redact(&key)]).join("pin");
    let remembered = std::fs::read(&note).ok().and_then(|bytes| Lock::parse(&bytes).ok());
    let lock = match remembered {
        Some(lock) if is_fixed(source, &lock) => lock,
        remembered => match (lock_for(fetcher, source), remembered) {
            (Ok(lock), Some(old)) if lock == old => lock,
            (Ok(lock), _) => {
                atomic::write_cached(&note, lock.to_string().as_bytes()).map(|()| lock)?
            }
            (Err(ProjectError::Source(error)), Some(old)) if is_out_of_reach(&error) => old,
            (Err(error), _) => return Err(error),
        },
    };
    let mut all = Vec::new();
    for pack in lock.packs.values() {
        let stored = fetcher.fetch_locked(&pack.pin, &pack.skills.iter().collect::<Vec<_>>())?;
        let origin = Arc::new(InstalledPack::from(pack));
        let skills = pack.skills.iter().zip(stored);
        all.extend(skills.map(|(skill, stored)| (skill.name.clone(), Arc::clone(&origin), stored)));
    }
    Ok(all)
}

fn lock_for(fetcher: &Fetcher, source: &str) -> ProjectResult<Lock> {
    let (empty, unlocked) = (Manifest::default(), Lock::default());
    let scope = Scope { fetcher, manifest: &empty, user: &empty, places: None, state: None };
    let mut target = target_of(scope, &AddRequest::new(source), &unlocked)?;
    target.dependency.only = Some(target.skills).filter(|skills| !skills.is_empty());
    let mut manifest = Manifest::default();
    manifest.dependencies.insert(target.pack, target.dependency);
    relock(Resolver::new(Scope { manifest: &manifest, ..scope }, &unlocked), &mut Vec::new())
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
