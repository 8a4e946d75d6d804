use std::fmt;

use rayon::prelude::*;
use serde::Serialize;
use skillhost_format::{Digest, LockedPack, LockedSkill};

use crate::project::Project;
use crate::project::disk::{digest_of, examine};
use crate::project::error::Result;
use crate::project::install::{Install, Plan, Slot, upstream_files};
use crate::project::session::{Needs, Session};

/// What [`Project::verify`] found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// How many skills the lock has.
    pub checked: usize,
    /// Every way in which the project is not as its manifest and lock say.
    pub drift: Vec<Drift>,
}

/// One way in which a project is not as its manifest and lock say.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// The skill, or for [`DriftKind::Lock`], the lock's file name.
    pub name: String,
    /// Its kind.
    pub kind: DriftKind,
    /// What is wrong, in words that follow the name.
    pub message: String,
}

/// The kinds of [`Drift`]. `sync` mends all but what the user has edited or put in the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DriftKind {
    /// The skill has local edits.
    Edited,
    /// It is locked and not installed.
    Missing,
    /// Another version of it is installed.
    Stale,
    /// It is installed and no longer locked.
    Extra,
    /// An agent's folder lacks it, holds something else in its place, or holds it though it is disabled.
    Misplaced,
    /// The lock does not answer the manifest.
    Lock,
}

impl fmt::Display for Drift {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.name, self.message)
    }
}

impl Project {
    /// Hashes every installed file against the lock, and holds the lock to the manifest and policy.
    pub fn verify(&self) -> Result<Verification> {
        let session = self.open(Needs::Lock)?.existing()?;
        let resolver = session.resolver();
        resolver.check_lock(&session.lock)?;
        let drift = |name: &str, kind, message: String| Drift { name: name.into(), kind, message };
        let mut found: Vec<_> = (resolver.disagreement().into_iter())
            .map(|reason| {
                drift(
                    "skillhost.lock",
                    DriftKind::Lock,
                    format!("does not match skillhost.toml: {reason}"),
                )
            })
            .collect();

        let slots = session.locate(Some(&session.lock), &Install::default())?;
        let skills = slots.par_iter().filter_map(|slot| {
            let found = session.drift(slot).transpose()?;
            Some(found.map(|(kind, message)| drift(slot.name, kind, message.into())))
        });
        found.extend(skills.collect::<Result<Vec<_>>>()?);

        let Plan { transaction, obstacles, .. } = session.plan_arrangement(&slots)?;
        let links = transaction.links.iter().map(|link| (&link.path, "is missing from"));
        let moves = transaction.moves.iter().map(|(from, _)| from);
        let strays = moves.chain(&transaction.unlinks).map(|path| (path, "does not belong in"));
        let foreign = obstacles.iter().map(|path| (path, "is not the installed skill in"));
        let known: std::collections::HashSet<_> =
            found.iter().map(|drift| drift.name.clone()).collect();
        for (path, problem) in links.chain(strays).chain(foreign) {
            let (name, folder) = (
                path.file_name().unwrap_or_default().to_string_lossy(),
                path.parent().unwrap_or(path),
            );
            if !known.contains(&*name) {
                let folder = folder.strip_prefix(&session.layout.root).unwrap_or(folder);
                found.push(drift(
                    &name,
                    DriftKind::Misplaced,
                    format!("{problem} {}", folder.display()),
                ));
            }
        }
        Ok(Verification { checked: session.lock.skills().count(), drift: found })
    }
}

impl Session<'_> {
    fn drift(&self, slot: &Slot) -> Result<Option<(DriftKind, &'static str)>> {
        let ((pack, skill), at) = match (slot.wanted, &slot.at) {
            (Some(wanted), Some(at)) => (wanted, at),
            (Some(_), None) => return Ok(Some((DriftKind::Missing, "is not installed"))),
            (None, Some(_)) => {
                return Ok(Some((DriftKind::Extra, "is installed and no longer locked")));
            }
            (None, None) => return Ok(None),
        };
        Ok(match examine(at)?.digest() {
            found if found == Some(self.expected(slot, pack, skill)?) => None,
            _ if slot.receipt.is_some() && !slot.is_current() => {
                Some((DriftKind::Stale, "is installed at another version"))
            }
            _ => Some((DriftKind::Edited, "has local edits")),
        })
    }

    /// The lock has no digest for a renamed skill. A receipt could be forged, so it comes second.
    fn expected(&self, slot: &Slot, pack: &LockedPack, skill: &LockedSkill) -> Result<Digest> {
        let noted = slot.receipt.filter(|_| slot.is_current()).map(|receipt| receipt.pristine);
        if skill.upstream_name.is_none() && noted.is_none_or(|noted| noted == skill.digest) {
            return Ok(skill.digest);
        }
        let files = upstream_files(self.project, &pack.pin, skill);
        files.map(|files| digest_of(&files)).or_else(|error| noted.ok_or(error))
    }
}
