//! What a skill's files show that it can do. Nothing is run, and time is linear in their size.

mod declared;
mod file;
mod rules;
mod skill;

pub(super) use self::file::is_script;
pub(crate) use self::rules::prepare_during;
pub(super) use self::skill::{keep_new, licence_of, scan};
