//! What each skill adds to the system prompt.

use std::collections::HashSet;

use serde::Serialize;

use super::active::{Active, Request};
use super::event::Activator;
use super::index::Row;
use super::options::ConversationOptions;
use super::state::Conversation;
use crate::error::Error;
use crate::skill::Skill;

/// What one skill adds to a conversation's system prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The skill's name.
    pub name: String,
    /// How it appears.
    pub placement: Placement,
    /// The characters that it takes there.
    pub characters: usize,
}

/// How a skill appears in a system prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Placement {
    /// With its whole text, which does not count against the budget.
    Whole,
    /// In the index, with its whole description.
    Listed,
    /// In the index, with the start of its description.
    Shortened,
    /// Only in the count of skills that are not listed.
    LeftOut,
}

impl Conversation {
    /// What each skill costs: those given whole, those in the index, then those left out.
    /// A skill on demand is here only while it is in the prompt.
    pub fn costs(&self) -> Vec<Cost> {
        let cost =
            |name: &str, placement, characters| Cost { name: name.into(), placement, characters };
        let whole =
            self.active.iter().filter(|active| active.request.in_prompt).map(|active| {
                cost(active.skill.name(), Placement::Whole, active.text.chars().count())
            });
        let listed = self.index.entries().iter().map(|entry| {
            let placement =
                if entry.is_shortened { Placement::Shortened } else { Placement::Listed };
            cost(&entry.name, placement, entry.characters)
        });
        let mut costs: Vec<_> = whole.chain(listed).collect();
        let shown: HashSet<_> = costs.iter().map(|cost| cost.name.clone()).collect();
        let left_out = self
            .catalog
            .visible()
            .filter(|skill| !skill.is_on_demand() && !shown.contains(skill.name()));
        costs.extend(left_out.map(|skill| cost(skill.name(), Placement::LeftOut, 0)));
        costs
    }
}

/// What a skill adds to a prompt when it is always on, leaving out where it lies on this machine.
pub(crate) fn whole_text(skill: &Skill) -> Result<String, Error> {
    let options = ConversationOptions::new().paths(false);
    Ok(Active::read(skill, Request::in_prompt(Activator::Always), &options)?.text)
}

/// What a skill adds to an index that has room for its whole description.
pub(crate) fn listed_text(skill: &Skill) -> String {
    Row::new(skill, &ConversationOptions::new().style).render(usize::MAX)
}
