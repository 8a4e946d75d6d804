use serde::Serialize;
use skillhost::{Outcome, RemoveOptions};

use super::report;
use super::scope::Scope;
use crate::commands::kept_pins;
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A pack, or an installed skill
    #[arg(required_unless_present = "all", value_name = "NAME")]
    names: Vec<String>,
    /// Uninstall every pack and Rust plugin
    #[arg(long, conflicts_with = "names")]
    all: bool,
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
        let (ui, project) = (&context.ui, context.project(self.scope.global)?);
        if !self.all {
            return report::outcome(ui, &project.remove(&self.names, &options)?);
        }
        let outcome = project.remove_all(&options)?;
        let removed_plugins =
            context.workspace()?.plugins().global(self.scope.global).remove_all()?;
        if report::is_idle(&outcome) && removed_plugins.is_empty() {
            ui.status("Unchanged", "nothing is installed");
        }
        let all = All { outcome, removed_plugins };
        ui.result(&all, || {
            report::changes(ui, &all.outcome, false)?;
            all.removed_plugins
                .iter()
                .for_each(|id| ui.status("Removed", format!("the plugin {id}")));
            kept_pins::hint(context, self.scope.global, &all.removed_plugins);
            Ok(())
        })
    }
}

#[derive(Serialize)]
struct All {
    #[serde(flatten)]
    outcome: Outcome,
    removed_plugins: Vec<String>,
}
