//! What may be installed: `[policy]`, and local sources that a stranger's manifest names.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use skillhost_format::{Digest, LockedPack};
use skillhost_system::real_path;

use super::registries::Registries;
use super::scope::Scope;
use crate::address::is_path;
use crate::error::{ProjectError, ProjectResult, Result, SourceError};
use crate::index::COMMUNITY;
use crate::redact::redact;

#[derive(Clone, Copy)]
pub(crate) struct Rules<'a>(pub(crate) Scope<'a>);

impl Rules<'_> {
    /// Fails unless every policy allows the URL or path.
    pub(crate) fn check_source(self, location: &str) -> ProjectResult<()> {
        let of_workspace = self.0.manifest.policies().map(|(folder, policy)| match folder {
            None => (self.0.base(), policy, "the manifest's"),
            Some(folder) => (folder, policy, "an enclosing manifest's"),
        });
        let policies = of_workspace.chain([(self.0.base(), &self.0.user.policy, "your own")]);
        for (folder, policy, whose) in policies {
            if policy.allowed_sources.is_some()
                && !self.spellings(location, folder)?.iter().any(|it| policy.allows(it))
            {
                return Err(ProjectError::Forbidden { location: redact(location), whose });
            }
        }
        Ok(())
    }

    /// The ways in which the policy in `folder` may name a source. A folder can be called
    /// `github.com/acme` and would then pass for that host, so a path always begins with `./` or `/`.
    pub(crate) fn spellings(self, location: &str, folder: &Path) -> ProjectResult<Vec<String>> {
        if location.contains(':') && !is_path(location) || location == COMMUNITY {
            return Ok(vec![location.to_owned()]);
        }
        let real = real_path(&self.0.base().join(location))?;
        let inner = real.strip_prefix(real_path(folder)?);
        let inner = inner.map(|inner| format!("./{}", inner.display()));
        Ok(inner.into_iter().chain([real.display().to_string()]).collect())
    }

    /// A pack is allowed if its source is, or the index that lists it. A marketplace vouches for no
    /// other repository, since most list hundreds that are not their owner's.
    pub(super) fn check_pack(self, pack: &LockedPack) -> ProjectResult<()> {
        let registry = pack.registry.as_ref().filter(|_| !pack.is_from_marketplace());
        let by_registry = || registry.is_some_and(|url| self.check_source(url).is_ok());
        self.check_source(pack.pin.location())
            .or_else(|error| if by_registry() { Ok(()) } else { Err(error) })
    }

    /// A lock can claim any registry for any source. So before a pack is fetched that only its
    /// registry is allowed for, the registry must really list it.
    pub(crate) fn check_listed(self, pack: &LockedPack) -> ProjectResult<()> {
        let Err(error) = self.check_source(pack.pin.location()) else { return Ok(()) };
        let Some(url) = &pack.registry else { return Err(error) };
        let registry = Registries(self.0).open(url)?;
        let is_listed =
            registry.releases(&pack.name)?.iter().any(|release| registry.pin(release) == pack.pin);
        if is_listed { Ok(()) } else { Err(error) }
    }

    fn minimum_age_days(self) -> u32 {
        let days = self.0.manifest.policies().map(|(_, policy)| policy.minimum_age_days);
        days.fold(self.0.user.policy.minimum_age_days, u32::max)
    }

    /// `date` is asked only under a policy. What has no date is old enough.
    pub(super) fn is_old_enough(
        self,
        date: impl FnOnce() -> Result<Option<SystemTime>, SourceError>,
    ) -> ProjectResult<bool> {
        let least = Duration::from_secs(u64::from(self.minimum_age_days()) * 24 * 60 * 60);
        Ok(least.is_zero()
            || date()?.is_none_or(|date| date.elapsed().is_ok_and(|age| age >= least)))
    }

    pub(super) fn too_new(self, what: String) -> ProjectError {
        ProjectError::TooNew { what, days: self.minimum_age_days() }
    }

    /// Whether a source may be read though the user has not just typed it.
    ///
    /// A cloned manifest could name any of the user's folders, and have it copied into the clone.
    /// So a source outside the workspace needs an `add` first. What a lock pins is not asked about:
    /// whoever wrote the digest has seen the content already.
    pub(super) fn may_read(self, location: &str) -> ProjectResult<bool> {
        let Some(path) = self.outside(location)? else { return Ok(true) };
        Ok(self.consent(&path).is_some_and(|mark| mark.exists()))
    }

    /// Remembers that the user added a local source, if it is outside the workspace.
    pub(crate) fn remember(self, location: &str) -> ProjectResult<()> {
        let Some(path) = self.outside(location)? else { return Ok(()) };
        let Some(mark) = self.consent(&path) else { return Ok(()) };
        mark.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        Ok(fs_err::write(mark, "")?)
    }

    fn outside(self, location: &str) -> ProjectResult<Option<PathBuf>> {
        let Some(root) = self.0.workspace() else { return Ok(None) };
        if ["http://", "https://"].iter().any(|scheme| location.starts_with(scheme)) {
            return Ok(None);
        }
        // Any other URL is nowhere inside the workspace, whatever it is taken for.
        if location.contains("://") {
            return Ok(Some(location.into()));
        }
        let (root, path) = (real_path(root)?, real_path(&self.0.base().join(location))?);
        Ok(Some(path).filter(|path| !path.starts_with(root)))
    }

    /// The empty file whose name stands for this workspace and that source.
    fn consent(self, source: &Path) -> Option<PathBuf> {
        let root = real_path(self.0.workspace()?).ok()?;
        let pair =
            [root.as_os_str().as_encoded_bytes(), source.as_os_str().as_encoded_bytes()].join(&0);
        Some(self.0.state?.join("local-sources-v1").join(Digest::of_bytes(&pair).hex()))
    }
}
