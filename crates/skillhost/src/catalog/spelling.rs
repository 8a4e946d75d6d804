//! The ways in which a person names a skill, or several.

use std::collections::BTreeSet;
use std::path::Path;

use skillhost_format::{Profile, normalize_name};
use skillhost_system::Canonical;

use super::snapshot::Catalog;
use crate::skill::Skill;

impl Catalog {
    /// The name of the skill that was typed as its name, its path, its folder or `SOURCE@NAME`. If
    /// there is no such skill, it is what was typed. A relative path starts at the current folder.
    pub fn name_for<'a>(&'a self, typed: &'a str) -> &'a str {
        self.meant_by(typed).map_or(typed, Skill::name)
    }

    /// The names of the skills that were typed: one as [`Self::name_for`] takes it, a pattern with
    /// `*` and `?`, or a pack. A name that is both a skill's and a pack's means the skill.
    #[doc(hidden)]
    pub fn names_for(&self, typed: &str) -> BTreeSet<&str> {
        let is_pattern = typed.contains(['*', '?']);
        if let Some(skill) = self.meant_by(typed).filter(|_| !is_pattern) {
            return [skill.name()].into();
        }
        // A pack is named after the end of its source.
        let end = typed.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next();
        let packs = [normalize_name(typed), end.and_then(normalize_name)];
        let pattern = Profile::new().only([typed]);
        let is_meant = |skill: &&Skill| match skill.pack() {
            // Whoever types a pattern has not seen what plugins keep hidden.
            _ if is_pattern => {
                pattern.allows(skill.name()) && (skill.plugin().is_none() || skill.is_usable())
            }
            pack => packs.iter().flatten().any(|typed| pack == Some(typed)),
        };
        self.all().iter().filter(is_meant).map(Skill::name).collect()
    }

    fn meant_by(&self, typed: &str) -> Option<&Skill> {
        let named = |name: &str| self.named(name).ok()?.first();
        let at_path = || {
            let real = Path::new(typed).canonical().ok()?;
            let is_there = |path: &Path| path.canonical().is_ok_and(|path| path == real);
            self.all()
                .iter()
                .find(|skill| skill.path().into_iter().chain(folder(skill)).any(is_there))
        };
        let in_folder = || {
            let wanted = normalize_name(typed)?;
            let folder_name = |skill| normalize_name(folder(skill)?.file_name()?.to_str()?);
            self.all().iter().find(|skill| folder_name(skill).as_ref() == Some(&wanted))
        };
        let of_source = || {
            let (_, name) = typed.trim_end_matches('/').rsplit_once(['@', '/'])?;
            named(name).filter(|skill| skill.pack().is_some())
        };
        named(typed).or_else(at_path).or_else(in_folder).or_else(of_source)
    }
}

/// The skill's own folder. A skill that is a single file has none.
fn folder(skill: &Skill) -> Option<&Path> {
    let path = skill.path()?;
    path.parent()
        .filter(|_| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("skill")))
}
