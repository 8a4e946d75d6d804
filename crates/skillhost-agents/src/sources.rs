//! The sources that a hook may install from: those that this user has installed from by hand.

use std::collections::BTreeSet;

use skillhost::Workspace;
use skillhost::format::{Digest, Lock};

use crate::error::{Error, Result};
use crate::site::Site;
use crate::state::{Consent, State};

/// Notes that this user has just installed the workspace's lock by hand, so that a hook may
/// install from the same sources in this repository. Call it after a `sync`, `add` or `update`.
pub fn remember_sources(workspace: &Workspace) -> Result {
    let site = Site::of(workspace)?;
    let (state, Some(lock)) = (State::of(site.user), read_lock(site)?) else { return Ok(()) };
    let (repository, digest) = (site.repository(), Some(Digest::of_bytes(&lock)));
    if state.consents()?.of(&repository).lock == digest {
        return Ok(());
    }
    let sources = sources_in(site, &lock)?;
    let _alone = state.lock()?;
    state.change_consents(|consents| {
        let consent = consents.of(&repository);
        consent.sources.extend(sources);
        consent.lock = digest;
    })
}

/// Whether installing the lock would read only from what the user has installed from here.
pub(crate) fn are_known(site: Site, consent: &Consent) -> Result<bool> {
    let Some(lock) = read_lock(site)? else { return Ok(true) };
    Ok(sources_in(site, &lock)?.is_subset(&consent.sources))
}

/// A sandbox leaves an empty file where it mounts, which the installer takes for none.
fn read_lock(site: Site) -> Result<Option<Vec<u8>>> {
    let path = site.places(false).lock();
    Ok(path.is_file().then(|| fs_err::read(&path)).transpose()?.filter(|bytes| !bytes.is_empty()))
}

fn sources_in(site: Site, lock: &[u8]) -> Result<BTreeSet<String>> {
    let path = site.places(false).lock();
    let packs = Lock::parse(lock).map_err(|cause| Error::Lock { path, cause })?.packs.into_values();
    Ok(packs
        .flat_map(|pack| [Some(pack.pin.location().to_owned()), pack.registry])
        .flatten()
        .collect())
}
