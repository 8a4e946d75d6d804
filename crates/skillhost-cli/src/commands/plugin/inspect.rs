use std::path::Path;

use skillhost::{PluginLocation, PluginState};

use super::report::{WithForecast, print_changes, state, title};
use crate::context::Context;
use crate::failure::Result;
use crate::output::{bold, dim, plain, short_path};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A plugin's id, or the path of a dylib
    #[arg(value_name = "ID|FILE")]
    plugin: String,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        // No id holds any of these.
        let plugin = if self.plugin.contains(['/', '\\', '.']) {
            workspace.plugins().inspect_file(Path::new(&self.plugin))?
        } else {
            workspace.plugins().inspect(&self.plugin)?
        };
        let report = WithForecast::new(context, &plugin, &plugin)?;
        ui.result(&report, || {
            ui.line([bold(title(&plugin)), plain("  "), state(&plugin)])?;
            ui.line([plain(&plugin.description)])?;
            let file = plugin.path.as_deref().map_or("linked into this program".into(), short_path);
            ui.line([dim("File         "), plain(file)])?;
            if let Some(sha256) = plugin.sha256 {
                ui.line([dim("SHA-256      "), plain(sha256.hex())])?;
            }
            for (key, values) in &plugin.config {
                ui.line([dim("Config       "), plain(format!("{key} = {}", values.join(", ")))])?;
            }
            if let Some(text) = report.permissions(&plugin) {
                ui.line([dim("Permissions  "), plain(text)])?;
            }
            ui.line([])?;
            report.print_contents(ui, &plugin, plugin.state == PluginState::Enabled)?;
            if plugin.changes.as_ref().is_some_and(|changes| *changes != Default::default()) {
                ui.text("\nSince you approved it:")?;
                print_changes(ui, plugin.changes.as_ref())?;
            }

            plugin.problems.iter().for_each(|problem| ui.warn(problem));
            if plugin.state != PluginState::Enabled && plugin.location != PluginLocation::File {
                let effect = match (&plugin.path, &report.unconfined) {
                    (None, _) => "turns it on",
                    (_, None) => "lets its code run with those permissions",
                    _ => "lets its code run with your rights",
                };
                let all = if plugin.parts.is_empty() {
                    ""
                } else {
                    ", and `--all` exposes all of the above"
                };
                ui.hint(format!("`skillhost plugin enable {}` {effect}{all}", plugin.id));
            }
            Ok(())
        })
    }
}
