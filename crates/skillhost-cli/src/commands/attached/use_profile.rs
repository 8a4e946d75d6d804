use serde_json::json;
use skillhost::Workspace;

use super::report;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Ui, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A profile of the manifest, or of your own config; without one, it says which is chosen
    #[arg(value_name = "PROFILE")]
    name: Option<String>,
    /// Go back to the default profile
    #[arg(long, conflicts_with = "name")]
    none: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        if self.name.is_none() && !self.none {
            return say_which(ui, &workspace);
        }
        let outcome = skillhost_agents::use_profile(&workspace, self.name.as_deref())?;
        ui.diagnostics(&outcome.diagnostics);
        ui.status(
            "Using",
            self.name.map_or("no profile".into(), |name| format!("the profile `{name}`")),
        );
        let diagnosis = skillhost_agents::diagnose(&workspace)?;
        report::leaks(ui, &diagnosis);
        if !self.none && diagnosis.agents.iter().all(|agent| !agent.attached) {
            ui.hint("no agent is attached; `skillhost attach` makes one follow the whole profile");
        }
        ui.result(&diagnosis, || Ok(()))
    }
}

fn say_which(ui: &Ui, workspace: &Workspace) -> Result {
    let chosen = skillhost_agents::chosen_profile(workspace)?;
    let mut profiles = workspace.user_config()?.profiles;
    profiles.extend(workspace.manifest()?.profiles);
    let profiles: Vec<_> = profiles.into_keys().collect();
    ui.result(&json!({ "profile": chosen, "profiles": profiles }), || {
        ui.line([plain(chosen.as_deref().unwrap_or("no profile is chosen"))])?;
        if profiles.is_empty() {
            ui.hint("there are no profiles yet; add one under [profiles] in skillhost.toml");
        } else {
            ui.hint(format!("`skillhost use PROFILE` chooses one of: {}", profiles.join(", ")));
        }
        Ok(())
    })
}
