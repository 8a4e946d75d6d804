use serde::Serialize;
use skillhost::format::Agent;
use skillhost_agents::Attachment;

use super::report;
use crate::context::Context;
use crate::failure::Result;
use crate::output::short_path;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// claude-code, codex or gemini-cli
    #[arg(value_name = "AGENT")]
    agents: Vec<String>,
    /// Work on your own settings, for every workspace, and not on this workspace's
    #[arg(long, short)]
    global: bool,
}

#[derive(Serialize)]
struct Changed<'a> {
    agents: &'a [Attachment],
}

impl Args {
    pub(super) fn attach(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let agents = &skillhost_agents::attach(&workspace, &self.agents()?, self.global)?;
        for Attachment { agent, file, changed, confirm, obstacle, read_access, .. } in agents {
            let (name, verb) = (agent.name(), if *changed { "Attached" } else { "Unchanged" });
            ui.status(verb, format!("{name} ({})", short_path(file)));
            if let Some(file) = read_access {
                let file = short_path(file.as_ref());
                ui.status("Allowed", format!("{name} to read the skills in your home ({file})"));
            }
            if let Some(obstacle) = obstacle {
                ui.warn(format!("{name} will not run the hooks: {obstacle}"));
            } else if let Some(confirm) = confirm {
                ui.hint(format!("before {name} runs the hooks, {confirm}"));
            }
        }
        ui.result(&Changed { agents }, || Ok(()))?;
        if !self.global {
            report::leaks(ui, &skillhost_agents::diagnose(&workspace)?);
        }
        Ok(())
    }

    pub(super) fn detach(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let agents = &skillhost_agents::detach(&workspace, &self.agents()?, self.global)?;
        for Attachment { agent, file, .. } in agents.iter().filter(|agent| agent.changed) {
            ui.status("Detached", format!("{} ({})", agent.name(), short_path(file)));
        }
        if agents.iter().all(|agent| !agent.changed) {
            ui.status("Unchanged", "there were no hooks to take out");
        }
        if let Ok(Some(profile)) = skillhost_agents::chosen_profile(&workspace) {
            ui.hint(format!("the profile `{profile}` still keeps installed skills from agents; `skillhost use --none` brings them back"));
        }
        ui.result(&Changed { agents }, || Ok(()))
    }

    fn agents(&self) -> Result<Vec<Agent>> {
        self.agents.iter().map(|id| Ok(id.parse()?)).collect()
    }
}
