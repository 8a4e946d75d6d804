//! Each skill's loads beside its cost, so that a team can see what to drop.

use std::cmp::Reverse;
use std::time::SystemTime;

use super::snapshot::UsageSnapshot;
use crate::catalog::Catalog;
use crate::conversation::{listed_text, whole_text};
use crate::error::Error;
use crate::skill::{Skill, State};

/// Each model has its own tokenizer, so this can only be an estimate. Bytes are counted and not
/// characters, since a character of Chinese or Japanese is close to a whole token.
const BYTES_PER_TOKEN: usize = 4;

/// One skill in [`UsageSnapshot::report`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SkillUsage {
    /// The skill's name.
    pub name: String,
    /// How often it was loaded.
    pub loads: u64,
    /// When it was loaded last, if ever.
    pub last_used: Option<SystemTime>,
    /// What a model is told of it without asking.
    pub presence: Presence,
    /// About how many tokens that adds to every request, where no budget cuts it.
    pub tokens: usize,
}

/// What a model is told of a skill before anything is loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// Its whole text, since the profile has it always on.
    Always,
    /// Its name and description.
    Listed,
    /// Nothing, since only the user may start it.
    Manual,
    /// Nothing, until a request or a search fits it.
    OnDemand,
}

impl SkillUsage {
    /// Whether no model has been given its text. A skill that is always on needs no loading.
    pub fn is_unused(&self) -> bool {
        self.loads == 0 && self.presence != Presence::Always
    }
}

impl UsageSnapshot {
    /// Each of the catalog's usable skills: the most loaded first, then the costliest, then by name.
    pub fn report(&self, catalog: &Catalog) -> Result<Vec<SkillUsage>, Error> {
        let mut report = Vec::new();
        for skill in catalog.skills() {
            let (presence, text) = in_every_request(catalog, skill)?;
            report.push(SkillUsage {
                name: skill.name().to_owned(),
                loads: self.loads(skill.name()),
                last_used: self.last_used(skill.name()),
                presence,
                tokens: text.len().div_ceil(BYTES_PER_TOKEN),
            });
        }
        report.sort_by_key(|skill| Reverse((skill.loads, skill.tokens)));
        Ok(report)
    }
}

fn in_every_request(catalog: &Catalog, skill: &Skill) -> Result<(Presence, String), Error> {
    Ok(if catalog.always().iter().any(|name| name == skill.name()) {
        (Presence::Always, whole_text(skill)?)
    } else if skill.state() == State::Manual {
        (Presence::Manual, String::new())
    } else if skill.is_on_demand() {
        (Presence::OnDemand, String::new())
    } else {
        (Presence::Listed, listed_text(skill))
    })
}
