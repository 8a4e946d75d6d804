use std::path::Path;

use skillhost::registry::Publisher;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{count, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder, with its uncommitted changes; or a registry's name or URL
    #[arg(default_value = ".", value_name = "REGISTRY")]
    registry: String,
    /// Fetch every version too, and compare it with its digests
    #[arg(long)]
    fetch: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(false)?);
        let (fetcher, location) = if Path::new(&self.registry).is_dir() {
            (project.fetcher().clone().relative_to(""), self.registry)
        } else {
            (project.fetcher().clone(), project.locate_registry(&self.registry)?)
        };
        let report = Publisher::new(fetcher).check_registry(&location, self.fetch)?;
        let errors = report.diagnostics.iter().filter(|found| found.is_error()).count();
        ui.result(&report, || {
            report.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
            let plugins = match report.plugins {
                0 => String::new(),
                plugins => format!(", and {},", count(plugins, "plugin")),
            };
            ui.line([plain(format!(
                "{} of {}{plugins} checked: {}",
                count(report.versions, "version"),
                count(report.packs, "pack"),
                count(errors, "error"),
            ))])
        })?;
        if errors == 0 { Ok(()) } else { Err(Failure::exit(1)) }
    }
}
