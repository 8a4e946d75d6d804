use serde_json::json;
use skillhost::registry::Publisher;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The registry: a name, a git URL or ./folder
    #[arg(value_name = "REGISTRY")]
    registry: String,
    /// Push to this branch of the registry, for a pull request
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(false)?);
        let (url, branch) = (project.locate_registry(&self.registry)?, self.branch.as_deref());
        let changed = Publisher::new(project.fetcher().clone()).reindex(&url, branch)?;
        ui.result(&json!({"changed": changed}), || {
            let place = branch.map(|it| format!(" on the branch `{it}`")).unwrap_or_default();
            let verb = if changed { "Updated" } else { "Unchanged" };
            ui.status(verb, format!("the list of skills' names{place}"));
            Ok(())
        })
    }
}
