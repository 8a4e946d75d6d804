use std::path::PathBuf;

use skillhost::registry::PublishOptions;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// One dylib for each platform, all of one version
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The registry: a name from [registries], or a git URL
    #[arg(long, value_name = "NAME_OR_URL")]
    registry: String,
    /// The web folder that holds the files under these names [default: keep them in the registry]
    #[arg(long, value_name = "URL")]
    source_url: Option<String>,
    /// Make every check, but push nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Push to this branch of the registry, for a pull request
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, mut options) = (&context.ui, PublishOptions::default());
        (options.dry_run, options.branch) = (self.dry_run, self.branch);
        options.source_url = self.source_url;
        let release =
            context.workspace()?.plugins().publish(&self.files, &self.registry, &options)?;
        ui.result(&release, || {
            let (name, platforms) = (&release.name, release.platforms().join(", "));
            let what = format!("{name} {} for {platforms}", release.version);
            match &options.branch {
                _ if options.dry_run => ui.status("Checked", format!("{what}; nothing was pushed")),
                Some(branch) => ui.status("Pushed", format!("{what}, to the branch `{branch}`")),
                None => ui.status("Published", what),
            }
            Ok(())
        })
    }
}
