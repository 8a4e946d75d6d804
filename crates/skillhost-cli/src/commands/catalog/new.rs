use serde_json::json;
use skillhost::NewSkill;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{green, plain, short_path};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its name
    name: String,
    /// What it does, and when a model should use it
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let mut skill = NewSkill::new(self.name);
        if let Some(description) = self.description {
            skill = skill.description(description);
        }
        let path = context.workspace()?.create_skill(&skill)?;
        context.ui.result(&json!({ "path": path.to_string_lossy() }), || {
            context.ui.line([green("Created "), plain(short_path(&path))])?;
            context.ui.hint("write its instructions, then run `skillhost check`");
            Ok(())
        })
    }
}
