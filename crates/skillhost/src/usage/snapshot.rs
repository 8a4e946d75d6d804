//! The counts at one moment.

use std::collections::BTreeMap;
use std::time::SystemTime;

use skillhost_format::Diagnostic;

/// How often each skill had been loaded when [`UsageLog::snapshot`](crate::UsageLog::snapshot)
/// was called. Later loads do not change it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct UsageSnapshot {
    pub(super) skills: BTreeMap<String, Loads>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Loads {
    pub(super) count: u64,
    pub(super) last: SystemTime,
}

impl UsageSnapshot {
    /// How often the skill with this normalised name was loaded.
    pub fn loads(&self, name: &str) -> u64 {
        self.skills.get(name).map_or(0, |loads| loads.count)
    }

    /// When it was loaded last, if ever.
    pub fn last_used(&self, name: &str) -> Option<SystemTime> {
        self.skills.get(name).map(|loads| loads.last)
    }

    /// A warning for each count that is damaged, and so is taken as zero.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
