//! Looking at skills once they are fetched, and before anything is planned.

mod admit;
mod audit;
mod authority;
mod companions;
mod diff;
mod finding;
mod flags;
mod inspect;
mod sarif;
mod scan;
mod signature;

pub(crate) use self::admit::{Arrival, admit};
pub use self::audit::{Audit, AuditedSkill};
pub(crate) use self::companions::called_skills;
pub use self::diff::{FileChange, FileDiff, SkillDiff};
pub use self::finding::Finding;
pub use self::flags::{Concern, Flag};
pub(crate) use self::inspect::{Subject, demands, inspect, inspect_own, refusal};
pub(crate) use self::scan::prepare_during;
pub use self::signature::{Signature, SignatureState};
