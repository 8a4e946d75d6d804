use serde::Serialize;
use skillhost::Project;
use skillhost::registry::Outdated;

use super::covering::{self, Covering};
use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Table, Ui, bold, dim, green, plain, red, yellow};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Exit with 1 if anything is listed
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
pub(super) struct Newer {
    packs: Vec<Outdated>,
    plugins: Vec<Outdated>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        covering::run(&self, context, self.scope.global).map(drop)
    }
}

impl Covering for Args {
    type Found = Newer;

    fn find(&self, project: &Project) -> Result<Newer> {
        Ok(Newer { packs: project.outdated()?, plugins: project.outdated_plugins()? })
    }

    fn show(&self, ui: &Ui, project: &Project, Newer { packs, plugins }: &Newer) -> Result {
        let all = || packs.iter().chain(plugins);
        if all().all(|it| it.error.is_some()) {
            let every = if all().next().is_none() { "Every" } else { "Every other" };
            let kinds =
                if project.lock()?.plugins.is_empty() { "pack" } else { "pack and pinned plugin" };
            return ui.line([plain(format!("{every} {kinds} is up to date"))]);
        }
        if print_table(ui, "PACK", packs)? {
            ui.hint("`skillhost update --dry-run` shows what is in range; `skillhost add PACK --version REQ` changes a range");
        }
        for pack in packs {
            if let (name, Some(url)) = (&pack.name, &pack.upstream) {
                ui.hint(format!("`{name}` has moved on since this skillhost was built; to follow it, run `skillhost remove {name}` and `skillhost add {url}`"));
            }
        }
        if print_table(ui, "PLUGIN", plugins)? {
            ui.hint("`skillhost update` moves a pin within its range; `skillhost plugin install ID --version REQ --pin` changes the range");
        }
        Ok(())
    }

    fn judge(&self, _: &Ui, _: &Project, Newer { packs, plugins }: &Newer) -> Result {
        report::failures(packs.iter().chain(plugins).filter_map(|it| {
            Some(format!("`{}` was not checked: {}", it.name, it.error.as_ref()?))
        }))?;
        let is_any = !packs.is_empty() || !plugins.is_empty();
        if self.exit_code && is_any { Err(Failure::exit(1)) } else { Ok(()) }
    }
}

/// Shows those whose source answered. False if there are none.
fn print_table(ui: &Ui, heading: &'static str, outdated: &[Outdated]) -> Result<bool> {
    let known: Vec<_> = outdated.iter().filter(|it| it.error.is_none()).collect();
    if known.is_empty() {
        return Ok(false);
    }
    let mut table = Table::new([heading, "LOCKED", "IN RANGE", "LATEST"]);
    for it in known {
        let current =
            if it.yanked { red(format!("{} (yanked)", it.current)) } else { plain(&it.current) };
        let compatible = it.compatible.as_ref().map_or(dim("-"), green);
        table.row([
            bold(&it.name),
            current,
            compatible,
            it.latest.as_ref().map_or(dim("-"), yellow),
        ]);
    }
    ui.table(&table).map(|()| true)
}
