//! Working inside coding agents, through their hooks and settings.

mod attach;
mod hook;
mod launch;
pub(super) mod report;
mod use_profile;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Add hooks to an agent's settings, so that each prompt gets the skills that fit it
    ///
    /// With no AGENT, it takes those of `install.agents`, or else those that seem to be in use.
    Attach(attach::Args),
    /// Take out of an agent's settings what `attach` and `use` put in
    ///
    /// With no AGENT, it takes them all.
    Detach(attach::Args),
    /// Choose your profile in this workspace, for attached agents and for every command
    Use(use_profile::Args),
    /// Answer an agent's event from standard input; this is what `attach` makes agents run
    Hook(hook::Args),
    /// Start an MCP server of an approved whole pack; this is what Codex and Gemini CLI run
    #[command(hide = true)]
    Launch(launch::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Attach(args) => args.attach(context),
            Self::Detach(args) => args.detach(context),
            Self::Use(args) => args.run(context),
            Self::Hook(args) => args.run(context),
            Self::Launch(args) => args.run(context),
        }
    }
}
