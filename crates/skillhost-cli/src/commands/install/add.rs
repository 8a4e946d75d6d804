use std::collections::BTreeSet;

use skillhost::format::Agent;
use skillhost::registry::{Offer, WholePack};
use skillhost::{AddRequest, Hint, Outcome, Workspace};

use super::scope::Scope;
use super::selection::Selection;
use super::{picker, report};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Table, Ui, bold, count, dim, plain};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skillhost add starter                  a pack from a registry, at its newest
  skillhost add commit-messages@1.0.0    one skill of a pack, at exactly that version
  skillhost add acme/tools@review        one skill of a repository on GitHub
  skillhost add git@host:team/skills.git --version 1.2
  skillhost add ./my-skills --agent claude-code
  skillhost add feature-dev@official     a plugin of a marketplace, as a whole pack
  skillhost add nvidia --on-demand       a large pack, offered only when a request fits")]
pub(crate) struct Args {
    /// NAME[@VERSION], NAME@MARKETPLACE, owner/repo, a git URL, ./folder, an archive, or a site with a skills index
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// Install a skill under another name (repeatable)
    #[arg(long, value_name = "OLD=NEW", value_parser = rename)]
    rename: Vec<(String, String)>,
    /// Also link the skills into this agent's folder (repeatable)
    #[arg(long = "agent", short, value_name = "ID", value_parser = agent, value_delimiter = ',')]
    agents: Vec<Agent>,
    /// Keep the skills out of agents' lists, and offer them only when a request fits
    #[arg(long)]
    on_demand: bool,
    /// Show what would be installed and what it can do, and install nothing
    #[arg(long, short = 'n', conflicts_with = "list")]
    pub(super) dry_run: bool,
    /// Show what the source holds, and install nothing
    #[arg(long, short)]
    pub(super) list: bool,
    /// Take every skill without asking
    #[arg(long, short, visible_alias = "all")]
    yes: bool,
    /// Move local edits, and skills of yours that are in the way, to a backup
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub(super) scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(self.scope.global)?);
        let mut requests: Vec<_> = self.sources.iter().map(|source| self.request(source)).collect();
        match requests.as_mut_slice() {
            [request] if self.list => return list(ui, &project.offer(request)?),
            _ if self.list => return Err(Failure::new("usage", "`--list` takes one source")),
            requests if self.dry_run => {
                let outcome = project.previewing().add_all(requests)?;
                return ui.result(&outcome, || report::intentions(ui, &outcome));
            }
            [request] if !self.yes && picker::applies(ui, request) => {
                picker::narrow(request, &project.offer(request)?)?
            }
            _ => {}
        }
        let outcome = project.add_all(&requests)?;
        report::outcome(ui, &outcome)?;
        if report::is_idle(&outcome) && !outcome.manifest_changed {
            ui.status(
                "Unchanged",
                "that is installed already; `skillhost update` looks for newer versions",
            );
        } else if report::is_idle(&outcome) {
            ui.status(
                "Updated",
                "skillhost.toml; the locked version stays until `skillhost update`",
            );
        } else if !ui.quiet {
            let is_new = |pack: &&WholePack| outcome.packs.iter().any(|it| it.name == pack.name);
            for pack in project.whole_packs().unwrap_or_default().iter().filter(is_new) {
                let parts = pack.parts.summary();
                if !parts.is_empty() {
                    ui.status("Holds", format!("{} ({})", parts.join(", "), pack.name));
                }
            }
            self.suggest(context, &outcome)?;
        }
        Ok(())
    }

    fn suggest(&self, context: &Context, outcome: &Outcome) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let flag = if self.scope.global { " --global" } else { "" };
        if self.on_demand {
            ui.hint(format!("an agent is offered these skills when a prompt fits, once you have run `skillhost attach{flag}`"));
            return Ok(());
        }
        if !self.scope.global {
            suggest_agents(ui, &workspace)?;
        }
        // The pack is installed, so a catalog that cannot be built is for the next command to report.
        if outcome.skills.len() > 1 && workspace.overflows_agents().unwrap_or(false) {
            let packs: BTreeSet<_> =
                outcome.skills.iter().map(|skill| skill.pack.as_str()).collect();
            let packs = Vec::from_iter(packs).join(" ");
            ui.hint(format!("there are now more skills than an agent's list holds; `skillhost add {packs} --on-demand{flag}` keeps these out of it until a prompt fits"));
        }
        Ok(())
    }

    fn request(&self, source: &str) -> AddRequest {
        let mut request = self.selection.request(source);
        request.agents.clone_from(&self.agents);
        request.rename = self.rename.iter().cloned().collect();
        request.on_demand = self.on_demand;
        request.force = self.force;
        request
    }
}

fn list(ui: &Ui, offer: &Offer) -> Result {
    ui.result(offer, || {
        let mut table = Table::new(["NAME", "STATE", "DESCRIPTION"]);
        for skill in &offer.skills {
            let state = if skill.locked {
                "installed"
            } else if skill.requested {
                "named"
            } else if skill.internal {
                "internal"
            } else {
                ""
            };
            table.row([bold(&skill.name), dim(state), plain(&skill.description)]);
        }
        ui.table(&table)?;
        let version =
            offer.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        ui.line([])?;
        let parts = offer.parts.iter().flat_map(|parts| parts.summary());
        let all: Vec<_> = [count(offer.skills.len(), "skill")].into_iter().chain(parts).collect();
        ui.line([plain(format!("{} in {}{version}", all.join(", "), offer.pack))])
    })
}

fn suggest_agents(ui: &Ui, workspace: &Workspace) -> Result {
    if workspace.manifest()?.install.agents.is_empty()
        && let Some(agent) = workspace.agents_in_use().first()
    {
        ui.hint(format!(
            "{} reads {}; `skillhost init` links the skills there too",
            agent.name(),
            agent.project_dir()
        ));
    }
    Ok(())
}

fn rename(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=').map(|(old, new)| (old.into(), new.into())).ok_or("expected OLD=NEW")
}

pub(super) fn agent(text: &str) -> std::result::Result<Agent, String> {
    text.parse::<Agent>().map_err(|error| format!("{error}; {}", error.hint().unwrap_or_default()))
}
