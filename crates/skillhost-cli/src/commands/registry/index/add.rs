use serde_json::json;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to call it
    name: String,
    /// Its git URL, `owner/repo` or folder
    url: String,
    /// Write to your own config, for every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let url = context.project(self.global)?.add_registry(&self.name, &self.url)?;
        context.ui.result(&json!({"name": self.name, "url": url}), || {
            context.ui.status("Added", format!("the registry `{}` at {url}", self.name));
            Ok(())
        })
    }
}
