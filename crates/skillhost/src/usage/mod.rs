//! Which skills are loaded, and what each costs when it is not.

mod log;
mod options;
mod report;
mod snapshot;

pub use log::UsageLog;
pub use report::{Presence, SkillUsage};
pub use snapshot::UsageSnapshot;
