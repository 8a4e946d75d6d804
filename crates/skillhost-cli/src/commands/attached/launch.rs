use crate::context::Context;
use crate::failure::{Failure, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The whole pack
    pack: String,
    /// The server
    server: String,
    /// The pack is one of your own, in every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let workspace = context.workspace()?;
        let mut command =
            skillhost_agents::server_command(&workspace, &self.pack, &self.server, self.global)?;
        context.ui.hand_over_stdout();
        // The agent stops a server by signalling this process.
        let error = skillhost_system::hand_over_to(&mut command);
        Err(Failure::new(
            "io",
            format!("cannot start {}: {error}", command.get_program().display()),
        ))
    }
}
