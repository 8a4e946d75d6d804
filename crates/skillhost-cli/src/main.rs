//! The `skillhost` command. Each subcommand reads its arguments, calls the library and shows the result.

mod commands;
mod context;
mod failure;
mod output;
mod progress;

use std::process::ExitCode;

use clap::Parser;
// Linking it is what registers its skills.
use skillhost_guide as _;

use crate::commands::Command;
use crate::context::{Context, Options};

/// Install, pin, gate and serve agent skills
#[derive(Parser)]
#[command(name = "skillhost", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    match Context::new(options).and_then(|context| command.run(&context)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
