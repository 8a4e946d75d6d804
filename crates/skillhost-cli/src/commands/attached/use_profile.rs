use super::report;
use crate::context::Context;
use crate::failure::Result;

/// Choose your profile in this workspace, for attached agents and for this command
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A profile of the manifest, or of your own config
    #[arg(value_name = "PROFILE", required_unless_present = "none")]
    name: Option<String>,
    /// Go back to the default profile
    #[arg(long, conflicts_with = "name")]
    none: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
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
