use std::path::PathBuf;

use skillhost::format::Strictness;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{count, plain};

/// Lint skills
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A skill's file or folder, or a folder with skills beneath it [default: the workspace's skills]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Hold each skill to the Agent Skills specification
    #[arg(long)]
    strict: bool,

    #[arg(from_global)]
    roots: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let strictness = if self.strict { Strictness::Strict } else { Strictness::Lenient };
        let paths = [self.paths, self.roots].concat();
        let checked = if paths.is_empty() {
            workspace.check(strictness)?
        } else {
            skillhost::check(&paths, strictness, &workspace.user_config()?.limits)?
        };
        let errors = checked.diagnostics.iter().filter(|found| found.is_error()).count();
        ui.result(&checked, || {
            checked.diagnostics.iter().for_each(|diagnostic| ui.finding(diagnostic));
            ui.line([plain(format!(
                "{} checked: {}, {}",
                count(checked.skills, "skill"),
                count(errors, "error"),
                count(checked.diagnostics.len() - errors, "warning"),
            ))])
        })?;
        if errors == 0 { Ok(()) } else { Err(Failure::exit(1)) }
    }
}
