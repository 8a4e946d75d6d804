//! `skillhost registry`.

mod add;
mod check;
mod init;
mod list;
mod remove;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Init(init::Args),
    Add(add::Args),
    Remove(remove::Args),
    List(list::Args),
    Check(check::Args),
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result {
        match self {
            Self::Init(args) => args.run(context),
            Self::Add(args) => args.run(context),
            Self::Remove(args) => args.run(context),
            Self::List(args) => args.run(context),
            Self::Check(args) => args.run(context),
        }
    }
}
