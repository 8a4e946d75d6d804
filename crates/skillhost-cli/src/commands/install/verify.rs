use skillhost::Project;
use skillhost::registry::{DriftKind, Verification};

use super::covering::{self, Covering};
use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Ui, bold, count, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        covering::run(&self, context, self.scope.global).map(drop)
    }
}

impl Covering for Args {
    type Found = Verification;

    fn find(&self, project: &Project) -> Result<Verification> {
        Ok(project.verify()?)
    }

    fn show(&self, ui: &Ui, _: &Project, found: &Verification) -> Result {
        report::backups(ui, &found.backups)?;
        found.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
        match found.drift.as_slice() {
            [] => {
                let plugins = match found.plugins.len() {
                    0 => String::new(),
                    some => format!(" and {}", count(some, "plugin")),
                };
                ui.line([plain(format!("{}{plugins} verified", count(found.checked, "skill")))])
            }
            all => all.iter().try_for_each(|drift| {
                ui.line([bold(&drift.name), plain(" "), plain(&drift.message)])
            }),
        }
    }

    fn judge(&self, _: &Ui, _: &Project, found: &Verification) -> Result {
        if found.drift.is_empty() {
            return Ok(());
        }
        let hint = if found.drift.iter().all(|drift| drift.kind == DriftKind::Edited) {
            "`skillhost diff` shows the edits; `skillhost patch SKILL` shares them, and `skillhost sync --force` moves them to a backup"
        } else if found.drift.iter().all(|drift| drift.kind == DriftKind::Plugin) {
            "`skillhost sync` installs no plugin, since that may run its code"
        } else {
            "`skillhost sync` repairs all but local edits"
        };
        Err(Failure::new("drift", format!("found {}", count(found.drift.len(), "difference")))
            .hint(hint))
    }
}
