use serde_json::json;

use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, bold, dim, green, plain, red, yellow};

/// List the packs that have something newer
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, packs) = (&context.ui, context.project(self.scope.global)?.outdated()?);
        let (failed, known): (Vec<_>, Vec<_>) = packs.iter().partition(|pack| pack.error.is_some());
        ui.result(&json!({ "packs": packs }), || {
            if known.is_empty() {
                let all = if failed.is_empty() { "Every pack" } else { "Every other pack" };
                return ui.line([plain(format!("{all} is up to date"))]);
            }
            let mut table = Table::new(["PACK", "LOCKED", "IN RANGE", "LATEST"]);
            for pack in &known {
                let current = if pack.yanked { red(format!("{} (yanked)", pack.current)) } else { plain(&pack.current) };
                let compatible = pack.compatible.as_ref().map_or(dim("-"), green);
                table.row([bold(&pack.name), current, compatible, pack.latest.as_ref().map_or(dim("-"), yellow)]);
            }
            ui.table(&table)?;
            ui.hint("`skillhost update --dry-run` shows what is in range; `skillhost add PACK --version REQ` changes a range");
            for pack in &known {
                if let (name, Some(url)) = (&pack.name, &pack.upstream) {
                    ui.hint(format!("`{name}` has moved on since this skillhost was built; to follow it, run `skillhost remove {name}` and `skillhost add {url}`"));
                }
            }
            Ok(())
        })?;
        report::failures(failed.iter().filter_map(|pack| {
            Some(format!("`{}` was not checked: {}", pack.name, pack.error.as_ref()?))
        }))
    }
}
