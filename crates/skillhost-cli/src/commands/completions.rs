use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub(super) fn run(self, context: &Context, mut cli: clap::Command) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "skillhost", &mut script);
        context.ui.verbatim(&script)
    }
}
