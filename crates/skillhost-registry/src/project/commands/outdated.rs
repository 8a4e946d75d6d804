use semver::Version;
use serde::Serialize;
use skillhost_format::{LockedPack, Pin};

use crate::project::Project;
use crate::project::error::Result;
use crate::project::outcome::label;
use crate::project::resolve::Packset;
use crate::project::session::{Needs, Session};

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

impl Project {
    /// Asks every pack's source for something newer. Nothing changes.
    pub fn outdated(&self) -> Result<Vec<Outdated>> {
        let project = self.afresh();
        let mut session = project.open(Needs::Lock)?.existing()?;
        let updated = session.resolve(Packset::All, &[])?;
        let packs: Vec<_> = session.lock.packs.values().collect();
        let looked = project.fetcher.each(&packs, |pack| {
            Ok(Outdated {
                name: pack.name.clone(),
                current: label(pack),
                compatible: updated.packs.get(&pack.name).filter(|new| new != pack).map(label),
                latest: session.latest(pack)?,
                yanked: session.resolver().yank_warning(pack).is_some(),
            })
        });
        let mut outdated = looked.into_iter().collect::<Result<Vec<_>>>()?;
        outdated.retain(|pack| pack.compatible.is_some() || pack.latest.is_some() || pack.yanked);
        Ok(outdated)
    }
}

impl Session<'_> {
    fn latest(&self, pack: &LockedPack) -> Result<Option<Version>> {
        let Some(current) = &pack.version else { return Ok(None) };
        let versions: Vec<_> = match (&pack.registry, &pack.pin) {
            (Some(url), _) => {
                let releases =
                    self.resolver().open_registry(url)?.releases(&pack.name)?.into_iter();
                releases.filter(|release| !release.yanked).map(|release| release.version).collect()
            }
            (None, Pin::Git { url, .. }) => self
                .project
                .fetcher
                .tagged_versions(url, &pack.name)?
                .into_iter()
                .filter_map(|tag| tag.version)
                .collect(),
            _ => Vec::new(),
        };
        Ok(versions.into_iter().filter(|version| version.pre.is_empty() && version > current).max())
    }
}
