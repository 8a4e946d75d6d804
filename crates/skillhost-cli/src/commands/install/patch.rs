use serde_json::json;
use skillhost::Project;

use super::report;
use super::scope::Scope;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, Ui, bold, count, cyan, plain, red};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill; with none, the patches are listed
    #[arg(value_name = "SKILL")]
    pub(super) name: Option<String>,
    /// Drop the skill's patch, and move its file to a backup
    #[arg(long, requires = "name")]
    remove: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(self.scope.global)?);
        let Some(name) = &self.name else { return list(ui, &project) };
        let outcome =
            if self.remove { project.remove_patch(name)? } else { project.patch(name)? };
        report::outcome(ui, &outcome)?;
        if !outcome.lock_changed && !outcome.manifest_changed {
            ui.status("Unchanged", "the patch has all your edits already");
        }
        let lock = project.lock()?;
        for diff in &outcome.diffs {
            let mut skills = lock.skills().filter(|(_, skill)| skill.name == diff.name);
            let Some(patch) = skills.find_map(|(_, skill)| skill.patch.as_ref()) else { continue };
            // Each is named, since a stray file of secrets would be in the patch too.
            diff.files.iter().for_each(|file| ui.status("Saved", &file.path));
            if !self.scope.global {
                ui.hint(format!("commit {} with skillhost.toml and skillhost.lock", patch.file));
            }
        }
        Ok(())
    }
}

fn list(ui: &Ui, project: &Project) -> Result {
    let patches = project.patches()?;
    ui.result(&json!({ "patches": patches }), || {
        if patches.is_empty() {
            ui.hint("edit an installed skill, and save the edits with `skillhost patch SKILL`");
            return ui.line([plain("No skill is patched")]);
        }
        let mut table = Table::new(["SKILL", "PACK", "PATCH", "CHANGES"]);
        for patch in &patches {
            let diff = &patch.diff;
            let changes = diff.error.as_ref().map_or(plain(count(diff.files.len(), "file")), red);
            table.row([bold(&diff.name), cyan(&diff.pack), plain(&patch.file), changes]);
        }
        ui.table(&table)
    })
}
