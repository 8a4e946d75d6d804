//! Finding and publishing packs.

mod cache;
mod index;
mod publish;
mod search;
mod yank;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Search(search::Args),
    Cache(cache::Args),
    Publish(publish::Args),
    Yank(yank::Args),
    /// Make, name, list and check registries
    #[command(subcommand)]
    Registry(index::Command),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Search(args) => args.run(context),
            Self::Cache(args) => args.run(context),
            Self::Publish(args) => args.run(context),
            Self::Yank(args) => args.run(context),
            Self::Registry(command) => command.run(context),
        }
    }
}
