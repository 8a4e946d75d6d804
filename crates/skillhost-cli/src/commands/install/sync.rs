use skillhost::SyncOptions;

use super::report;
use super::scope::Scope;
use crate::commands::catalog::list;
use crate::context::Context;
use crate::failure::Result;

/// Install what the manifest and the lock say, keeping local edits
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Fail if the lock would have to change
    #[arg(long)]
    locked: bool,
    /// Move every local edit, and whatever else is in the way, to a backup
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub(super) scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, mut options) = (&context.ui, SyncOptions::default());
        (options.locked, options.force) = (self.locked, self.force);
        let outcome = context.project(self.scope.global)?.sync(&options)?;
        report::outcome(ui, &outcome)?;
        if ui.json || ui.quiet {
            return Ok(());
        }
        if report::is_idle(&outcome) {
            ui.status(
                "Synced",
                "the installed skills are those of the lock, and agents' links are up to date",
            );
            return Ok(());
        }
        ui.line([])?;
        list::print(ui, &context.catalog()?, false)
    }
}
