//! The `skillhost` command. Each subcommand reads its arguments, calls the library and shows the result.

mod commands;
mod context;
mod failure;
mod help;
mod log;
mod output;
mod progress;
mod spelling;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
// Linking it is what registers its skills.
use skillhost_guide as _;

use crate::commands::Cli;
use crate::output::Ui;

fn main() -> ExitCode {
    if let Some(code) = skillhost::Isolation::serve_if_child() {
        return code;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(mut error) => {
            if let ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =
                error.kind()
            {
                // Laying the help out takes longer than many a command, so it waits until here.
                error = help::grouped(Cli::command()).try_get_matches().err().unwrap_or(error);
            }
            // Parsing stops at the first mistake, so it cannot tell whether `--json` was given.
            let mut flags = std::env::args_os().skip(1).take_while(|word| word != "--");
            return Ui::new(flags.any(|word| word == "--json"), false).usage_error(&error);
        }
    };
    let ui = cli.ui();
    match cli.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => ui.failure(&failure),
    }
}
