use std::time::Duration;

use indicatif::HumanBytes;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, dim, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the cache's folder
    Dir,
    /// Empty the cache; installed skills stay
    Clean,
    /// Remove what has long been unused
    Prune {
        /// Keep what was used within this many days
        #[arg(long, default_value_t = 30, value_name = "N")]
        days: u16,
    },
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let removal = match self.action {
            Some(Action::Clean) => Some(workspace.clean_cache()?),
            Some(Action::Prune { days }) => {
                let unused_for = Duration::from_hours(24 * u64::from(days));
                Some((workspace.fetcher()?.prune_cache(unused_for)?, Vec::new()))
            }
            Some(Action::Dir) | None => None,
        };
        if let Some((removed, warnings)) = removal {
            ui.diagnostics(&warnings);
            ui.status(
                "Removed",
                format!("{} from {}", HumanBytes(removed.bytes), removed.folder.display()),
            );
            return ui.result(&removed, || Ok(()));
        }
        let usage = workspace.fetcher()?.cache_usage();
        let folder = plain(usage.folder.display());
        ui.result(&usage, || {
            if let Some(Action::Dir) = self.action {
                return ui.line([folder]);
            }
            let mut table = Table::default();
            table.row([dim("Folder"), folder]);
            table.row([dim("Size"), plain(HumanBytes(usage.bytes))]);
            table.row([dim("Skills"), plain(usage.skills)]);
            table.row([dim("Repositories"), plain(usage.repositories)]);
            ui.table(&table)
        })
    }
}
