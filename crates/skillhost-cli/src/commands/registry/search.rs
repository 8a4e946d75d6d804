use skillhost::registry::SearchHit;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, Ui, bold, count, cyan, dim, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Words of a name or a description
    #[arg(required = true)]
    query: Vec<String>,
    /// The most hits to show from each place
    #[arg(long, default_value_t = 10, value_name = "N")]
    limit: usize,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project, query) = (&context.ui, context.project(false)?, self.query.join(" "));
        let results = project.fetcher().search(&query, &project.registries()?, self.limit);
        ui.result(&results, || {
            results.hits.iter().try_for_each(|hit| print(ui, hit))?;
            ui.line([plain(format!("{} for `{query}`", count(results.hits.len(), "hit")))])?;
            results.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
            Ok(())
        })
    }
}

/// The command has a line of its own, since a table would cut it short.
fn print(ui: &Ui, hit: &SearchHit) -> Result {
    let version = hit.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let installs = hit.installs.map(|n| format!(", {}", count(n as usize, "install")));
    let from =
        format!("  {}{version} in {}{}", hit.pack, hit.registry, installs.unwrap_or_default());
    ui.line([bold(&hit.name), dim(from)])?;
    if let Some(description) = &hit.description {
        let mut one_line = Table::default();
        one_line.row([plain(format!("  {description}"))]);
        ui.table(&one_line)?;
    }
    ui.line([plain("  "), cyan(&hit.command)])?;
    ui.line([])
}
