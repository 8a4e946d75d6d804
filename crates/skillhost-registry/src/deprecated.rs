//! Earlier spellings of what now lives elsewhere. Programs that use them keep working.

use std::path::Path;

use semver::Version;

use crate::error::SourceError;
use crate::fetcher::Fetcher;
use crate::publish::{
    PublishError, PublishOptions, Published, Publisher, RegistryReport, YankOptions,
};

#[allow(missing_docs, reason = "each is documented under its new name")]
impl Fetcher {
    #[deprecated(note = "use `Publisher::init_registry`")]
    pub fn init_registry(
        &self,
        folder: impl AsRef<Path>,
    ) -> std::result::Result<String, PublishError> {
        Publisher::new(self.clone()).init_registry(folder)
    }

    #[deprecated(note = "use `Publisher::check_registry`")]
    pub fn check_registry(
        &self,
        location: &str,
        fetch: bool,
    ) -> std::result::Result<RegistryReport, SourceError> {
        Publisher::new(self.clone()).check_registry(location, fetch)
    }

    #[deprecated(note = "use `Publisher::publish`")]
    pub fn publish(
        &self,
        folder: impl AsRef<Path>,
        registry: &str,
        options: &PublishOptions,
    ) -> std::result::Result<Published, PublishError> {
        Publisher::new(self.clone()).publish(folder, registry, options)
    }

    #[deprecated(note = "use `Publisher::yank`")]
    pub fn yank(
        &self,
        registry: &str,
        pack: &str,
        version: &Version,
        options: &YankOptions,
    ) -> std::result::Result<bool, PublishError> {
        Publisher::new(self.clone()).yank(registry, pack, version, options)
    }
}
