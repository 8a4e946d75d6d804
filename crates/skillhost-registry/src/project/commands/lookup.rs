//! Questions that take one file to answer, and so wait for no other process.

use skillhost_format::{Lock, Manifest};

use crate::COMMUNITY;
use crate::project::Project;
use crate::project::error::Result;
use crate::project::resolve::Resolver;
use crate::project::session::{broken, read_filled};

impl Project {
    /// The lock as it is now. With no such file it is empty.
    pub fn lock(&self) -> Result<Lock> {
        let path = self.places.lock();
        read_filled(&path)?
            .map_or(Ok(Lock::default()), |bytes| Lock::parse(&bytes).map_err(broken(&path)))
    }

    /// The names and URLs of the registries, in the order that they are asked: the manifest's, the
    /// user's, and `community`.
    pub fn registries(&self) -> Result<Vec<(String, String)>> {
        let (manifest, lock) = (self.manifest()?, Lock::default());
        let mut registries = Resolver::new(self, &manifest, &lock).named_registries();
        registries.push((COMMUNITY.into(), self.registry_url(COMMUNITY)?));
        Ok(registries)
    }

    /// The URL that a registry's name stands for. A URL or a path stands for itself.
    pub(crate) fn registry_url(&self, name: &str) -> Result<String> {
        let (manifest, lock) = (self.manifest()?, Lock::default());
        let resolver = Resolver::new(self, &manifest, &lock);
        Ok(resolver.live_url(&resolver.registry_url(Some(name))?).to_owned())
    }

    pub(crate) fn manifest(&self) -> Result<Manifest> {
        self.parse_manifest(&read_filled(&self.places.manifest())?.unwrap_or_default())
    }
}
