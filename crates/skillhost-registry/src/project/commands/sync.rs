use crate::project::error::Result;
use crate::project::install::Install;
use crate::project::resolve::Packset;
use crate::project::session::Needs;
use crate::project::{Outcome, Project, ProjectError};

/// How to [`Project::sync`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SyncOptions {
    /// Fail rather than change the lock.
    pub locked: bool,
    /// Move every local edit, and whatever else is in the way, to a backup.
    pub force: bool,
}

impl Project {
    /// Locks what the manifest asks for and is not locked yet, and installs what the lock says.
    ///
    /// Local edits stay. With nothing to do, it uses no network and writes nothing.
    pub fn sync(&self, options: &SyncOptions) -> Result<Outcome> {
        self.write(if options.locked { Needs::Lock } else { Needs::LockToRepair }, |session| {
            let mut session = session.existing()?;
            if let Some(reason) =
                options.locked.then(|| session.resolver().disagreement()).flatten()
            {
                return Err(ProjectError::Locked { reason });
            }
            let lock = session.resolve(Packset::None, &[])?;
            let restore = if options.force { Packset::All } else { Packset::None };
            session.install(lock, &Install { force: options.force, restore, ..Install::default() })
        })
    }
}
