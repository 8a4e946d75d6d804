use serde_json::json;
use skillhost::format::Version;
use skillhost::registry::{Publisher, YankOptions};

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The pack and its exact version
    #[arg(value_name = "NAME@VERSION", value_parser = release)]
    release: (String, Version),
    /// The registry: a name or a git URL [default: the one of yours that lists the pack]
    #[arg(long, value_name = "NAME_OR_URL")]
    registry: Option<String>,
    /// Bring a yanked version back
    #[arg(long)]
    undo: bool,
    /// Push to this branch of the registry, for a pull request
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project, (name, version)) = (&context.ui, context.project(false)?, &self.release);
        let registry = match &self.registry {
            Some(typed) => project.locate_registry(typed)?,
            None => project.registry_of(name)?,
        };
        let (yanked, branch) = (!self.undo, self.branch.as_deref());
        let mut options = YankOptions::default();
        (options.undo, options.branch) = (self.undo, self.branch.clone());
        let changed =
            Publisher::new(project.fetcher().clone()).yank(&registry, name, version, &options)?;
        let result =
            json!({"name": name, "version": version, "yanked": yanked, "changed": changed});
        ui.result(&result, || {
            let place =
                branch.map(|branch| format!(" on the branch `{branch}`")).unwrap_or_default();
            let (verb, remark) = match (changed, yanked) {
                (true, true) => ("Yanked", ""),
                (true, false) => ("Restored", ""),
                (false, true) => ("Unchanged", " is yanked already"),
                (false, false) => ("Unchanged", " is not yanked"),
            };
            ui.status(verb, format!("{name} {version}{remark}{place}"));
            Ok(())
        })
    }
}

fn release(text: &str) -> std::result::Result<(String, Version), String> {
    let (name, version) =
        text.split_once('@').ok_or("give the version too, as in `tools@1.2.3`")?;
    let version = version.trim_start_matches('v').parse().map_err(|error| format!("{error}"))?;
    Ok((name.to_owned(), version))
}
