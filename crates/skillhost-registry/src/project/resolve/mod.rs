//! From a manifest and the old lock to a new lock. What the old lock can answer stays as it is.

mod agreement;
mod direct;
mod policy;
mod registries;
mod selection;
mod solver;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;

use skillhost_format::{Diagnostic, Lock, Manifest};

pub(super) use self::agreement::{dependencies_of, reference_of, salvage, same_url};
use super::error::Result;
use super::{Project, ProjectError};

/// Some of a project's packs.
#[derive(Default)]
pub(super) enum Packset {
    #[default]
    None,
    All,
    Packs(BTreeSet<String>),
}

impl Packset {
    pub(super) fn covers(&self, pack: &str) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::Packs(packs) => packs.contains(pack),
        }
    }
}

pub(super) struct Resolver<'a> {
    project: &'a Project,
    manifest: &'a Manifest,
    old: &'a Lock,
    /// The packs to take the newest allowed version of.
    unlock: Packset,
    /// The local sources that the user has just typed.
    typed: &'a [String],
    warnings: Mutex<Vec<Diagnostic>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(project: &'a Project, manifest: &'a Manifest, old: &'a Lock) -> Self {
        Self {
            project,
            manifest,
            old,
            unlock: Packset::None,
            typed: &[],
            warnings: Mutex::default(),
        }
    }

    pub(super) fn unlock(self, unlock: Packset) -> Self {
        Self { unlock, ..self }
    }

    pub(super) fn typed(self, typed: &'a [String]) -> Self {
        Self { typed, ..self }
    }

    pub(super) fn resolve(self, diagnostics: &mut Vec<Diagnostic>) -> Result<Lock> {
        if matches!(self.unlock, Packset::None) && self.disagreement().is_none() {
            return self.check_lock(self.old).map(|()| self.old.clone());
        }
        let dependencies = self.manifest.dependencies.iter();
        let direct: Vec<_> =
            dependencies.filter(|(_, dependency)| !dependency.is_from_registry()).collect();
        let (mut packs, unsettled) = self.split_settled(direct);
        for pack in self
            .project
            .fetcher
            .each(&unsettled, |(name, dependency)| self.direct(name, dependency))
        {
            packs.extend(pack.map(|pack| Some((pack.name.clone(), pack)))?);
        }
        let listed = self.solve(&packs)?;
        packs.extend(listed);

        let mut lock = Lock::default();
        lock.packs = packs;
        self.check_lock(&lock)?;
        diagnostics.extend(self.warnings.into_inner().unwrap_or_default());
        Ok(lock)
    }

    /// Checks what must hold of any lock, whoever wrote it.
    pub(super) fn check_lock(&self, lock: &Lock) -> Result<()> {
        lock.packs.values().try_for_each(|pack| self.check_pack(pack))?;
        let mut owners = HashMap::new();
        for (pack, skill) in lock.skills() {
            if let Some(first) = owners.insert(&skill.name, &pack.name) {
                let (mut first, mut second) = (first.clone(), pack.name.clone());
                if self.old.packs.contains_key(&second) && !self.old.packs.contains_key(&first) {
                    (first, second) = (second, first);
                }
                return Err(ProjectError::Clash { name: skill.name.clone(), first, second });
            }
        }
        Ok(())
    }

    fn warn(&self, code: &'static str, message: String) {
        if let Ok(mut warnings) = self.warnings.lock() {
            warnings.push(Diagnostic::warning(code, message));
        }
    }
}

type Packs = BTreeMap<String, skillhost_format::LockedPack>;
