use serde_json::json;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its name
    name: String,
    /// Take it out of your own config
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        context.project(self.global)?.remove_registry(&self.name)?;
        context.ui.result(&json!({"name": self.name}), || {
            context.ui.status("Removed", format!("the registry `{}`", self.name));
            Ok(())
        })
    }
}
