//! The one change that a published line may undergo.

use semver::Version;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::edit::Change;
use super::error::Result;
use crate::error::SourceError;
use crate::index::{Registry, pack_file};

/// How to [`Publisher::yank`](crate::Publisher::yank).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct YankOptions {
    /// Bring a yanked version back.
    pub undo: bool,
    /// Push to this branch of the registry, for a pull request.
    pub branch: Option<String>,
}

pub(super) fn mark_yanked(
    registry: &Registry,
    pack: &str,
    version: &Version,
    yanked: bool,
) -> Result<Vec<Change>> {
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
    let rewrite = |line: &str| with_flag(line, version, yanked).unwrap_or_else(|| line.to_owned());
    let text = registry.pack_text(pack)?.split_inclusive('\n').map(rewrite).collect();
    Ok(vec![Change::text(pack_file(pack), text)])
}

/// The line with its flag set, if it is that of `version`. A newer skillhost may have written fields
/// that this one does not know, so every other byte stays as it is.
fn with_flag(line: &str, version: &Version, yanked: bool) -> Option<String> {
    #[derive(Deserialize)]
    struct Line<'a> {
        version: Version,
        #[serde(borrow)]
        yanked: Option<&'a RawValue>,
    }
    let found =
        serde_json::from_str::<Line>(line).ok().filter(|found| found.version == *version)?;
    let Some(flag) = found.yanked else {
        let (fields, line_end) = line.rsplit_once('}')?;
        return Some(format!("{fields},\"yanked\":{yanked}}}{line_end}"));
    };
    let start = flag.get().as_ptr().addr() - line.as_ptr().addr();
    Some(format!("{}{yanked}{}", line.get(..start)?, line.get(start + flag.get().len()..)?))
}
