//! A built catalog, and the ways to look a skill up in it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use skillhost_format::{Diagnostic, Limits, nearest, normalize_name};

use super::derived::Derived;
use super::explain;
use super::gate::{Gate, Sealed};
use super::ranker::Ranker;
use crate::discovery::Root;
use crate::error::{Error, Explanation};
use crate::part::PluginPart;
use crate::skill::{Skill, State};
use crate::stamp::Stamp;

/// The skills at one moment, and who may use each. Immutable, cheap to clone, `Send + Sync`.
///
/// It holds names and descriptions; bodies are read when they are asked for.
#[derive(Clone)]
pub struct Catalog(pub(super) Arc<Inner>);

pub(super) struct Inner {
    /// By name, then by precedence.
    pub(super) skills: Vec<Skill>,
    pub(super) parts: Vec<PluginPart>,
    #[cfg(feature = "plugins")]
    pub(super) plugins: super::sources::PluginSources,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) roots: Vec<Root>,
    pub(super) gate: Gate,
    pub(super) always: Vec<String>,
    pub(super) limits: Arc<Limits>,
    pub(super) fingerprint: OnceLock<u64>,
    pub(super) base: Option<Catalog>,
    /// How many skills it adds to `base`, if it does nothing else and none of them is on disk.
    pub(super) added_in_code: Option<usize>,
    /// What it and the catalogs below it have sealed.
    pub(super) sealed: Arc<Sealed>,
    pub(super) ranker: Option<Arc<dyn Ranker>>,
    pub(super) cache: Option<PathBuf>,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) derived: Derived,
}

impl Catalog {
    /// The skills that the user or the program may load, by name.
    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.all().iter().filter(|skill| skill.is_usable())
    }

    /// The skills that a model may know of, by name.
    pub fn visible(&self) -> impl Iterator<Item = &Skill> {
        self.all().iter().filter(|skill| skill.state == State::Visible)
    }

    /// Every skill, hidden and shadowed ones too: by name, then by precedence.
    pub fn all(&self) -> &[Skill] {
        &self.0.skills
    }

    /// Every skill of this name, by precedence. There is at least one.
    pub fn named(&self, name: &str) -> Result<&[Skill], Error> {
        let found = self.with_name(name);
        if found.is_empty() { Err(self.unknown(name)) } else { Ok(found) }
    }

    pub(crate) fn unknown(&self, name: &str) -> Error {
        unknown(name, self.all().iter())
    }

    /// A skill for the user or the program. If it is hidden, the error says why.
    pub fn get(&self, name: &str) -> Result<&Skill, Error> {
        match (self.usable(name), self.with_name(name).first()) {
            (Some(skill), _) => Ok(skill),
            (None, None) => Err(unknown(name, self.skills())),
            (None, Some(hidden)) => Err(Error::Unavailable {
                name: hidden.name().to_owned(),
                explanation: self.explain(hidden).into(),
            }),
        }
    }

    /// A skill for a model. One that it may not see gives the same error as one that does not exist.
    pub fn get_visible(&self, name: &str) -> Result<&Skill, Error> {
        let visible = self.usable(name).filter(|skill| skill.state == State::Visible);
        visible.ok_or_else(|| unknown(name, self.visible()))
    }

    /// The names that the profile puts in every prompt, in order.
    pub fn always(&self) -> &[String] {
        &self.0.always
    }

    /// Whether this catalog, or one that it extends, has [sealed](crate::CatalogBuilder::seal) a skill.
    pub(crate) fn is_sealed(&self, name: &str) -> bool {
        self.usable(name).is_some_and(|skill| self.0.sealed.contains_key(skill.name()))
    }

    /// What was wrong with the files that were read, and each always-on skill of the extended
    /// catalog that this one drops or replaces.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The folders that were searched, in order.
    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.0.roots.iter().filter(|root| !root.is_parked())
    }

    /// Changes when a skill's `SKILL.md` or state does, or the state of a plugin's part.
    /// Compare it within one program only.
    pub fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| {
            let mut stamp = self.always().iter().fold(Stamp::default(), Stamp::bytes);
            for skill in self.all() {
                let reason = skill.reason.map_or(0, |reason| 1 + reason as u8);
                stamp = stamp.bytes(skill.name()).bytes([skill.state as u8, reason]);
                // Nobody can read a hidden skill, so an edit to it changes nothing.
                if skill.is_usable() {
                    stamp = stamp.number(skill.stamp());
                }
            }
            for part in &self.0.parts {
                let reason = part.reason().map_or(0, |reason| 1 + reason as u8);
                stamp = stamp.bytes(part.name()).bytes([part.kind() as u8, reason]);
            }
            stamp.finish()
        })
    }

    /// Explains the state of one of this catalog's skills.
    pub fn explain(&self, skill: &Skill) -> Explanation {
        explain::state(skill, self.usable(skill.name()), &self.0.gate, &self.0.roots)
    }

    /// The catalog that this one extends, passing over small ones that only added skills in code.
    pub(crate) fn base(&self) -> Option<&Self> {
        self.0.base.as_ref()
    }

    /// This catalog, then the one that it extends, and so on. Only a base knows what it hides.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |catalog| catalog.base())
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The program's own ranker, if it gave one.
    pub(crate) fn ranker(&self) -> Option<&dyn Ranker> {
        self.0.ranker.as_deref()
    }

    /// The folder where data that is derived from the skills may be kept.
    #[cfg_attr(not(any(feature = "search", feature = "watch")), allow(dead_code))]
    pub(crate) fn cache(&self) -> Option<&Path> {
        self.0.cache.as_deref()
    }

    /// The files and folders that it was built from.
    #[cfg_attr(not(any(feature = "sandbox", feature = "watch")), allow(dead_code))]
    pub(crate) fn inputs(&self) -> &[PathBuf] {
        &self.0.inputs
    }

    /// The one `T` that lives as long as this catalog, for a cache of what is computed from it.
    pub(crate) fn derived<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.0.derived.get()
    }

    pub(crate) fn usable(&self, name: &str) -> Option<&Skill> {
        self.with_name(name).iter().find(|skill| skill.is_usable())
    }

    fn with_name(&self, name: &str) -> &[Skill] {
        let name = normalize_name(name).unwrap_or_default();
        let from = &self.all()[self.all().partition_point(|skill| skill.name() < name.as_str())..];
        &from[..from.partition_point(|skill| skill.name() == name)]
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.all().iter().map(|skill| (skill.name(), skill.state))).finish()
    }
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a Skill>) -> Error {
    Error::UnknownSkill { name: name.to_owned(), nearest: nearest(name, known.map(Skill::name)) }
}
