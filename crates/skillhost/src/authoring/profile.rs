//! Writing profiles to the workspace's manifest.

use skillhost_format::Profile;

use crate::catalog::Catalog;
use crate::error::{AuthoringError, Error};
use crate::workspace::Workspace;

impl Workspace {
    /// Like [`Self::save_profile`], and refuses a name that a profile here or of the user's has.
    pub fn create_profile(
        &self,
        name: &str,
        profile: &Profile,
        catalog: &Catalog,
    ) -> Result<(), Error> {
        if self.profiles()?.contains_key(name) {
            return Err(AuthoringError::ProfileTaken { name: name.into() }.into());
        }
        self.save_profile(name, profile, catalog)
    }

    /// Writes a profile to the manifest, in place of any of that name.
    ///
    /// No conversation can start without its always-on skills. So each must be in `catalog`, where
    /// it may be hidden for now, and the profile itself must let it through.
    pub fn save_profile(
        &self,
        name: &str,
        profile: &Profile,
        catalog: &Catalog,
    ) -> Result<(), Error> {
        if name.trim().is_empty() {
            return Err(AuthoringError::NoProfileName.into());
        }
        for always in &profile.always {
            if !catalog.named(always)?.iter().all(|skill| profile.allows(skill.name())) {
                return Err(AuthoringError::AlwaysLeftOut { skill: always.clone() }.into());
            }
        }
        self.project()?.edit_manifest(|manifest| manifest.set_profile(name, profile))?;
        Ok(())
    }

    /// Takes a profile out of the manifest, if it is there.
    pub fn remove_profile(&self, name: &str) -> Result<(), Error> {
        self.project()?.edit_manifest(|manifest| _ = manifest.remove_profile(name))?;
        Ok(())
    }
}
