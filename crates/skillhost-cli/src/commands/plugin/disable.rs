use serde_json::json;

use super::named::Named;
use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin
    id: String,
    #[command(flatten)]
    named: Named,
    /// Disable it for every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, workspace, id) = (&context.ui, context.workspace()?, &self.id);
        let plugins = workspace.plugins().global(self.global);
        let (mut hidden, mut names) = (None, Vec::new());
        for (kind, named) in self.named.by_kind() {
            hidden = Some(plugins.set_parts_exposed(id, kind, named, false)?);
            names.extend_from_slice(named);
        }
        let (outcome, what) = match hidden {
            Some(outcome) => (outcome, format!("{} of {id}", names.join(", "))),
            None => match plugins.disable(id) {
                Ok(outcome) => (outcome, id.clone()),
                Err(error) if plugins.withdraw(id).unwrap_or(false) => {
                    return ui.result(&json!({ "id": id, "withdrawn": true }), || {
                        ui.status("Withdrew", format!("your approval of {id}"));
                        ui.warn(error);
                        Ok(())
                    });
                }
                Err(error) => return Err(error.into()),
            },
        };
        ui.result(&outcome, || {
            ui.status("Disabled", what);
            ui.diagnostics(&outcome.diagnostics);
            Ok(())
        })
    }
}
