use std::path::{Path, PathBuf};

use serde_json::json;

use crate::context::Context;
use crate::failure::Result;

/// Start a plugin: a crate with one skill, a test and a README
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The crate's name, and its folder
    name: PathBuf,
    /// Depend on the `skillhost-plugin` in this folder, not on the registry's
    #[arg(long, value_name = "DIR")]
    sdk_path: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let ui = &context.ui;
        let id = context.workspace()?.plugins().create(&self.name, self.sdk_path.as_deref())?;
        let folder = Path::new(".").join(self.name.strip_prefix(".").unwrap_or(&self.name));
        let folder = folder.to_string_lossy();
        ui.result(&json!({ "id": id, "path": folder }), || {
            ui.status("Created", format!("plugin `{id}` in {folder}"));
            ui.hint(format!("write its skill in {folder}/skills, then run\nskillhost plugin install {folder}\nskillhost plugin enable {id}"));
            Ok(())
        })
    }
}
