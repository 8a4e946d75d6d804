//! The options by which a conversation counts loads, and makes use of the counts.

use std::sync::Arc;

use super::log::UsageLog;
use super::snapshot::UsageSnapshot;
use crate::conversation::{ConversationOptions, Event};

impl ConversationOptions {
    /// Counts each skill that the model, the program or routing activates. A skill that is always
    /// on, or that comes back with a saved conversation, is not counted.
    ///
    /// A count that cannot be written is dropped, and the load goes ahead.
    pub fn record_usage(self, log: UsageLog) -> Self {
        self.observe(move |event| {
            if let Event::Activated { skill, .. } = event
                && let Err(error) = log.record(skill)
            {
                tracing::warn!(%error, "a load was not counted");
            }
        })
    }

    /// When the index has no room for every skill, keeps those that were loaded most. Without this,
    /// origin and then the alphabet decide. Either way the index lists its skills by name.
    ///
    /// It takes a snapshot because a prompt that followed each load would defeat the provider's
    /// cache. Clones of these options share the ranking, and so the rendered index.
    pub fn rank_by_usage(self, usage: &UsageSnapshot) -> Self {
        let loads = usage.skills.iter().map(|(name, loads)| (name.clone(), loads.count));
        self.priorities(Arc::new(loads.collect()))
    }
}
