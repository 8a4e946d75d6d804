use skillhost::format::VersionRange;
use skillhost::{PluginInstallOptions, PluginState};

use super::building;
use super::report::{global_flag, hint_at_unexposed, print_changes, title};
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A registry's NAME[@REGISTRY], a dylib's path or URL, a crate's folder, a git URL[#REF], CRATE@VERSION, or an id in the manifest
    source: String,
    /// The versions to accept; it also chooses among a repository's tags
    #[arg(long, value_name = "REQ")]
    version: Option<VersionRange>,
    /// The SHA-256 that the dylib must have. A URL needs it
    #[arg(long, value_name = "HEX")]
    sha256: Option<String>,
    /// The package to build, where the source holds several plugins
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// Approve it too, as its author does after each change. Only for a path
    #[arg(long)]
    dev: bool,
    /// Name the source and version in the manifest, for teammates
    #[arg(long)]
    save: bool,
    /// Save it, and record its commit, checksum or SHA-256 in the lock, in place of any earlier pin
    #[arg(long)]
    pin: bool,
    /// Install it for every workspace
    #[arg(long, short)]
    global: bool,
    /// Build without asking, though that runs the crate's code
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace) = (&context.ui, context.workspace()?);
        let plugins = workspace.plugins().global(self.global);
        let source =
            plugins.source(&self.source, ".", self.version.as_ref(), self.sha256.as_deref())?;
        if source.runs_code() && !self.yes {
            building::ask(format!(
                "building `{source}` runs its code, and its dependencies', with your rights"
            ))?;
        }
        let choice = PluginInstallOptions::default().dev(self.dev).save(self.save).pin(self.pin);
        let choice = self.package.into_iter().fold(choice, PluginInstallOptions::package);
        let outcome = plugins.install(&source, &choice, &mut |line| building::relay(ui, line))?;

        ui.result(&outcome, || {
            let plugin = &outcome.plugin;
            let replaced = outcome.replaced.as_ref().filter(|old| **old != plugin.version);
            let replaced = replaced.map(|old| format!(", in place of {old}")).unwrap_or_default();
            ui.status("Installed", format!("{}{replaced}", title(plugin)));
            if self.pin {
                ui.status("Pinned", "in skillhost.lock; commit it with the manifest");
            }
            print_changes(ui, outcome.changes.as_ref())?;
            ui.diagnostics(&outcome.diagnostics);
            let (id, global) = (&plugin.id, global_flag(self.global));
            if plugin.state != PluginState::Enabled {
                let again = if plugin.state == PluginState::Changed { " again" } else { "" };
                ui.hint(format!("it is hidden until you approve it{again}: `skillhost plugin enable {id}{global}`"));
                return Ok(());
            }
            ui.status("Enabled", id);
            hint_at_unexposed(ui, plugin, self.global);
            Ok(())
        })
    }
}
