use skillhost::RemoveOptions;

use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::Result;

/// Uninstall packs, or single skills of them
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A pack, or an installed skill
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Move skills with local edits to a backup
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let mut options = RemoveOptions::default();
        options.force = self.force;
        report::outcome(
            &context.ui,
            &context.project(self.scope.global)?.remove(&self.names, &options)?,
        )
    }
}
