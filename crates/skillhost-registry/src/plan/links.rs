//! One agent's folder: a link to each installed skill, or a copy where there can be no links.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use skillhost_system::real_path;
use skillhost_system::{is_left_behind, is_link_to};

use super::draft::Plan;
use super::given::{Install, Present};
use super::survey::Surveyed;
use crate::disk::{Link, Shelf, examine};
use crate::error::ProjectResult;

/// What stands where a link belongs.
enum Occupant {
    Free,
    /// Ours, and up to date.
    Fresh,
    /// Ours, and out of date.
    Stale,
    /// The user's.
    Foreign,
}

/// Plans the changes that leave `wanted` in the folder, and returns those that it will hold.
pub(super) fn plan_links<'a>(
    present: Present,
    folder: &Path,
    surveyed: &[Surveyed<'a>],
    wanted: &BTreeSet<&str>,
    how: &Install,
    plan: &mut Plan,
) -> ProjectResult<BTreeSet<&'a str>> {
    let names = present.layout.guest_links.taken_in(folder)?;
    let skills = pathdiff::diff_paths(&present.layout.skills, folder)
        .unwrap_or_else(|| present.layout.skills.clone());
    let transaction = &plan.transaction;
    let moved = transaction.moves.iter().map(|(from, _)| from);
    let vacated: HashSet<_> =
        moved.chain(transaction.evictions.iter().map(|(_, path)| path)).cloned().collect();

    let mut held = BTreeSet::new();
    for seen in surveyed {
        let (name, path, target) = (seen.name, folder.join(seen.name), skills.join(seen.name));
        let occupant = match names.get(name).filter(|_| !vacated.contains(&path)) {
            None => Occupant::Free,
            Some(Some(actual)) if is_link_to(&path, actual, &target) => Occupant::Fresh,
            Some(Some(actual)) if is_left_behind(actual, &target) => Occupant::Stale,
            Some(Some(_))
                if real_path(&path)
                    .is_ok_and(|real| real == present.layout.folder(name, Shelf::Shared)) =>
            {
                Occupant::Stale
            }
            Some(Some(_)) => Occupant::Foreign,
            Some(None) => copy_occupant(seen, &path, plan)?,
        };
        match (occupant, wanted.contains(name)) {
            (Occupant::Free | Occupant::Foreign, false) => continue,
            (Occupant::Fresh | Occupant::Stale, false) => {
                plan.transaction.unlinks.push(path);
                continue;
            }
            (Occupant::Fresh, true) => {
                held.insert(name);
                continue;
            }
            (Occupant::Foreign, true)
                if how.force || plan.newcomers.contains(name) && how.imported.is_empty() =>
            {
                plan.make_way(seen, path.clone(), how)?;
            }
            (Occupant::Foreign, true) => {
                let message = format!(
                    "{} is yours, so that agent sees it in place of the installed `{name}`",
                    path.display()
                );
                plan.outcome.warn("not-linked", message);
                plan.obstacles.push(path);
                continue;
            }
            (Occupant::Stale, true) => plan.transaction.unlinks.push(path.clone()),
            (Occupant::Free, true) => {}
        }
        held.insert(name);
        // If it takes the place of a link to a hand-written skill, it is no longer that.
        plan.receipts.links.remove(&present.layout.recorded_name(&path));
        plan.receipts.copies.remove(&present.layout.recorded_name(&path));
        plan.transaction.links.push(Link { path, target, installed: Some(name.into()) });
    }
    Ok(held)
}

/// A copy is ours as long as it holds nothing that the skill itself does not.
fn copy_occupant(seen: &Surveyed, copy: &Path, plan: &Plan) -> ProjectResult<Occupant> {
    let found = examine(copy)?;
    let original = seen.at.as_deref().map(examine).transpose()?.and_then(|found| found.digest());
    let (made, pristine) =
        seen.receipt.map_or((None, None), |receipt| (receipt.copy, Some(receipt.pristine)));
    Ok(if found.is_just(made) && made == original && !plan.rewritten.contains(seen.name) {
        Occupant::Fresh
    } else if [made, pristine, original].into_iter().any(|digest| found.is_just(digest)) {
        Occupant::Stale
    } else {
        Occupant::Foreign
    })
}
