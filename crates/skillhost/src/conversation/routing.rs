//! Narrows a conversation to the skills that suit its task.

use super::active::{Active, Request};
use super::event::Activator;
use super::index::Index;
use super::state::Conversation;
use crate::error::Error;
use crate::search::Hit;
use crate::skill::Skill;

/// What [`Conversation::route`] does with the best skills for a task, and how many it takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Routing {
    /// Lists only these in the index.
    Index(usize),
    /// Puts these in the system prompt whole, which saves the model a call, and lists none.
    Preload(usize),
}

impl Conversation {
    /// Shows the model only the best few skills for a task, and returns them, best first.
    ///
    /// The model can still search for the others. A later call replaces this one's choice.
    pub fn route(&mut self, task: &str, routing: Routing) -> Result<Vec<Hit>, Error> {
        let (Routing::Index(count) | Routing::Preload(count)) = routing;
        let settled: Vec<_> = self.names_where(|by| by != Activator::Routing);
        let mut hits = self.catalog.search(task, count.saturating_add(settled.len()))?;
        hits.retain(|hit| !settled.iter().any(|name| name == hit.skill.name()));
        hits.truncate(count);

        let (listed, whole) = match routing {
            Routing::Index(_) => (&hits[..], &[][..]),
            Routing::Preload(_) => (&[][..], &hits[..]),
        };
        let read = |hit: &Hit| {
            Active::read(&hit.skill, Request::in_prompt(Activator::Routing), &self.options)
        };
        let preloaded = whole.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        for earlier in self.names_where(|by| by == Activator::Routing) {
            self.deactivate(&earlier);
        }
        preloaded.into_iter().for_each(|active| self.admit(active));
        self.narrow(listed.iter().map(|hit| hit.skill.name().to_owned()).collect());
        Ok(hits)
    }

    /// Lists only those of these skills that are visible.
    pub(super) fn narrow(&mut self, names: Vec<String>) {
        let whole = self.names_where(|by| matches!(by, Activator::Always | Activator::Routing));
        let is_loadable = |skill: &&Skill| !whole.iter().any(|name| name == skill.name());
        let chosen = names.iter().filter_map(|name| self.catalog.get_visible(name).ok());
        let chosen: Vec<_> = chosen.filter(is_loadable).collect();
        let total = self.catalog.visible().filter(is_loadable).count();
        self.index = Index::of_chosen(&chosen, total, &self.options.style).into();
        self.routed = Some(names);
    }

    fn names_where(&self, is_wanted: impl Fn(Activator) -> bool) -> Vec<String> {
        let wanted = self.active.iter().filter(|active| is_wanted(active.request.by));
        wanted.map(|active| active.skill.name().to_owned()).collect()
    }
}
