//! `skillhost registry`.

mod add;
mod check;
mod init;
mod list;
mod reindex;
mod remove;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Make a registry, which any git host can serve as it is
    Init(init::Args),
    /// Name a registry, so that `add` and `search` look in it
    Add(add::Args),
    /// Forget a registry that no pack comes from
    Remove(remove::Args),
    /// List the registries, in the order that they are asked
    List(list::Args),
    /// Validate a registry's index
    Check(check::Args),
    /// Push a list of all skills' names to a large registry, so that a first `add SKILL` is quick
    Reindex(reindex::Args),
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result {
        match self {
            Self::Init(args) => args.run(context),
            Self::Add(args) => args.run(context),
            Self::Remove(args) => args.run(context),
            Self::List(args) => args.run(context),
            Self::Check(args) => args.run(context),
            Self::Reindex(args) => args.run(context),
        }
    }
}
