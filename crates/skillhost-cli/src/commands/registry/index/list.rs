use serde_json::json;
use skillhost::registry::COMMUNITY;
use skillhost::registry::plumbing::redact;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, bold, dim, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Leave out the workspace's
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let registries = context.project(self.global)?.registries()?;
        let (mut table, mut entries) = (Table::new(["NAME", "URL"]), Vec::new());
        for (name, url) in &registries {
            let url = (url != COMMUNITY).then(|| redact(url));
            table.row([bold(name), url.as_ref().map_or(dim("built in"), plain)]);
            entries.push(json!({"name": name, "url": url}));
        }
        context.ui.result(&json!({"registries": entries}), || context.ui.table(&table))
    }
}
