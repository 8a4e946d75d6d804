use skillhost::Workspace;
use skillhost::format::Agent;

use super::add::agent;
use super::report;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{green, plain, short_path};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Link installed skills for this agent, and detect none (repeatable)
    #[arg(long = "agent", short, value_name = "ID", value_parser = agent, value_delimiter = ',')]
    agents: Vec<Agent>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.configure(Workspace::at(".")?)?);
        let agents = if self.agents.is_empty() { workspace.agents_in_use() } else { self.agents };
        let manifest = workspace.places().manifest();
        let is_new = !manifest.exists();
        let outcome = workspace.project()?.init(&agents)?;
        ui.result(&outcome, || {
            let say =
                |verb: &str, what: String| ui.line([green(format!("{verb:>12} ")), plain(what)]);
            say(
                if is_new {
                    "Created"
                } else if outcome.manifest_changed {
                    "Updated"
                } else {
                    "Kept"
                },
                short_path(&manifest),
            )?;
            for agent in &agents {
                say(
                    "Linking",
                    format!("installed skills into {} for {}", agent.project_dir(), agent.name()),
                )?;
            }
            report::changes(ui, &outcome, false)
        })?;
        if is_new && workspace.root().join("skills-lock.json").exists() {
            ui.hint("`skillhost import` takes over the skills in skills-lock.json");
        } else if is_new {
            ui.hint("`skillhost add starter` installs a few skills, and `skillhost new NAME` starts your own");
        }
        Ok(())
    }
}
