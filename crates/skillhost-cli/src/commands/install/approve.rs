use std::io::{self, IsTerminal};

use dialoguer::Confirm;
use skillhost::Project;
use skillhost::registry::{PackApproval, WholePack};

use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Table, Ui, bold, dim, plain, yellow};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The whole pack
    pack: Option<String>,
    /// Take the approval back
    #[arg(long, requires = "pack", conflicts_with = "dry_run")]
    revoke: bool,
    /// Only show what it runs
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Approve without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn only_looks(&self) -> bool {
        self.dry_run || self.pack.is_none()
    }

    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(self.scope.global)?);
        let Some(name) = &self.pack else { return list(ui, &project) };
        let mut outcome = if self.revoke {
            project.revoke(name)?
        } else {
            let pack = project.whole_pack(name)?;
            if !ui.json {
                launches(ui, &pack)?;
            }
            if self.dry_run || pack.approval == PackApproval::NotNeeded {
                return ui.result(&pack, || Ok(()));
            }
            self.confirm(ui, &pack)?;
            project.approve(name, pack.digest)?
        };
        outcome.diagnostics.extend(skillhost_agents::share_servers(&context.workspace()?)?);
        ui.diagnostics(&outcome.diagnostics);
        let pack = project.whole_pack(name)?;
        ui.result(&pack, || {
            report::backups(ui, &outcome.backups)?;
            let verb = if self.revoke { "Revoked" } else { "Approved" };
            ui.status(verb, format!("{}; an agent that is running must be restarted", pack.name));
            Ok(())
        })
    }

    fn confirm(&self, ui: &Ui, pack: &WholePack) -> Result {
        if self.yes || ui.json || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Ok(());
        }
        let question = format!("Let `{}` run these with your rights?", pack.name);
        match Confirm::new().with_prompt(question).default(false).wait_for_newline(true).interact()
        {
            Ok(true) => Ok(()),
            _ => Err(Failure::new("declined", "nothing was approved")),
        }
    }
}

/// Each command has lines of its own, since a table would cut it short.
fn launches(ui: &Ui, pack: &WholePack) -> Result {
    if pack.parts.launches.is_empty() {
        return ui.line([plain(format!(
            "Nothing in {} starts by itself, so it needs no approval",
            pack.name
        ))]);
    }
    for launch in &pack.parts.launches {
        let place = if launch.name == launch.path {
            String::new()
        } else {
            format!("  in {}", launch.path)
        };
        let mark = if launch.unpinned {
            "  unpinned: it downloads code that the lock does not cover"
        } else {
            ""
        };
        ui.line([
            plain(format!("{} ", launch.kind.noun())),
            bold(&launch.name),
            dim(place),
            yellow(mark),
        ])?;
        launch.command.lines().try_for_each(|line| ui.line([plain(format!("    {line}"))]))?;
    }
    Ok(())
}

fn list(ui: &Ui, project: &Project) -> Result {
    let packs = project.whole_packs()?;
    ui.result(&serde_json::json!({ "packs": packs }), || {
        if packs.is_empty() {
            return ui.line([plain("No whole pack is installed")]);
        }
        let mut table = Table::new(["PACK", "APPROVAL", "PARTS"]);
        for pack in &packs {
            let approval = match pack.approval {
                _ if pack.disabled => dim("disabled"),
                PackApproval::Approved => plain("approved"),
                PackApproval::NotNeeded => dim("not needed"),
                PackApproval::Changed => yellow("changed since"),
                _ => yellow("waiting"),
            };
            table.row([bold(&pack.name), approval, plain(pack.parts.summary().join(", "))]);
        }
        ui.table(&table)
    })
}
