//! The catalog: every skill that was found, with the gate's verdict on each.

mod assemble;
mod builder;
mod disk;
mod explain;
mod gate;
mod inline;
#[cfg(feature = "plugins")]
mod plugins;
mod skill;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use skillhost_format::{Diagnostic, Limits, nearest, normalize_name};

pub use builder::CatalogBuilder;
pub(crate) use disk::{OnDisk, Shape};
pub use explain::Explanation;
pub use gate::{Reason, State};
pub use inline::InlineSkill;
#[cfg(any(feature = "registry", feature = "sandbox"))]
pub(crate) use skill::Content;
pub use skill::{Origin, Skill};

use crate::{Error, Root};

/// The skills at one moment, and who may use each. Immutable, cheap to clone, `Send + Sync`.
///
/// It holds names and descriptions; bodies are read when they are asked for.
#[derive(Clone)]
pub struct Catalog(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    /// By name, then by precedence.
    skills: Vec<Skill>,
    diagnostics: Vec<Diagnostic>,
    roots: Vec<Root>,
    gate: gate::Gate,
    always: Vec<String>,
    limits: Arc<Limits>,
    fingerprint: OnceLock<u64>,
    /// The catalog that this one extends.
    pub(crate) pool: Option<Catalog>,
    pub(crate) search: crate::search::Search,
    /// Where derived data may be kept.
    #[cfg_attr(not(feature = "search"), allow(dead_code))]
    pub(crate) cache: Option<PathBuf>,
    /// The indexes that conversations have rendered from it.
    pub(crate) indexes: crate::conversation::IndexCache,
    /// The files and folders that it was built from.
    #[cfg_attr(not(any(feature = "sandbox", feature = "watch")), allow(dead_code))]
    pub(crate) inputs: Vec<PathBuf>,
}

impl Catalog {
    /// Starts an empty catalog, which searches nowhere until it is told to.
    pub fn builder() -> CatalogBuilder {
        CatalogBuilder::default()
    }

    /// Starts a catalog that shares this one's usable skills, and can add its own or narrow them.
    ///
    /// Nothing is read again, this catalog is not affected, and what it hides stays hidden.
    pub fn extend(&self) -> CatalogBuilder {
        CatalogBuilder::extending(self)
    }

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
        if found.is_empty() { Err(unknown(name, self.all().iter())) } else { Ok(found) }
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

    /// What was wrong with the files that were read.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The folders that were searched, in order.
    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.0.roots.iter().filter(|root| !root.is_parked())
    }

    /// Changes when a skill's `SKILL.md` or state does. Compare it within one program only.
    pub fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            self.always().hash(&mut hasher);
            for skill in self.all() {
                // A hidden plugin's content must not be asked for.
                let content = skill.is_usable().then(|| skill.stamp());
                (skill.name(), skill.state, skill.reason, content).hash(&mut hasher);
            }
            hasher.finish()
        })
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

/// Serde refuses a path that is not UTF-8, and one such path must not fail a whole report.
pub(crate) fn lossy_path<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}
