//! Giving skills to an agent.

mod find;
mod prompt;
mod run;
mod serve;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Prompt(prompt::Args),
    Find(find::Args),
    Run(run::Args),
    Serve(serve::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Prompt(args) => args.run(context),
            Self::Find(args) => args.run(context),
            Self::Run(args) => args.run(context),
            Self::Serve(args) => args.run(context),
        }
    }
}
