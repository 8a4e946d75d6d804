use serde_json::json;

use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::Result;

/// Show your local edits to installed skills
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Skills or packs [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, diffs) = (&context.ui, context.project(self.scope.global)?.diff(&self.names)?);
        if diffs.is_empty() {
            ui.status("Unchanged", "there are no local edits");
        }
        ui.result(&json!({ "diffs": diffs }), || report::diffs(ui, &diffs))?;
        report::failures(diffs.iter().filter_map(|diff| {
            Some(format!("`{}` was not compared: {}", diff.name, diff.error.as_ref()?))
        }))
    }
}
