//! Fetching plugins, under the policy that binds packs. The host builds and judges what arrives.

use std::path::Path;

use skillhost_format::{Dependency, Lock, Pin, VersionRange};

use crate::error::{ProjectError, ProjectResult, SourceError};
use crate::git::check_out;
use crate::project::setup::Setup;
use crate::resolve::{Resolver, Rules, pin_direct};
use crate::source::Source;

pub(crate) fn check_source(setup: &Setup, location: &str) -> ProjectResult<()> {
    Rules(setup.scope(&setup.manifest()?)).check_source(location)
}

pub(crate) fn check_out_crate(
    setup: &Setup,
    url: &str,
    (reference, range): (Option<&str>, Option<&VersionRange>),
    into: &Path,
) -> ProjectResult<()> {
    let (manifest, unlocked) = (setup.manifest()?, Lock::default());
    let scope = setup.scope(&manifest);
    let (resolver, name) = (Resolver::new(scope, &unlocked), Source::Web(url.into()).name());
    let pin = |version: Option<&VersionRange>| {
        let mut dependency = Dependency::default();
        dependency.git = Some(url.into());
        dependency.rev = reference.map(Into::into);
        dependency.version = version.cloned();
        pin_direct(&resolver, &name, &dependency).map(|pack| pack.pin)
    };
    // A crate has its version in its own manifest, and many are never tagged.
    let pinned = match pin(range.filter(|_| reference.is_none())) {
        Err(ProjectError::Source(SourceError::NoSuchReference { .. })) if reference.is_none() => {
            pin(None)
        }
        pinned => pinned,
    }?;
    let Pin::Git { url, commit } = &pinned else { return Ok(()) };
    check_out(scope.fetcher.net(), (url, commit), into, &|url| Rules(scope).check_source(url))
}
