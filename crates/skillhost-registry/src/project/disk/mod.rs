//! Reading and changing a project's folders safely. Nothing here knows of packs or versions.

mod folder;
mod journal;
mod layout;
mod listing;
mod os;
mod process_lock;
mod transaction;
mod undo;

pub(super) use self::folder::{Entry, Files, Found, digest_of, examine, files_of, read_files};
pub(super) use self::journal::recover;
pub(super) use self::layout::{Layout, real_path};
pub(super) use self::listing::{entries, is_taken};
pub(super) use self::process_lock::ProcessLock;
pub(super) use self::transaction::{Content, Link, Step, Transaction};
