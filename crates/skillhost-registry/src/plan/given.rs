//! What a plan starts from: the project as it is, and how the command treats what is in its way.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use skillhost_format::{Disabled, Limits, Lock, Receipts};

use crate::disk::{Layout, Shelf};
use crate::resolve::{Packset, Scope};

/// The project as it was found, but for the manifest, which has this command's edits.
#[derive(Clone, Copy)]
pub(crate) struct Present<'a> {
    pub(crate) scope: Scope<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) lock: &'a Lock,
    pub(crate) receipts: &'a Receipts,
    pub(crate) disabled: &'a Disabled,
}

impl<'a> Present<'a> {
    pub(crate) fn limits(self) -> &'a Limits {
        &self.scope.fetcher.context().limits
    }

    /// Where an installed skill belongs.
    pub(super) fn shelf_for(self, name: &str) -> Shelf {
        // Git would take the move of a committed skill for its deletion, which is not one user's
        // choice to make. In the global project, the manifest is the user's config with its edits.
        let counts_user = !self.layout.is_global() && !self.scope.manifest.install.commit;
        let is_disabled =
            if counts_user { self.disabled.contains(name) } else { self.disabled.by_project(name) };
        if is_disabled { Shelf::Disabled } else { Shelf::Shared }
    }
}

/// How a command treats what stands in its way.
#[derive(Default)]
pub(crate) struct Install {
    /// Whether things of the user's may go to a backup.
    pub(crate) force: bool,
    /// The packs whose local edits go to a backup even where they are not in the way.
    pub(crate) restore: Packset,
    pub(crate) dry_run: bool,
    /// Folders that another tool installed, by skill. They are taken over as they are.
    pub(crate) imported: BTreeMap<String, PathBuf>,
    /// Those of them that are unedited and behind upstream, which the next `sync` may replace.
    pub(crate) behind: HashSet<String>,
    /// That tool's links which would be left dangling.
    pub(crate) stale_links: Vec<PathBuf>,
}
