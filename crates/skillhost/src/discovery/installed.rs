//! Which of the skills on disk came from a pack.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skillhost_format::plumbing::Places;
use skillhost_format::{Diagnostic, InstalledPack, Receipts};
use skillhost_system::atomic::write_cached;
use skillhost_system::{Canonical, is_left_behind, is_link_to};

use super::read::WORTH_STORING;
use super::roots::Root;
use crate::packed::Packed;
use crate::pieces::{Draft, Pieces, stored_file};
use crate::stamp::{Stamp, is_settled};
use crate::workspace::read_optional;

/// The receipts of one project, and the folders that they speak of.
pub(crate) struct Installed {
    summary: Summary,
    packs: Vec<Arc<InstalledPack>>,
    folders: [PathBuf; 4],
}

/// What discovery needs of the receipts. For many skills it is kept in the cache.
#[derive(Serialize, Deserialize)]
struct Summary {
    /// Of the receipts and the lock, if both have settled.
    stamp: Option<u64>,
    agrees_with_lock: bool,
    /// In order.
    names: Packed,
    /// For each name: the number of its pack, and whether agents were given copies.
    skills: Vec<(u32, bool)>,
    /// As JSON, since a pin's form depends on its kind.
    packs: String,
    links: BTreeMap<String, String>,
    copies: Vec<String>,
}

impl Summary {
    fn of(receipts: Receipts, places: &Places, stamp: Option<u64>) -> Self {
        let lock = read_optional(&places.lock());
        let (mut names, mut packs, mut numbers) = (Packed::default(), Vec::new(), HashMap::new());
        let skills = receipts.skills.iter().map(|(name, receipt)| {
            names.push(name);
            let number = *numbers.entry(Arc::as_ptr(&receipt.pack)).or_insert_with(|| {
                packs.push(&receipt.pack);
                packs.len() as u32 - 1
            });
            (number, receipt.copy.is_some())
        });
        Self {
            stamp: stamp.filter(|_| lock.is_ok()),
            agrees_with_lock: !lock.is_ok_and(|it| !receipts.agree_with(&it.unwrap_or_default())),
            skills: skills.collect(),
            names,
            packs: serde_json::to_string(&packs).unwrap_or_default(),
            links: receipts.links,
            copies: receipts.copies.into_keys().collect(),
        }
    }

    fn read(places: &Places, cache: Option<&Path>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let stamp_of = |file: PathBuf| {
            let metadata = file.metadata().ok().filter(is_settled)?;
            Some(Stamp::default().file(&metadata))
        };
        let stamp = stamp_of(places.receipts())
            .and_then(|receipts| Some(receipts.number(stamp_of(places.lock())?.finish()).finish()));
        let file = cache.filter(|_| stamp.is_some());
        let file = file.map(|cache| stored_file(cache, &[&places.receipts()], ""));
        if let Some((_, stored)) = file.as_ref().and_then(|file| Pieces::open::<Self>(file).ok())
            && stored.stamp == stamp
        {
            return stored;
        }
        let parsed = match read_optional(&places.receipts()) {
            Ok(None) => Ok(Receipts::default()),
            Ok(Some(bytes)) => Receipts::parse(&bytes).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        let receipts = parsed.unwrap_or_else(|cause| {
            diagnostics.push(Diagnostic::warning("receipts", cause).in_file(places.receipts()));
            Receipts::default()
        });
        let summary = Self::of(receipts, places, stamp);
        if let Some(file) = file.filter(|_| summary.names.len() >= WORTH_STORING) {
            Draft::default().finish(&summary).and_then(|bytes| write_cached(&file, &bytes)).ok();
        }
        summary
    }
}

impl Installed {
    /// Reads the receipts, and warns if the lock asks for something else.
    pub(crate) fn read(
        places: &Places,
        cache: Option<&Path>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let summary = Summary::read(places, cache, diagnostics);
        if !summary.agrees_with_lock {
            let flag = if places.is_global() { " --global" } else { "" };
            let message =
                format!("the installed skills differ from the lock; run `skillhost sync{flag}`");
            diagnostics.push(Diagnostic::warning("out-of-sync", message).in_file(places.lock()));
        }
        Self {
            packs: serde_json::from_str(&summary.packs).unwrap_or_default(),
            summary,
            folders: [places.skills(), places.parked(), places.on_demand(), places.set_aside()],
        }
    }

    /// A warning for each installed version that some command has seen to be yanked.
    #[cfg(feature = "registry")]
    pub(crate) fn yanked(&self, cache: &Path) -> Vec<Diagnostic> {
        let mut packs: Vec<_> = self.packs.iter().collect();
        packs.sort_by_key(|pack| &pack.name);
        packs.dedup_by_key(|pack| &pack.name);
        packs
            .into_iter()
            .filter_map(|pack| skillhost_registry::host::yank_in_cache(cache, pack))
            .collect()
    }

    /// The names of the installed skills.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.summary.names.iter()
    }

    /// Changes with the next install, if that can be promised.
    pub(super) fn stamp(&self) -> Option<u64> {
        self.summary.stamp
    }

    /// The real paths of the links that agents were given to hand-written skills, and of the copies
    /// that stand for such links.
    pub(crate) fn own_links(&self, places: &Places) -> Vec<PathBuf> {
        let is_unchanged = |link: &Path, target: &Path| {
            let is_ours =
                |to: PathBuf| is_link_to(link, &to, target) || is_left_behind(&to, target);
            link.read_link().is_ok_and(is_ours)
        };
        let links = self.summary.links.iter().map(|(link, it)| (places.root().join(link), it));
        let links = links.filter(|(link, target)| is_unchanged(link, target.as_ref()));
        let copies = self.summary.copies.iter().map(|copy| places.root().join(copy));
        let real = |path: PathBuf| Some(path.parent()?.canonical().ok()?.join(path.file_name()?));
        links.map(|(link, _)| link).chain(copies).filter_map(real).collect()
    }

    /// The pack that installed this `SKILL.md`.
    pub(super) fn pack_of(&self, skill_md: &Path) -> Option<Arc<InstalledPack>> {
        let folder = skill_md.parent().filter(|_| !self.packs.is_empty())?;
        let (pack, _) = self.receipt(folder.file_name()?.to_str()?)?;
        let is_original = self.folders.iter().any(|ours| folder.parent() == Some(ours));
        self.packs.get(pack as usize).filter(|_| is_original).cloned()
    }

    /// Whether copies may stand in this root, where links could not be made.
    pub(super) fn has_copies_in(&self, root: &Root) -> bool {
        root.is_read_by_agents() && !self.folders.contains(&root.path)
    }

    /// Whether a folder of this name, in such a root, is one.
    pub(super) fn is_copy(&self, folder: &str) -> bool {
        self.receipt(folder).is_some_and(|(_, is_copied)| is_copied)
    }

    fn receipt(&self, folder: &str) -> Option<(u32, bool)> {
        self.summary.skills.get(self.summary.names.find(folder)?).copied()
    }
}
