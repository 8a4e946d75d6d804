use std::path::PathBuf;

use skillhost::format::Strictness;

use super::building;
use super::report::title;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{count, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A crate's folder, or a dylib
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Hold each skill to the Agent Skills specification
    #[arg(long)]
    strict: bool,
    /// Go on without asking, though checking runs the plugin's code
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace, path) = (&context.ui, context.workspace()?, self.path.display());
        if !self.yes && self.path.exists() {
            building::ask(format!("checking `{path}` runs its code with your rights"))?;
        }
        let strictness = if self.strict { Strictness::Strict } else { Strictness::Lenient };
        let check = workspace
            .plugins()
            .check(&self.path, strictness, &mut |line| building::relay(ui, line))?;

        let errors = check.diagnostics.iter().filter(|found| found.is_error()).count();
        ui.result(&check, || {
            check.diagnostics.iter().for_each(|diagnostic| ui.finding(diagnostic));
            let what = check.plugin.as_ref().map_or(path.to_string(), title);
            let verdict = match check.diagnostics.len() {
                0 => "no complaints".to_owned(),
                all => format!("{}, {}", count(errors, "error"), count(all - errors, "warning")),
            };
            ui.line([plain(format!("{what} checked: {verdict}"))])
        })?;
        if errors == 0 { Ok(()) } else { Err(Failure::exit(1)) }
    }
}
