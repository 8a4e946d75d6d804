use skillhost::{State, Workspace};

use super::report;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{green, plain};
use crate::spelling::{explain_absence, skill_name};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill
    name: String,
    /// For you, in every workspace
    #[arg(long, short)]
    global: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context, enabled: bool) -> Result {
        let ui = &context.ui;
        let switch = if enabled { Workspace::enable } else { Workspace::disable };
        let before = context.catalog()?;
        let name = skill_name(&before, &self.name);
        let mut outcome = switch(&context.workspace()?, name, self.global)
            .inspect_err(|_| explain_absence(ui, &before, name))?;
        let catalog = context.catalog()?;
        let skills = catalog.named(name).unwrap_or_default();
        let still_hidden = skills
            .first()
            .filter(|_| enabled && skills.iter().all(|skill| skill.state() == State::Hidden));
        if ui.json {
            report::outcome(ui, &outcome)?;
        } else {
            let verb = if enabled { "Enabled" } else { "Disabled" };
            if !ui.quiet && still_hidden.is_none() {
                ui.line([
                    green(format!("{verb:>12} ")),
                    plain(skills.first().map_or(name, |skill| skill.name())),
                ])?;
            }
            outcome.skills.retain(|change| !skills.iter().any(|skill| skill.name() == change.name));
            report::changes(ui, &outcome, false)?;
        }
        if let Some(explanation) = still_hidden.map(|skill| catalog.explain(skill)) {
            ui.warn(format!("`{name}` is still {}", explanation.summary));
            explanation.remedy.into_iter().for_each(|remedy| ui.hint(remedy));
        } else if !enabled {
            skills
                .iter()
                .filter_map(|skill| catalog.explain(skill).caveat)
                .for_each(|caveat| ui.warn(caveat));
        }
        Ok(())
    }
}
