//! The one change that a published line may undergo.

use semver::Version;
use serde_json::Value;
use skillhost_format::normalize_name;

use super::Result;
use super::edit::Change;
use crate::index::pack_file;
use crate::{Fetcher, Registry, SourceError};

/// How to [`Fetcher::yank`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct YankOptions {
    /// Bring a yanked version back.
    pub undo: bool,
    /// Push to this branch of the registry, for a pull request.
    pub branch: Option<String>,
}

impl Fetcher {
    /// Withdraws a version from new resolutions.
    ///
    /// Locks that hold it still restore it. Returns false if it was so already.
    pub fn yank(
        &self,
        registry: &str,
        pack: &str,
        version: &Version,
        options: &YankOptions,
    ) -> Result<bool> {
        let (yanked, branch) = (!options.undo, options.branch.as_deref());
        let pack = normalize_name(pack).unwrap_or_default();
        let message = format!("{} {pack} {version}", if yanked { "Yank" } else { "Restore" });
        let (registry, here) = (self.writable(registry)?, self.base.join("."));
        let edit = |latest: &Registry| mark(latest, &pack, version, yanked);
        self.edit_registry(registry.url(), branch, &message, &here, edit)
    }
}

fn mark(registry: &Registry, pack: &str, version: &Version, yanked: bool) -> Result<Vec<Change>> {
    let releases = registry.releases(pack)?;
    let missing = || SourceError::NoSuchReference {
        url: registry.url().to_owned(),
        wanted: format!("{pack} {version}"),
        existing: releases.iter().map(|release| release.version.to_string()).collect(),
    };
    let release = releases.iter().find(|release| release.version == *version);
    if release.ok_or_else(missing)?.yanked == yanked {
        return Ok(Vec::new());
    }
    // Through `Value`, so that fields which this version does not know stay as they are.
    let rewrite = |line: &str| match serde_json::from_str::<Value>(line) {
        Ok(mut json) if json["version"] == version.to_string() => {
            json["yanked"] = yanked.into();
            format!("{json}{}", &line[line.trim_end().len()..])
        }
        _ => line.to_owned(),
    };
    let text = registry.pack_text(pack)?.split_inclusive('\n').map(rewrite).collect();
    Ok(vec![Change::text(pack_file(pack), text)])
}
