//! Which project a command works on.

use skillhost::Project;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(super) struct Scope {
    /// Work on your own skills, in ~/.agents/skills, and not on this workspace's
    #[arg(long, short)]
    pub(super) global: bool,
}

impl Context {
    /// This workspace's project, or the user's own.
    pub(crate) fn project(&self, global: bool) -> Result<Project> {
        let workspace = self.workspace()?;
        Ok(if global { workspace.global_project()? } else { workspace.project()? })
    }
}
