//! One agent's folder: a link to each installed skill, or a copy where there can be no links.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::{Install, Plan, Slot};
use crate::project::disk::{Link, entries, examine, real_path};
use crate::project::error::Result;
use crate::project::session::Session;

enum Standing {
    Free,
    Fresh,
    /// Ours, and out of date.
    Stale,
    /// The user's.
    Foreign,
}

impl Session<'_> {
    /// Plans the changes that leave `wanted` in the folder, and returns those that it will hold.
    pub(super) fn plan_links<'a>(
        &self,
        folder: &Path,
        slots: &[Slot<'a>],
        wanted: &BTreeSet<&str>,
        how: &Install,
        plan: &mut Plan,
    ) -> Result<BTreeSet<&'a str>> {
        let present = entries(folder)?;
        let skills = pathdiff::diff_paths(&self.layout.skills, folder)
            .unwrap_or_else(|| self.layout.skills.clone());
        let transaction = &plan.transaction;
        let moved = transaction.moves.iter().map(|(from, _)| from);
        let vacated: HashSet<_> =
            moved.chain(transaction.evictions.iter().map(|(_, path)| path)).cloned().collect();

        let mut held = BTreeSet::new();
        for slot in slots {
            let (name, path, target) = (slot.name, folder.join(slot.name), skills.join(slot.name));
            let standing = match present.get(name).filter(|_| !vacated.contains(&path)) {
                None => Standing::Free,
                Some(Some(actual)) if *actual == target => Standing::Fresh,
                Some(Some(_))
                    if real_path(&path)
                        .is_ok_and(|real| real == self.layout.folder(name, false)) =>
                {
                    Standing::Stale
                }
                Some(Some(_)) => Standing::Foreign,
                Some(None) => self.copy_standing(slot, &path, plan)?,
            };
            match (standing, wanted.contains(name)) {
                (Standing::Free | Standing::Foreign, false) => continue,
                (Standing::Fresh | Standing::Stale, false) => {
                    plan.transaction.unlinks.push(path);
                    continue;
                }
                (Standing::Fresh, true) => {
                    held.insert(name);
                    continue;
                }
                (Standing::Foreign, true)
                    if how.force || plan.newcomers.contains(name) && how.imported.is_empty() =>
                {
                    plan.make_way(slot, path.clone(), how)?;
                }
                (Standing::Foreign, true) => {
                    let message = format!(
                        "{} is yours, so that agent sees it in place of the installed `{name}`",
                        path.display()
                    );
                    plan.outcome.warn("not-linked", message);
                    plan.obstacles.push(path);
                    continue;
                }
                (Standing::Stale, true) => plan.transaction.unlinks.push(path.clone()),
                (Standing::Free, true) => {}
            }
            held.insert(name);
            plan.transaction.links.push(Link { name: name.into(), path, target });
        }
        Ok(held)
    }

    /// A copy is ours as long as it holds nothing that the skill itself does not.
    fn copy_standing(&self, slot: &Slot, copy: &Path, plan: &Plan) -> Result<Standing> {
        let found = examine(copy)?;
        let original =
            slot.at.as_deref().map(examine).transpose()?.and_then(|found| found.digest());
        let (made, pristine) =
            slot.receipt.map_or((None, None), |receipt| (receipt.copy, Some(receipt.pristine)));
        Ok(if found.is_just(made) && made == original && !plan.rewritten.contains(slot.name) {
            Standing::Fresh
        } else if [made, pristine, original].into_iter().any(|digest| found.is_just(digest)) {
            Standing::Stale
        } else {
            Standing::Foreign
        })
    }
}
