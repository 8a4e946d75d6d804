//! Giving skills to an agent.

mod find;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Find(find::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Find(args) => args.run(context),
        }
    }
}
