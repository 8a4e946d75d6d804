use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent that is calling
    #[arg(long, value_name = "ID")]
    agent: String,
}

impl Args {
    /// An agent takes a failure for a refusal, so this always succeeds.
    pub(super) fn run(self, context: &Context) -> Result {
        // The agent may have deleted the folder that it is in, and the user's guards still apply.
        let anywhere = |_| context.configure(skillhost::Workspace::at("/")?);
        let Ok(workspace) = context.workspace().or_else(anywhere) else { return Ok(()) };
        if let Some(output) =
            skillhost_agents::hook(&workspace, &self.agent, std::io::stdin().lock())
        {
            context.ui.verbatim(format!("{output}\n").as_bytes()).ok();
        }
        Ok(())
    }
}
