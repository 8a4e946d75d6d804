//! Installing, enabling and writing plugins.

mod building;
mod check;
mod disable;
mod enable;
mod inspect;
mod install;
mod list;
mod named;
mod new;
mod publish;
mod remove;
mod report;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// List the plugins that can be used here
    List(list::Args),
    /// Show a plugin and what enabling it would make visible. Runs none of its code
    Inspect(inspect::Args),
    /// Install or upgrade a plugin. It stays hidden until it is enabled
    Install(install::Args),
    /// Approve a plugin's code to run, and expose its skills and whatever else is named
    Enable(enable::Args),
    /// Hide all that a plugin carries and withdraw its approval, or hide only what is named
    Disable(disable::Args),
    /// Delete a plugin's file and its approval
    Remove(remove::Args),
    /// Start a plugin: a crate with an example to change, a test and a README
    New(new::Args),
    /// Before a release: load a plugin as a host would, lint its skills, and check its package
    Check(check::Args),
    /// List a plugin's dylibs in a registry, so that it installs by name and without Rust
    Publish(publish::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::List(args) => args.run(context),
            Self::Inspect(args) => args.run(context),
            Self::Install(args) => args.run(context),
            Self::Enable(args) => args.run(context),
            Self::Disable(args) => args.run(context),
            Self::Remove(args) => args.run(context),
            Self::New(args) => args.run(context),
            Self::Check(args) => args.run(context),
            Self::Publish(args) => args.run(context),
        }
    }
}
