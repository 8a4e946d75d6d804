//! The yanks that any command has seen. Most commands use no network, and still warn of them.

use std::path::{Path, PathBuf};

use semver::Version;
use skillhost_format::{Diagnostic, InstalledPack, Pin};
use skillhost_system::atomic;

use crate::cache::{Bucket, Cache};
use crate::index::{Registry, Release};

/// Keeps an empty file in the cache for each yanked release. The warnings are a courtesy, so a
/// cache that cannot be written is no error.
pub(crate) fn note_yanks(cache: &Cache, registry: &Registry, releases: &[Release]) {
    for release in releases {
        let note = note_for(cache, &release.name, &release.version, &registry.pin(release));
        _ = match (release.yanked, note.exists()) {
            (true, false) => atomic::write_cached(&note, b""),
            (false, true) => std::fs::remove_file(note),
            _ => Ok(()),
        };
    }
}

/// A warning if this version was yanked when its registry was last read.
pub(crate) fn known_yank(cache: &Cache, pack: &InstalledPack) -> Option<Diagnostic> {
    let (name, version) = (&pack.name, pack.version.as_ref()?);
    let message = format!("`{name}` {version} is yanked; `skillhost update {name}` moves off it");
    note_for(cache, name, version, &pack.pin)
        .exists()
        .then(|| Diagnostic::warning("yanked", message))
}

/// A warning if this version is known, in the cache in that folder, to be yanked.
pub fn yank_in_cache(cache: &Path, pack: &InstalledPack) -> Option<Diagnostic> {
    known_yank(&Cache::new(cache.into()), pack)
}

/// Receipts do not name a pack's registry, so it is told by where its files are.
fn note_for(cache: &Cache, name: &str, version: &Version, pin: &Pin) -> PathBuf {
    cache.entry(Bucket::Registries, &["yanked", name, &version.to_string(), pin.location()])
}
