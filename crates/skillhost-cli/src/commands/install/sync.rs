use skillhost::{Outcome, Project, SyncOptions, Workspace};

use super::attached::tell_agents;
use super::covering::{self, Covering};
use super::report;
use super::scope::Scope;
use crate::commands::catalog::list;
use crate::context::Context;
use crate::failure::Result;
use crate::output::Ui;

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
        let (ui, outcome) = (&context.ui, covering::run(&self, context, self.scope.global)?);
        if ui.json || ui.quiet || outcome.as_ref().is_none_or(report::is_idle) {
            return Ok(());
        }
        ui.line([])?;
        list::print(ui, &context.catalog()?, false)
    }
}

impl Covering for Args {
    type Found = Outcome;

    fn find(&self, project: &Project) -> Result<Outcome> {
        let mut options = SyncOptions::default();
        (options.locked, options.force) = (self.locked, self.force);
        Ok(project.sync(&options)?)
    }

    fn show(&self, ui: &Ui, _: &Project, outcome: &Outcome) -> Result {
        report::changes(ui, outcome, false)?;
        if report::is_idle(outcome) {
            ui.status(
                "Synced",
                "already: the skills match the lock, and agents' links are up to date",
            );
        }
        Ok(())
    }

    fn finish(&self, ui: &Ui, other: &Workspace) {
        tell_agents(ui, other, true);
    }
}
