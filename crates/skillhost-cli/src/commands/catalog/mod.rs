//! Looking at skills, and writing them.

mod check;
mod doctor;
pub(super) mod list;
mod new;
mod show;
mod source;
mod usage;
mod why;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// List the skills that can be used here
    #[command(alias = "ls")]
    List(list::Args),
    /// Show a skill, or one of its files
    Show(show::Args),
    /// Explain why a skill is visible, hidden or shadowed, and how to change that
    Why(why::Args),
    /// Show where skills are looked for, what each agent will see, and what is wrong or missing
    Doctor(doctor::Args),
    /// Show how often each skill was loaded here, and what it costs in every request
    Usage(usage::Args),
    /// Start a skill in .agents/skills
    New(new::Args),
    /// Lint skills
    Check(check::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::List(args) => args.run(context),
            Self::Show(args) => args.run(context),
            Self::Why(args) => args.run(context),
            Self::Doctor(args) => args.run(context),
            Self::Usage(args) => args.run(context),
            Self::New(args) => args.run(context),
            Self::Check(args) => args.run(context),
        }
    }
}
