//! Giving skills to an agent.

mod find;
mod platform;
mod prepare;
mod prompt;
mod run;
mod screen;
mod serve;
mod x;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Print the skills' part of a system prompt: always-on skills whole, and an index of the rest
    Prompt(prompt::Args),
    /// Find the skills here that fit some words or a whole task
    Find(find::Args),
    /// Install the packages that skills' scripts need, for `run`
    Prepare(prepare::Args),
    /// Run a command in a sandbox, with a skill's files
    Run(run::Args),
    /// Serve the skills to any agent over MCP, on standard input and output or over HTTP
    Serve(serve::Args),
    /// Run a Rust plugin's command; with none, list them
    X(x::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Prompt(args) => args.run(context),
            Self::Find(args) => args.run(context),
            Self::Prepare(args) => args.run(context),
            Self::Run(args) => args.run(context),
            Self::Serve(args) => args.run(context),
            Self::X(args) => args.run(context),
        }
    }
}
