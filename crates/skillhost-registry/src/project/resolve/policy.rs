//! What may be installed: `[policy]`, and local sources that a stranger's manifest names.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use skillhost_format::{Digest, LockedPack};

use super::Resolver;
use crate::net::redact;
use crate::project::disk::real_path;
use crate::project::error::Result;
use crate::project::{Project, ProjectError};
use crate::{COMMUNITY, SourceError};

impl Resolver<'_> {
    /// Fails unless both policies allow the URL or path.
    pub(in crate::project) fn check_source(&self, location: &str) -> Result<()> {
        if self.manifest.policy.allowed_sources.is_none()
            && self.project.user.policy.allowed_sources.is_none()
        {
            return Ok(());
        }
        let spellings = match location.contains(':') || location == COMMUNITY {
            true => vec![location.to_owned()],
            // Never bare: a folder may be called `github.com/acme`.
            false => {
                let real = real_path(&self.project.places.base().join(location))?;
                let inner = real.strip_prefix(real_path(self.project.places.base())?);
                let inner = inner.map(|inner| format!("./{}", inner.display()));
                inner.into_iter().chain([real.display().to_string()]).collect()
            }
        };
        for (policy, whose) in
            [(&self.manifest.policy, "the manifest's"), (&self.project.user.policy, "your own")]
        {
            if !spellings.iter().any(|spelling| policy.allows(spelling)) {
                return Err(ProjectError::Forbidden { location: redact(location), whose });
            }
        }
        Ok(())
    }

    /// A pack is allowed if its source is, or the registry that lists it.
    pub(super) fn check_pack(&self, pack: &LockedPack) -> Result<()> {
        let by_registry =
            || pack.registry.as_ref().is_some_and(|url| self.check_source(url).is_ok());
        self.check_source(pack.pin.location())
            .or_else(|error| if by_registry() { Ok(()) } else { Err(error) })
    }

    /// Before a pack is fetched on its registry's credit: any lock can claim any registry.
    pub(in crate::project) fn check_listed(&self, pack: &LockedPack) -> Result<()> {
        let Err(error) = self.check_source(pack.pin.location()) else { return Ok(()) };
        let Some(url) = &pack.registry else { return Err(error) };
        let registry = self.open_registry(url)?;
        let is_listed =
            registry.releases(&pack.name)?.iter().any(|release| registry.pin(release) == pack.pin);
        if is_listed { Ok(()) } else { Err(error) }
    }

    fn minimum_age_days(&self) -> u32 {
        self.manifest.policy.minimum_age_days.max(self.project.user.policy.minimum_age_days)
    }

    /// `date` is asked only under a policy. What has no date is old enough.
    pub(super) fn is_old_enough(
        &self,
        date: impl FnOnce() -> Result<Option<SystemTime>, SourceError>,
    ) -> Result<bool> {
        let least = Duration::from_secs(u64::from(self.minimum_age_days()) * 24 * 60 * 60);
        Ok(least.is_zero()
            || date()?.is_none_or(|date| date.elapsed().is_ok_and(|age| age >= least)))
    }

    pub(super) fn too_new(&self, what: String) -> ProjectError {
        ProjectError::TooNew { what, days: self.minimum_age_days() }
    }

    /// A cloned manifest must not copy the user's other files into its workspace. What a lock pins
    /// is safe, as whoever wrote the digest has seen the content; anything more takes an `add`.
    pub(super) fn check_local(&self, pack: &str, location: &str) -> Result<()> {
        let is_allowed = self.typed.iter().any(|typed| typed == location)
            || self
                .project
                .outside(location)?
                .is_none_or(|path| self.project.consent(&path).is_some_and(|mark| mark.exists()));
        if is_allowed {
            Ok(())
        } else {
            Err(ProjectError::Outside { pack: pack.into(), location: location.into() })
        }
    }
}

impl Project {
    /// Remembers that the user added a local source, if it is outside the workspace.
    pub(in crate::project) fn remember(&self, location: &str) -> Result<()> {
        let Some(path) = self.outside(location)? else { return Ok(()) };
        let Some(mark) = self.consent(&path) else { return Ok(()) };
        mark.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        Ok(fs_err::write(mark, "")?)
    }

    fn outside(&self, location: &str) -> Result<Option<PathBuf>> {
        if self.places.is_global()
            || ["http://", "https://"].iter().any(|scheme| location.starts_with(scheme))
        {
            return Ok(None);
        }
        // Any other URL is nowhere inside the workspace, whatever it is taken for.
        if location.contains("://") {
            return Ok(Some(location.into()));
        }
        let (root, path) =
            (real_path(self.places.root())?, real_path(&self.places.base().join(location))?);
        Ok(Some(path).filter(|path| !path.starts_with(root)))
    }

    /// The empty file whose name stands for this workspace and that source.
    fn consent(&self, source: &Path) -> Option<PathBuf> {
        let root = real_path(self.places.root()).ok()?;
        let pair =
            [root.as_os_str().as_encoded_bytes(), source.as_os_str().as_encoded_bytes()].join(&0);
        Some(self.state.as_ref()?.join("local-sources-v1").join(Digest::of_bytes(&pair).hex()))
    }
}
