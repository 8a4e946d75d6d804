//! Changing what is installed.

mod add;
mod diff;
mod enable;
mod import;
mod init;
mod outdated;
mod picker;
mod remove;
mod report;
mod scope;
mod sync;
mod update;
mod verify;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Init(init::Args),
    #[command(alias = "install")]
    Add(Box<add::Args>),
    #[command(aliases = ["rm", "uninstall"])]
    Remove(remove::Args),
    Sync(sync::Args),
    Update(update::Args),
    Outdated(outdated::Args),
    Verify(verify::Args),
    Diff(diff::Args),
    Import(import::Args),
    /// Let a disabled skill be seen again
    Enable(enable::Args),
    /// Hide a skill, and take it out of the agents' folders if it was installed
    Disable(enable::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Init(args) => args.run(context),
            Self::Add(args) => args.run(context),
            Self::Remove(args) => args.run(context),
            Self::Sync(args) => args.run(context),
            Self::Update(args) => args.run(context),
            Self::Outdated(args) => args.run(context),
            Self::Verify(args) => args.run(context),
            Self::Diff(args) => args.run(context),
            Self::Import(args) => args.run(context),
            Self::Enable(args) => args.run(context, true),
            Self::Disable(args) => args.run(context, false),
        }
    }
}
