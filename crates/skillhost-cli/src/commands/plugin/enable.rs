use std::path::PathBuf;

use skillhost::PluginEnableOptions;

use super::report::{WithForecast, hint_at_unexposed, print_changes, title};
use crate::context::Context;
use crate::failure::Result;

/// Approve a plugin's code to run with your rights, and expose its skills
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin
    id: String,
    /// Expose this skill (repeatable) [default: all of them, the first time]
    #[arg(long = "skill", value_name = "NAME")]
    skills: Vec<String>,
    /// Expose every skill that it has now
    #[arg(long, conflicts_with = "skills")]
    all: bool,
    /// Show what would become visible, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// The file to approve, where several claim the id
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Enable it for every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let choice = PluginEnableOptions::default().all(self.all).dry_run(self.dry_run);
        let choice = self.skills.into_iter().fold(choice, PluginEnableOptions::skill);
        let choice = self.file.into_iter().fold(choice, PluginEnableOptions::file);
        // An unknown `--profile` must stop the command before it writes.
        context.catalog()?;
        let outcome = workspace.plugins().global(self.global).enable(&self.id, &choice)?;

        let plugin = &outcome.plugin;
        let report = WithForecast::new(context, &outcome, plugin)?;
        ui.result(&report, || {
            let place = if self.global { "every workspace" } else { "this workspace" };
            let rights = plugin
                .sha256
                .map(|sha256| format!(" (SHA-256 {:.12}…), to run with your rights", sha256.hex()));
            let verb = if self.dry_run { "Would enable" } else { "Enabled" };
            ui.status(verb, format!("{}{} in {place}", title(plugin), rights.unwrap_or_default()));
            print_changes(ui, outcome.changes.as_ref())?;
            report.print_skills(ui, plugin, !self.dry_run)?;
            ui.diagnostics(&outcome.diagnostics);
            hint_at_unexposed(ui, plugin, self.global);
            Ok(())
        })
    }
}
