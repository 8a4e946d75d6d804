//! Commands that change the manifest and fetch nothing.

use skillhost_format::{Agent, ManifestEditor};

use super::usable;
use crate::project::disk::Transaction;
use crate::project::error::Result;
use crate::project::session::Needs;
use crate::project::{Outcome, Project};

const HEADING: &str = "\
# The skills of this project. `skillhost add` writes here, and `skillhost sync` installs.
# Commit this file and skillhost.lock.
";

impl Project {
    /// Creates the manifest if there is none, and adds `agents` to `install.agents`.
    pub fn init(&self, agents: &[Agent]) -> Result<Outcome> {
        self.write(Needs::NoLock, |mut session| {
            if !session.has_manifest() {
                session.create_manifest(HEADING)?;
            }
            session.edit(|editor| agents.iter().for_each(|agent| editor.add_agent(*agent)))?;
            session.rearrange()
        })
    }

    /// Takes a skill out of `skills.disabled`, or puts it in.
    ///
    /// Agents read folders and know nothing of that list, so an installed skill also moves into or
    /// out of theirs, with its local edits.
    #[doc(hidden)]
    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<Outcome> {
        let name = usable(name)?;
        self.write(Needs::NoLock, |mut session| {
            session.edit(|editor| editor.set_disabled(&name, !enabled))?;
            session.rearrange()
        })
    }

    /// Brings the agents' folders in line with the manifest and the user's config.
    #[doc(hidden)]
    pub fn arrange(&self) -> Result<Outcome> {
        self.write(Needs::NoLock, |session| session.rearrange())
    }

    /// Edits the manifest, which is created if need be. An edit that would break it is refused.
    pub fn edit_manifest<T>(&self, edit: impl FnOnce(&mut ManifestEditor) -> T) -> Result<T> {
        let mut session = self.open(Needs::NoLock)?;
        let value = session.edit(edit)?;
        session.commit(Transaction::default(), None).map(|_| value)
    }
}
