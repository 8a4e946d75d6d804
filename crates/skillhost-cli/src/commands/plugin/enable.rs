use std::path::PathBuf;

use skillhost::PluginEnableOptions;

use super::named::Named;
use super::report::{WithForecast, global_flag, hint_at_unexposed, print_changes, title};
use crate::context::Context;
use crate::failure::{Failure, Result};

const SKILLS_HELP: &str =
    "Expose this skill (repeatable, as are the next five) [default: all of them, the first time]";

#[derive(clap::Args)]
#[command(mut_arg("skills", |skills| skills.help(SKILLS_HELP)))]
pub(crate) struct Args {
    /// The plugin
    id: String,
    #[command(flatten)]
    named: Named,
    /// Expose all that it has now, of every kind
    #[arg(long, conflicts_with = "Named")]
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
        let named = self
            .named
            .by_kind()
            .flat_map(|(kind, names)| names.iter().map(move |name| (kind, name)));
        let choice = named.fold(choice, |choice, (kind, name)| choice.part(kind, name));
        let choice = self.file.into_iter().fold(choice, PluginEnableOptions::file);
        // An unknown `--profile` must stop the command before it writes.
        context.catalog()?;
        let outcome = workspace.plugins().global(self.global).enable(&self.id, &choice)?;

        let plugin = &outcome.plugin;
        let report = WithForecast::new(context, &outcome, plugin)?;
        ui.result(&report, || {
            let place = if self.global { "every workspace" } else { "this workspace" };
            let file = plugin.sha256.map(|sha256| format!(" (SHA-256 {:.12}…)", sha256.hex()));
            let verb = if self.dry_run { "Would enable" } else { "Enabled" };
            ui.status(verb, format!("{}{} in {place}", title(plugin), file.unwrap_or_default()));
            report.permissions(plugin).into_iter().for_each(|text| ui.status("Permissions", text));
            print_changes(ui, outcome.changes.as_ref())?;
            report.print_contents(ui, plugin, !self.dry_run)?;
            ui.diagnostics(&outcome.diagnostics);
            hint_at_unexposed(ui, plugin, self.global);
            if plugin.parts.iter().any(|part| part.exposed && part.kind.oversees())
                && !skillhost_agents::is_attached(&workspace, self.global).unwrap_or(false)
            {
                let global = global_flag(self.global);
                ui.hint(format!("guards and hooks see a coding agent's own calls only after `skillhost attach{global}`"));
            }
            Ok(())
        })?;
        if outcome.diagnostics.iter().all(|found| found.code != "skill-not-computed") {
            return Ok(());
        }
        ui.hint(format!(
            "it is enabled all the same; `skillhost plugin disable {}{}` takes that back",
            plugin.id,
            global_flag(self.global)
        ));
        Err(Failure::exit(1))
    }
}
