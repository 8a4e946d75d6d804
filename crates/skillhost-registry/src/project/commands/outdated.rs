//! Asking sources for something newer.

use semver::Version;
use serde::Serialize;
use skillhost_format::{LockedPack, Pin};

use crate::error::ProjectResult;
use crate::outcome::label;
use crate::parallel::in_parallel;
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::resolve::{Packset, Registries};
use crate::source::tagged_versions;

/// A pack that has something newer, or has been yanked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outdated {
    /// The pack.
    pub name: String,
    /// Its locked version or commit.
    pub current: String,
    /// What `update` would move it to.
    pub compatible: Option<String>,
    /// The newest release, in or out of its range, if that is newer than the locked one.
    pub latest: Option<Version>,
    /// Whether the locked version has been withdrawn.
    pub yanked: bool,
}

pub(crate) fn outdated(setup: &Setup) -> ProjectResult<Vec<Outdated>> {
    let mut session = Session::open(setup, Needs::Lock)?.existing()?;
    let updated = session.resolve(Packset::All, &[])?;
    let packs: Vec<_> = session.lock.packs.values().collect();
    let looked = in_parallel(&packs, |pack| {
        Ok(Outdated {
            name: pack.name.clone(),
            current: label(pack),
            compatible: updated.packs.get(&pack.name).filter(|new| new != pack).map(label),
            latest: latest(&session, pack)?,
            yanked: Registries(session.scope()).yank_warning(pack).is_some(),
        })
    });
    let mut outdated = looked.into_iter().collect::<ProjectResult<Vec<_>>>()?;
    outdated.retain(|pack| pack.compatible.is_some() || pack.latest.is_some() || pack.yanked);
    Ok(outdated)
}

fn latest(session: &Session, pack: &LockedPack) -> ProjectResult<Option<Version>> {
    let Some(current) = &pack.version else { return Ok(None) };
    let versions: Vec<_> = match (&pack.registry, &pack.pin) {
        (Some(url), _) => {
            let releases = Registries(session.scope()).open(url)?.releases(&pack.name)?.into_iter();
            releases.filter(|release| !release.yanked).map(|release| release.version).collect()
        }
        (None, Pin::Git { url, .. }) => {
            tagged_versions(&session.setup.fetcher.git, url, &pack.name)?
                .into_iter()
                .filter_map(|tag| tag.version)
                .collect()
        }
        _ => Vec::new(),
    };
    Ok(versions.into_iter().filter(|version| version.pre.is_empty() && version > current).max())
}
