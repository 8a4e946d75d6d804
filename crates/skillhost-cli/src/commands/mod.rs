//! The subcommands, one file each, in folders by what they work on.

mod agent;
mod catalog;
mod completions;
mod install;
mod plugin;
mod registry;
mod ui;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Catalog(catalog::Command),

    #[command(flatten)]
    Agent(agent::Command),

    #[command(flatten)]
    Install(install::Command),

    #[command(flatten)]
    Registry(registry::Command),

    #[command(subcommand)]
    Plugin(plugin::Command),

    Ui(ui::Args),

    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Catalog(command) => command.run(context),
            Self::Agent(command) => command.run(context),
            Self::Install(command) => command.run(context),
            Self::Registry(command) => command.run(context),
            Self::Plugin(command) => command.run(context),
            Self::Ui(args) => args.run(context),
            Self::Completions(args) => args.run(context),
        }
    }
}
