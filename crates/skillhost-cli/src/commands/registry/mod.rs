//! Finding and publishing packs.

mod cache;
mod index;
mod publish;
mod search;
mod yank;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Search the registries and skills.sh for skills to install
    Search(search::Args),
    /// Show, prune or empty the cache of fetched skills
    Cache(cache::Args),
    /// Publish the pack of this skillhost.toml to a registry
    Publish(publish::Args),
    /// Keep a version from new resolutions; locks that hold it still restore it
    Yank(yank::Args),
    /// Make, name, list, check and reindex registries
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
