//! Giving skills to an agent.

mod find;
mod run;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Find(find::Args),
    Run(run::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Find(args) => args.run(context),
            Self::Run(args) => args.run(context),
        }
    }
}
