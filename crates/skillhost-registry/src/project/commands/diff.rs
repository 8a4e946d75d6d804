use rayon::prelude::*;

use super::usable;
use crate::project::disk::{Entry, Files, Found, examine, read_files};
use crate::project::error::Result;
use crate::project::install::{Install, Slot, upstream_files};
use crate::project::session::{Needs, Session};
use crate::project::{Project, SkillDiff};

impl Project {
    /// The local edits to these skills or packs; with no names, to all that are installed.
    pub fn diff(&self, names: &[impl AsRef<str>]) -> Result<Vec<SkillDiff>> {
        let session = self.open(Needs::Lock)?.existing()?;
        let names = names.iter().map(|name| usable(name.as_ref())).collect::<Result<Vec<_>>>()?;
        let mut slots = session.locate(Some(&session.lock), &Install::default())?;
        let answers = |slot: &Slot, name: &String| slot.name == name || slot.pack() == name;
        if let Some(name) = names.iter().find(|name| !slots.iter().any(|slot| answers(slot, name)))
        {
            return Err(session.unknown(name));
        }
        slots.retain(|slot| names.is_empty() || names.iter().any(|name| answers(slot, name)));
        slots.par_iter().filter_map(|slot| session.edits(slot).transpose()).collect()
    }
}

impl Session<'_> {
    /// Edits are to what was installed, which after a pull is not what is locked.
    fn edits(&self, slot: &Slot) -> Result<Option<SkillDiff>> {
        let installed =
            slot.receipt.map(|receipt| (&receipt.pack.pin, &receipt.skill, receipt.pristine));
        let locked = slot.wanted.map(|(pack, skill)| (&pack.pin, skill, skill.digest));
        let (Some(at), Some((pin, skill, pristine))) = (&slot.at, installed.or(locked)) else {
            return Ok(None);
        };
        let limits = &self.project.fetcher.limits;
        let ours = match examine(at)? {
            Found::Folder { digest, .. } if digest == pristine => return Ok(None),
            Found::Folder { .. } => read_files(at, limits)?,
            _ => at
                .read_link()
                .map(|target| (".".into(), Entry::Link(target)))
                .into_iter()
                .collect::<Files>(),
        };
        let base = upstream_files(self.project, pin, skill)?;
        Ok(SkillDiff::between(slot.name, slot.pack(), &base, &ours, limits))
    }
}
