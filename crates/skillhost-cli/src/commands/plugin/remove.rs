use serde_json::json;

use crate::commands::kept_pins;
use crate::context::Context;
use crate::failure::Result;
use crate::output::short_path;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin
    id: String,
    /// Remove the one that is installed for every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let files = context.workspace()?.plugins().global(self.global).remove(&self.id)?;
        let removed: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        context.ui.result(&json!({ "id": self.id, "removed": removed }), || {
            for file in &files {
                context.ui.status("Removed", format!("{} ({})", self.id, short_path(file)));
            }
            kept_pins::hint(context, self.global, std::slice::from_ref(&self.id));
            Ok(())
        })
    }
}
