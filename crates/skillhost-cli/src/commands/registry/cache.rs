use indicatif::HumanBytes;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, dim, plain};

/// Show or empty the cache of fetched skills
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
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        if let Some(Action::Clean) = self.action {
            let (removed, warnings) = workspace.clean_cache()?;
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
