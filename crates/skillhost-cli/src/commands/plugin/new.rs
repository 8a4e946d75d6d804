use std::path::{Path, PathBuf};

use serde_json::json;
use skillhost::PluginKind;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The crate's name, and its folder
    name: PathBuf,
    /// What it starts with: skill, tool, command, prompt, guard or hook (repeatable) [default: skill]
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<PluginKind>,
    /// Depend on the `skillhost-plugin` in this folder, not on the registry's
    #[arg(long, value_name = "DIR")]
    sdk_path: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let ui = &context.ui;
        let id = context.workspace()?.plugins().create_with(
            &self.name,
            self.sdk_path.as_deref(),
            &self.kinds,
        )?;
        let folder = Path::new(".").join(self.name.strip_prefix(".").unwrap_or(&self.name));
        let folder = folder.to_string_lossy();
        ui.result(&json!({ "id": id, "path": folder }), || {
            ui.status("Created", format!("plugin `{id}` in {folder}"));
            let has_code = self.kinds.iter().any(|&kind| kind != PluginKind::Skill);
            let (what, place, all) = if has_code { ("code", "src", " --all") } else { ("skill", "skills", "") };
            ui.hint(format!("write its {what} in {folder}/{place}, then run\nskillhost plugin install {folder}\nskillhost plugin enable {id}{all}"));
            Ok(())
        })
    }
}
