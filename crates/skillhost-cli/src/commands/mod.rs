//! The subcommands, one file each, in folders by what they work on.

mod agent;
mod attached;
mod catalog;
mod completions;
mod install;
mod kept_pins;
mod plugin;
mod registry;
mod ui;

use clap::{CommandFactory, Parser};

use crate::context::{Context, Options};
use crate::failure::Result;
use crate::output::Ui;

/// Install and pin agent skills, and get the right one to the model
#[derive(Parser)]
#[command(name = "skillhost", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

impl Cli {
    pub(crate) fn ui(&self) -> Ui {
        self.options.ui()
    }

    pub(crate) fn run(self) -> Result {
        self.command.run(&Context::new(self.options)?)
    }
}

// Making every command's flags would be a third of a start, so each of these enums defers that.
// A command's description must then stand on its variant.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Install(install::Command),

    #[command(flatten)]
    Attached(attached::Command),

    #[command(flatten)]
    Catalog(catalog::Command),

    #[command(flatten)]
    Agent(agent::Command),

    #[command(flatten)]
    Registry(registry::Command),

    /// Install, enable and write Rust plugins: crates that carry skills, tools, guards and more
    #[command(subcommand)]
    Plugin(plugin::Command),

    /// Manage skills in your browser
    Ui(ui::Args),

    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self, context: &Context) -> Result {
        match self {
            Self::Catalog(command) => command.run(context),
            Self::Agent(command) => command.run(context),
            Self::Attached(command) => command.run(context),
            Self::Install(command) => command.run(context),
            Self::Registry(command) => command.run(context),
            Self::Plugin(command) => command.run(context),
            Self::Ui(args) => args.run(context),
            Self::Completions(args) => args.run(context, Cli::command()),
        }
    }
}
