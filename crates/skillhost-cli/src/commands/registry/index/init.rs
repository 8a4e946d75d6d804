use std::path::PathBuf;

use serde_json::json;
use skillhost::registry::Publisher;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A new folder, or the top of a clone
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, fetcher) = (&context.ui, context.workspace()?.fetcher()?.relative_to(""));
        let url = Publisher::new(fetcher).init_registry(&self.folder)?;
        ui.result(&json!({"url": url}), || {
            ui.status("Created", format!("a registry at {url}"));
            ui.hint("push it to a git host, then name it with `skillhost registry add NAME URL`");
            Ok(())
        })
    }
}
