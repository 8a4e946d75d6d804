use crate::context::Context;
use crate::failure::Result;

/// Hide a plugin's skills, and withdraw its approval
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin
    id: String,
    /// Hide only this skill (repeatable)
    #[arg(long = "skill", value_name = "NAME")]
    skills: Vec<String>,
    /// Disable it for every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let plugins = workspace.plugins().global(self.global);
        let (outcome, what) = if self.skills.is_empty() {
            (plugins.disable(&self.id)?, self.id)
        } else {
            (
                plugins.set_exposed(&self.id, &self.skills, false)?,
                format!("{} of {}", self.skills.join(", "), self.id),
            )
        };
        ui.result(&outcome, || {
            ui.status("Disabled", what);
            ui.diagnostics(&outcome.diagnostics);
            Ok(())
        })
    }
}
