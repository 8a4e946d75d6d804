use serde_json::json;

use super::scope::Scope;
use super::{findings, report};
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Skills or packs [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Compare the lock at this git commit, branch or tag with the lock as it is now
    #[arg(long, value_name = "REF", conflicts_with_all = ["names", "global"])]
    since: Option<String>,
    /// Print a summary that fits a pull request
    #[arg(long, requires = "since")]
    markdown: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        if let Some(reference) = &self.since {
            let outcome = context.workspace()?.diff_since(reference)?;
            let ui = &context.ui;
            return ui.result(&outcome, || {
                if self.markdown {
                    return ui.text(&outcome.to_markdown());
                } else if report::is_idle(&outcome) {
                    ui.status("Unchanged", format!("the lock is as it was at {reference}"));
                    return Ok(());
                }
                findings::news(ui, &outcome, true)?;
                report::diffs(ui, &outcome.diffs)?;
                report::changes(ui, &outcome, false)
            });
        }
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
