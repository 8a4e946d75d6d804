use skillhost::PluginState;

use super::report::state;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, bold, cyan, plain};

#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, list) = (&context.ui, context.workspace()?.plugins().list()?);
        ui.result(&list, || {
            let mut table = Table::new(["ID", "VERSION", "STATE", "EXPOSES", "FROM", "DESCRIPTION"]);
            for plugin in &list.plugins {
                let skills = plugin.skills.iter().map(|skill| skill.exposed);
                let all: Vec<_> = skills.chain(plugin.parts.iter().map(|part| part.exposed)).collect();
                let exposed = all.iter().filter(|&&exposed| exposed).count();
                table.row([
                    bold(&plugin.id),
                    plain(&plugin.version),
                    state(plugin),
                    plain(format!("{exposed} of {}", all.len())),
                    cyan(plugin.location),
                    plain(&plugin.description),
                ]);
            }
            ui.table(&table)?;
            list.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
            if list.plugins.iter().any(|plugin| plugin.state != PluginState::Enabled) {
                ui.hint("`skillhost plugin inspect ID` shows what a plugin carries, and `skillhost plugin enable ID` turns it on");
            }
            Ok(())
        })
    }
}
