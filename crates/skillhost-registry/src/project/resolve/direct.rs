//! Packs that the manifest takes straight from a repository, an archive, a site or a folder.

use std::path::Path;

use skillhost_format::{Dependency, LockedPack, LockedSkill, Pin};

use super::agreement::reference_label;
use super::selection::{is_covered, select, sorted_only, wants};
use super::{Resolver, reference_of};
use crate::project::ProjectError;
use crate::project::disk::real_path;
use crate::project::error::Result;
use crate::{Listed, Reference, Resolved, Wanted};

impl Resolver<'_> {
    pub(super) fn direct(&self, name: &str, dependency: &Dependency) -> Result<LockedPack> {
        let kept = self.kept(name, dependency);
        let mut pack = match kept {
            Some(pack) => pack.clone(),
            None => self.pin(name, dependency)?,
        };
        // Only a commit fixes the content: a site's files can change under the same index.
        let is_unchanged = |old: &&LockedPack| {
            old.pin == pack.pin
                && old.path == pack.path
                && (kept.is_some() || matches!(old.pin, Pin::Git { .. }))
        };
        let offered = match self.old.packs.get(name).filter(is_unchanged) {
            Some(old) if is_covered(dependency, old) => old.skills.clone(),
            old => self.fetch_skills(&mut pack, dependency, old)?,
        };
        select(&mut pack, dependency, offered);
        Ok(pack)
    }

    /// Pins the newest state of the source that the dependency and the policy allow.
    pub(in crate::project) fn pin(
        &self,
        name: &str,
        dependency: &Dependency,
    ) -> Result<LockedPack> {
        let fetcher = &self.project.fetcher;
        let location =
            dependency.git.as_ref().or(dependency.url.as_ref()).or(dependency.dir.as_ref());
        let location = location.map_or("", String::as_str);
        self.check_source(location)?;
        let resolved = if dependency.git.is_some() {
            match self.aged_commit(name, location, &reference_of(dependency)) {
                Err(error @ ProjectError::TooNew { .. }) => {
                    let old = self.old.packs.get(name).filter(|old| self.pin_fits(dependency, old));
                    self.warn("too-new", format!("`{name}` stays as it is: {error}"));
                    return old.cloned().ok_or(error);
                }
                resolved => resolved?,
            }
        } else {
            self.check_local(name, location)?;
            match dependency.dir {
                Some(_) => fetcher.resolve_local(Path::new(location))?,
                None => fetcher.resolve_web(location)?,
            }
        };
        let mut pack = LockedPack::new(name, resolved.pin);
        pack.version = resolved.version;
        pack.reference = reference_label(dependency);
        pack.path.clone_from(&dependency.path);
        Ok(pack)
    }

    fn aged_commit(&self, name: &str, url: &str, reference: &Reference) -> Result<Resolved> {
        let fetcher = &self.project.fetcher;
        let newest = fetcher.resolve_git(url, reference, name)?;
        let is_fit = |resolved: &Resolved| -> Result<bool> {
            let is_locked = self.old.packs.get(name).is_some_and(|old| old.pin == resolved.pin);
            Ok(is_locked || self.is_old_enough(|| fetcher.date(&resolved.pin))?)
        };
        if is_fit(&newest)? {
            return Ok(newest);
        }
        if let Reference::Version(range) = reference {
            for tagged in fetcher.tagged_versions(url, name)?.into_iter().rev() {
                if tagged.version.as_ref().is_some_and(|version| range.matches(version))
                    && is_fit(&tagged)?
                {
                    self.warn(
                        "too-new",
                        format!("passed over: {}", self.too_new(newest.pin.to_string())),
                    );
                    return Ok(tagged);
                }
            }
        }
        Err(self.too_new(newest.pin.to_string()))
    }

    /// The skills that a pinned source offers. A folder never offers what is installed from it.
    pub(in crate::project) fn list(
        &self,
        pack: &LockedPack,
        fetch_all: bool,
    ) -> Result<Vec<Listed>> {
        let (fetcher, places) = (&self.project.fetcher, &self.project.places);
        if !matches!(pack.pin, Pin::Git { .. }) {
            self.check_local(&pack.name, pack.pin.location())?;
        }
        let mut listed = match fetch_all {
            true => fetcher.list_all(&pack.pin, pack.path.as_deref(), &pack.name)?,
            false => fetcher.list(&pack.pin, pack.path.as_deref(), &pack.name)?,
        };
        if let Pin::Dir { dir } = &pack.pin {
            let ours = [real_path(&places.skills())?, real_path(&places.private())?];
            let is_ours = |path: &Path| {
                ours.iter().any(|ours| path.starts_with(ours) || ours.starts_with(path))
            };
            listed.retain(|skill| {
                real_path(&places.base().join(dir).join(&skill.path))
                    .is_ok_and(|path| !is_ours(&path))
            });
            if listed.is_empty() {
                let problem = format!(
                    "the skills in {dir} overlap the folder that they would be installed in"
                );
                return Err(ProjectError::request(
                    problem,
                    "skills in .agents/skills are found without being added",
                ));
            }
        }
        Ok(listed)
    }

    /// Fetches the wanted skills to learn their digests. Those of `old`, at the same pin, stay.
    fn fetch_skills(
        &self,
        pack: &mut LockedPack,
        dependency: &Dependency,
        old: Option<&LockedPack>,
    ) -> Result<Vec<LockedSkill>> {
        pack.only = sorted_only(dependency);
        let mut listed = self.list(pack, pack.only.is_none())?;
        self.check_names(
            &pack.name,
            dependency,
            &listed.iter().map(|skill| skill.name.as_str()).collect(),
        )?;

        let mut skills = old.map(|old| old.skills.clone()).unwrap_or_default();
        let known: std::collections::HashSet<_> =
            skills.iter().map(LockedSkill::source_name).collect();
        listed.retain(|skill| {
            wants(pack, &skill.name)
                && (pack.only.is_some() || !skill.internal)
                && !known.contains(skill.name.as_str())
        });
        let wanted: Vec<_> = listed.iter().map(|skill| Wanted::new(&skill.path, None)).collect();
        let stored = self.project.fetcher.fetch(&pack.pin, &wanted)?;
        skills.extend(
            listed
                .into_iter()
                .zip(stored)
                .map(|(skill, stored)| LockedSkill::new(skill.name, skill.path, stored.digest)),
        );
        Ok(skills)
    }
}
