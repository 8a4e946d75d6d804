//! Everything that resolving depends on.

use std::path::Path;

use skillhost_format::Manifest;
use skillhost_format::plumbing::Places;

use crate::fetcher::Fetcher;

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) fetcher: &'a Fetcher,
    pub(crate) manifest: &'a Manifest,
    /// The user's config, whose registries and policy count beside the manifest's.
    pub(crate) user: &'a Manifest,
    /// Where the skills are installed. A program that reads them from the cache has no such place.
    pub(crate) places: Option<&'a Places>,
    /// The user's folder in which their consent to local sources is kept.
    pub(crate) state: Option<&'a Path>,
}

impl<'a> Scope<'a> {
    /// The workspace, if the manifest is one's. Any other manifest is the user's own, and is trusted.
    pub(crate) fn workspace(self) -> Option<&'a Path> {
        self.places.filter(|places| !places.is_global()).map(Places::root)
    }

    /// Where the manifest's relative paths start.
    pub(crate) fn base(self) -> &'a Path {
        &self.fetcher.context().base
    }
}
