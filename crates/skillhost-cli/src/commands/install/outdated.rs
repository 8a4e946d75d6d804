use serde_json::json;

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
        ui.result(&json!({ "packs": packs }), || {
            if packs.is_empty() {
                return ui.line([plain("Every pack is up to date")]);
            }
            let mut table = Table::new(["PACK", "LOCKED", "IN RANGE", "LATEST"]);
            for pack in &packs {
                let current = if pack.yanked { red(format!("{} (yanked)", pack.current)) } else { plain(&pack.current) };
                let compatible = pack.compatible.as_ref().map_or(dim("-"), green);
                table.row([bold(&pack.name), current, compatible, pack.latest.as_ref().map_or(dim("-"), yellow)]);
            }
            ui.table(&table)?;
            ui.hint("`skillhost update --dry-run` shows what is in range; `skillhost add PACK --version REQ` changes a range");
            Ok(())
        })
    }
}
