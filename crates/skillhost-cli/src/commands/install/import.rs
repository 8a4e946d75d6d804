use skillhost::ImportOptions;

use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Move skills that differ from upstream to a backup, and install upstream's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub(super) scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let mut options = ImportOptions::default();
        options.force = self.force;
        let (ui, outcome) = (&context.ui, context.project(self.scope.global)?.import(&options)?);
        report::outcome(ui, &outcome)?;
        if !outcome.diffs.is_empty() && !self.force {
            ui.hint("what differs is kept: `skillhost diff` shows what counts as your edits, and `skillhost sync --force` takes upstream's");
        } else if report::is_idle(&outcome) {
            ui.status("Unchanged", "there is nothing more to import");
        }
        Ok(())
    }
}
