//! Changing what is installed.

mod add;
mod approve;
mod attached;
mod audit;
mod covering;
mod diff;
mod eject;
mod enable;
mod findings;
mod import;
mod init;
mod outdated;
mod patch;
mod picker;
mod remove;
mod report;
mod scope;
mod selection;
mod sync;
mod update;
mod verify;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Start a skillhost.toml in this folder, for the agents that are in use
    Init(init::Args),
    /// Install a pack or a skill, and pin it
    #[command(alias = "install")]
    Add(Box<add::Args>),
    /// Uninstall packs, or single skills of them
    #[command(aliases = ["rm", "uninstall"])]
    Remove(remove::Args),
    /// Install what the manifest and the lock say, keeping local edits
    Sync(sync::Args),
    /// Move packs to the newest versions within their ranges, merging local edits
    Update(update::Args),
    /// List the packs and pinned Rust plugins that have something newer
    Outdated(outdated::Args),
    /// Check every installed file against the lock, and exit 1 on any drift
    Verify(verify::Args),
    /// List what skills can do, with file and line, and install nothing
    Audit(Box<audit::Args>),
    /// Show your local edits to installed skills, or what the lock has changed since a commit
    Diff(diff::Args),
    /// Save your edits to an installed skill as a patch, which teammates get with `sync`
    Patch(patch::Args),
    /// Take over the skills that `npx skills` installed, and the plugins in Claude Code's settings
    Import(import::Args),
    /// Show what a Claude-style plugin runs by itself, and let agents have it
    ///
    /// With no PACK, it lists the whole packs. An approval is yours alone, holds in this workspace, and
    /// lapses when any file of the pack changes.
    Approve(approve::Args),
    /// Stop using skillhost here, and keep the skills as plain files to commit
    Eject(eject::Args),
    /// Let a disabled skill be seen again
    Enable(enable::Args),
    /// Hide a skill, and take it out of the agents' folders if it was installed
    Disable(enable::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        let only_looks = self.only_looks();
        let installs_here = !only_looks && self.is_for_this_lock();
        self.dispatch(context)?;
        if only_looks {
            return Ok(());
        }
        attached::tell_agents(&context.ui, &context.workspace()?, installs_here);
        Ok(())
    }

    fn only_looks(&self) -> bool {
        match self {
            Self::Add(args) => args.list || args.dry_run,
            Self::Audit(_) => true,
            Self::Update(args) => args.dry_run,
            Self::Approve(args) => args.only_looks(),
            Self::Patch(args) => args.name.is_none(),
            other => matches!(other, Self::Outdated(_) | Self::Verify(_) | Self::Diff(_)),
        }
    }

    /// Whether the user is asking for what this workspace's lock names to be installed.
    fn is_for_this_lock(&self) -> bool {
        match self {
            Self::Add(args) => !args.scope.global,
            Self::Sync(args) => !args.scope.global,
            Self::Update(args) => !args.scope.global,
            Self::Import(args) => !args.scope.global,
            _ => false,
        }
    }

    fn dispatch(self, context: &Context) -> Result {
        match self {
            Self::Init(args) => args.run(context),
            Self::Add(args) => args.run(context),
            Self::Remove(args) => args.run(context),
            Self::Sync(args) => args.run(&context.without_profile_flag().despite_lost_profile()),
            Self::Update(args) => args.run(context),
            Self::Outdated(args) => args.run(context),
            Self::Verify(args) => args.run(context),
            Self::Audit(args) => args.run(context),
            Self::Diff(args) => args.run(context),
            Self::Patch(args) => args.run(context),
            Self::Import(args) => args.run(context),
            Self::Approve(args) => args.run(context),
            Self::Eject(args) => args.run(context),
            Self::Enable(args) => args.run(context, true),
            Self::Disable(args) => args.run(context, false),
        }
    }
}
