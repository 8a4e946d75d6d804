use serde_json::json;
use skillhost::sandbox::{Readiness, Sandbox};

use super::platform::Platform;
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
#[command(after_help = "Example: skillhost prepare pdf docx")]
pub(crate) struct Args {
    /// The skills
    #[arg(required = true, value_name = "SKILL")]
    skills: Vec<String>,
    /// Also install what `run --with` would (repeatable)
    #[arg(long, value_name = "PACKAGE")]
    with: Vec<String>,
    /// Show what is needed and what is ready, and install nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    platform: Platform,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, catalog) = (&context.ui, context.catalog()?);
        let sandbox = self.with.iter().fold(self.platform.sandbox(context)?, Sandbox::with_package);
        let all = if self.dry_run {
            sandbox.packages(&catalog, &self.skills)?
        } else {
            sandbox.prepare(&catalog, &self.skills)?
        };
        for packages in &all {
            let verb = if packages.state == Readiness::Due { "Due" } else { "Ready" };
            ui.status(
                verb,
                format!("{}: {packages}", packages.skill.as_deref().unwrap_or("--with")),
            );
        }
        for name in &self.skills {
            let name = catalog.get(name)?.name();
            if !all.iter().any(|packages| packages.skill.as_deref() == Some(name)) {
                ui.status("Ready", format!("{name}: it declares no packages"));
                ui.hint(format!(
                    "if its scripts import some, list them under `[needs.{name}]` in skillhost.toml"
                ));
            }
        }
        ui.result(&json!({"packages": all}), || Ok(()))
    }
}
