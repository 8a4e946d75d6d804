//! The files that a locked skill is installed as.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use skillhost_format::{
    Diagnostic, Header, Limits, LockedSkill, Naming, Pin, decode, invisible_characters,
    is_skill_file, with_name,
};

use super::Slot;
use crate::project::disk::{Content, Entry, Files, Found};
use crate::project::error::Result;
use crate::project::session::Session;
use crate::project::{Outcome, Project};
use crate::{Stored, Wanted};

impl Session<'_> {
    /// Fetches what the slots need, all packs at once.
    pub(super) fn contents<'a>(
        &self,
        slots: &[Slot<'a>],
        outcome: &mut Outcome,
    ) -> Result<HashMap<&'a str, Content>> {
        let mut by_pack = BTreeMap::new();
        for slot in slots {
            let (Some((pack, skill)), Some(found)) = (slot.wanted, &slot.found) else { continue };
            let is_there = matches!(found, Found::Folder { digest, .. } if *digest == skill.digest);
            if !is_there || skill.upstream_name.is_some() || slot.is_current() {
                by_pack.entry(&pack.name).or_insert((pack, Vec::new())).1.push((slot, skill));
            }
        }
        let (project, resolver) = (self.project, self.resolver());
        let limits = &project.fetcher.limits;
        let packs: Vec<_> = by_pack.into_values().collect();
        let fetched = project.fetcher.each(&packs, |(pack, slots)| {
            resolver.check_listed(pack)?;
            let skills: Vec<_> = slots.iter().map(|(_, skill)| *skill).collect();
            let prepare = |(stored, (slot, skill)): (Stored, &(&Slot<'a>, &LockedSkill))| {
                let warnings = match slot.is_newly_pinned() && !slot.is_current() {
                    true => hidden_text(slot.name, &stored, limits)?,
                    false => Vec::new(),
                };
                Ok((slot.name, as_installed(skill, stored, limits)?, warnings))
            };
            project
                .stored(&pack.pin, &skills)?
                .into_par_iter()
                .zip(slots)
                .map(prepare)
                .collect::<Result<Vec<_>>>()
        });
        let mut contents = HashMap::new();
        for pack in fetched {
            for (name, content, warnings) in pack? {
                contents.insert(name, content);
                outcome.diagnostics.extend(warnings);
            }
        }
        Ok(contents)
    }
}

impl Project {
    /// A local folder may have changed since it was locked, so the cache is asked first.
    pub(in crate::project) fn stored(
        &self,
        pin: &Pin,
        skills: &[&LockedSkill],
    ) -> Result<Vec<Stored>> {
        let wanted = |skill: &LockedSkill| Wanted::new(&skill.path, Some(skill.digest));
        if !matches!(pin, Pin::Dir { .. }) {
            let wanted: Vec<_> = skills.iter().copied().map(wanted).collect();
            return Ok(self.fetcher.fetch(pin, &wanted)?);
        }
        let cached =
            skills.par_iter().map(|skill| self.fetcher.cached(pin, &skill.path, &skill.digest));
        let cached: Vec<_> = cached.collect();
        let missing = skills.iter().zip(&cached).filter(|(_, cached)| cached.is_none());
        let missing: Vec<_> = missing.map(|(skill, _)| wanted(skill)).collect();
        let mut fetched = self.fetcher.fetch(pin, &missing)?.into_iter();
        Ok(cached.into_iter().filter_map(|cached| cached.or_else(|| fetched.next())).collect())
    }
}

/// What the skill's folder holds when it has no local edits.
pub(in crate::project) fn upstream_files(
    project: &Project,
    pin: &Pin,
    skill: &LockedSkill,
) -> Result<Files> {
    let stored = project.stored(pin, &[skill])?.pop();
    let content = stored.map(|stored| as_installed(skill, stored, &project.fetcher.limits));
    content.map_or(Ok(Files::new()), |content| content?.into_files())
}

/// The name in `SKILL.md` is always the locked one, whatever an index has claimed: otherwise a pack
/// could shadow any skill.
fn as_installed(skill: &LockedSkill, stored: Stored, limits: &Limits) -> Result<Content> {
    let Some(file) = stored.files.iter().find(|file| is_skill_file(&file.path)) else {
        return Ok(Content::Stored(stored));
    };
    let bytes = fs_err::read(stored.folder.join(&file.path))?;
    let parsed = Header::parse(&bytes, Naming::Folder(&skill.name), limits);
    let (header, _) =
        parsed.map_err(|error| error.in_file(format!("{}/{}", skill.name, file.path)))?;
    match header.name == skill.name && skill.upstream_name.is_none() {
        true => Ok(Content::Stored(stored)),
        false => {
            Ok(Content::Files(named(Content::Stored(stored).into_files()?, &skill.name, limits)))
        }
    }
}

/// Sets `name:` in the skill's `SKILL.md`.
pub(in crate::project) fn named(mut files: Files, name: &str, limits: &Limits) -> Files {
    for (_, entry) in files.iter_mut().filter(|(path, _)| is_skill_file(path)) {
        if let Entry::File { bytes, .. } = entry
            && let Ok(text) = decode(bytes)
        {
            *bytes = with_name(&text, name, limits).into_bytes();
        }
    }
    files
}

/// Warnings for text that an agent would read and a reviewer would not see.
fn hidden_text(name: &str, stored: &Stored, limits: &Limits) -> Result<Vec<Diagnostic>> {
    let files = stored.files.par_iter().filter(|file| file.size <= limits.skill_md_bytes);
    let warnings = files.map(|file| {
        let bytes = fs_err::read(stored.folder.join(&file.path))?;
        let warnings = decode(&bytes).map(|text| invisible_characters(&text)).unwrap_or_default();
        Ok(warnings
            .into_iter()
            .map(|warning| warning.in_file(format!("{name}/{}", file.path)))
            .collect())
    });
    Ok(warnings.collect::<Result<Vec<Vec<_>>>>()?.concat())
}
