//! The copies that stand for links to guests, where there can be no links.

use std::path::PathBuf;

use skillhost_system::real_path;

use super::draft::Plan;
use super::given::Present;

/// Each copy, and the folder that it is of. A plugin's skill has none on record.
pub(super) fn copies_of(present: Present) -> impl Iterator<Item = (PathBuf, Option<PathBuf>)> {
    let layout = present.layout;
    layout.guest_links.copies().keys().filter_map(move |copy| {
        let original = match present.receipts.links.get(&layout.recorded_name(copy)) {
            Some(target) => Some(real_path(&copy.parent()?.join(target)).ok()?),
            None => None,
        };
        Some((layout.entry(copy).ok()?, original))
    })
}

/// An edited copy goes to a backup. It cannot stay as the user's, since it may hold hooks that are
/// no longer approved.
pub(super) fn discard_copy(present: Present, copy: PathBuf, plan: &mut Plan) {
    if present.layout.guest_links.is_unedited_copy(&copy) {
        plan.transaction.unlinks.push(copy);
    } else {
        let name = copy.file_name().unwrap_or_default().to_string_lossy().into_owned();
        plan.transaction.evictions.push((name, copy));
    }
}
