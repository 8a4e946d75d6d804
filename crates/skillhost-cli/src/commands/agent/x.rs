use serde_json::json;
use skillhost::PluginKind;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Table, bold, cyan, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The command, and the arguments that it is given as they are; a lone `--help` shows its description
    #[arg(value_name = "COMMAND", trailing_var_arg = true)]
    words: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, catalog) = (&context.ui, context.catalog()?);
        if let Some((name, arguments)) = self.words.split_first() {
            if matches!(arguments, [only] if only == "--help" || only == "-h") {
                let command = catalog.part(PluginKind::Command, name)?;
                return ui.result(command, || ui.text(command.description()));
            }
            let output = catalog.run_command(name, arguments)?;
            ui.result(&output, || match &*output.text {
                "" => Ok(()),
                text => ui.verbatim(text.as_bytes()),
            })?;
            return if output.exit_code == 0 {
                Ok(())
            } else {
                Err(Failure::exit(output.exit_code))
            };
        }
        let commands: Vec<_> = catalog.parts(PluginKind::Command).collect();
        ui.result(&json!({ "commands": commands }), || {
            if commands.is_empty() {
                ui.hint("no plugin's command is exposed; `skillhost plugin enable ID --command NAME` exposes one");
                return Ok(());
            }
            let mut table = Table::new(["COMMAND", "PLUGIN", "DESCRIPTION"]);
            for command in &commands {
                let summary = command.description().lines().next().unwrap_or_default();
                table.row([bold(command.name()), cyan(command.plugin()), plain(summary)]);
            }
            ui.table(&table)
        })
    }
}
