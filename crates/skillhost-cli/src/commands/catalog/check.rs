use std::path::PathBuf;

use skillhost::format::Strictness;

use super::source::{is_remote_source, look_at};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Ui, count, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A skill's file or folder, a folder with skills beneath it, or a source that `add` takes [default: the workspace's skills]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Hold each skill to the Agent Skills specification
    #[arg(long)]
    strict: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,

    #[arg(from_global)]
    roots: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let strictness = if self.strict { Strictness::Strict } else { Strictness::Lenient };
        let paths = [self.paths, self.roots].concat();
        let source = match &paths[..] {
            [path] => path.to_str().filter(|typed| is_remote_source(typed)),
            _ => None,
        };
        let checked = if paths.is_empty() {
            workspace.check(strictness)?
        } else if let Some(source) = source {
            let skills = look_at(context, source, None)?.skills;
            skillhost::check_files(&skills, strictness, &workspace.user_config()?.limits)
        } else {
            skillhost::check(&paths, strictness, &workspace.user_config()?.limits)?
        };
        let errors = checked.diagnostics.iter().filter(|found| found.is_error()).count();
        ui.result(&checked, || {
            // A source's files are not on this disk, so their lines cannot be quoted.
            let show = if source.is_some() { Ui::diagnostic } else { Ui::finding };
            checked.diagnostics.iter().for_each(|diagnostic| show(ui, diagnostic));
            ui.line([plain(format!(
                "{} checked: {}, {}",
                count(checked.skills, "skill"),
                count(errors, "error"),
                count(checked.diagnostics.len() - errors, "warning"),
            ))])
        })?;
        let denied = if self.deny_warnings { checked.diagnostics.len() } else { errors };
        if denied == 0 { Ok(()) } else { Err(Failure::exit(1)) }
    }
}
