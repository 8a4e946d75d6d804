use serde_json::json;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{count, green, plain, short_path};

#[derive(clap::Args)]
#[command(after_help = "\
The hooks and the ignore blocks are taken out. skillhost.toml, skillhost.lock, the patches and
.skillhost move to a backup outside the workspace. At a monorepo's root, it covers every member.")]
pub(crate) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, all) = (&context.ui, skillhost_agents::eject(&context.workspace()?)?);
        let say = |verb: &str, what: String| ui.line([green(format!("{verb:>12} ")), plain(what)]);
        ui.result(&json!({ "ejected": all }), || {
            for ejected in &all {
                let (skills, folder) = (
                    count(ejected.skills.len(), "skill"),
                    ejected.workspace.join(".agents/skills"),
                );
                say("Ejected", format!("{skills}, as plain files in {}", short_path(&folder)))?;
                if let Some(backup) = &ejected.backup {
                    say("Moved", format!("skillhost's own files to {}", short_path(backup)))?;
                }
                ejected.diagnostics.iter().for_each(|diagnostic| ui.diagnostic(diagnostic));
            }
            if all.is_empty() {
                return say("Detached", "the hooks, which were all that skillhost had here".into());
            }
            if all.iter().flat_map(|it| &it.diagnostics).all(|it| it.code != "ignored-by-git") {
                ui.hint("`git add --all` now takes in the skills, and agents' links or copies unless you ignore those");
            }
            Ok(())
        })
    }
}
