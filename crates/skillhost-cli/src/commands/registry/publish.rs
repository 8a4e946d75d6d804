use skillhost::registry::{PublishOptions, Publisher};

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Ui, count};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The registry: a name from [registries], or a git URL
    #[arg(long, value_name = "NAME_OR_URL")]
    registry: String,
    /// Make every check and print the line, but push nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Push to this branch of the registry, for a pull request
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Keep the pack's files in the registry itself
    #[arg(long)]
    embed: bool,
    /// The URL that others fetch the pack from [default: this checkout's remote]
    #[arg(long, value_name = "URL", conflicts_with = "embed")]
    source_url: Option<String>,
    /// Publish even if what the pack requires is not there yet
    #[arg(long)]
    allow_unmet: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(false)?);
        let mut options = PublishOptions::default();
        (options.dry_run, options.embed) = (self.dry_run, self.embed);
        (options.branch, options.source_url) = (self.branch, self.source_url);
        options.allow_unmet = self.allow_unmet;

        let registry = project.locate_registry(&self.registry)?;
        let published = Publisher::new(project.fetcher().clone()).publish(
            project.places().base(),
            &registry,
            &options,
        )?;
        let release = &published.release;
        let what = format!(
            "{} {} ({})",
            release.name,
            release.version,
            count(release.skills.len(), "skill")
        );
        ui.result(&published, || {
            published.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
            if options.dry_run {
                ui.status("Checked", format!("{what}; nothing was pushed"));
                return Ui { json: true, ..*ui }.result(release, || Ok(()));
            }
            match &options.branch {
                None => ui.status("Published", format!("{what} to {}", published.registry)),
                Some(branch) => {
                    ui.status("Pushed", format!("{what} to `{branch}` of {}", published.registry));
                    ui.hint("it is published once that branch is merged");
                }
            }
            Ok(())
        })
    }
}
