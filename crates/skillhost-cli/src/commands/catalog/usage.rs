use serde_json::json;
use skillhost::{Presence, SkillUsage};

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Table, Ui, bold, count, dim, plain};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only the skills that were never loaded
    #[arg(long)]
    unused: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, catalog) = (&context.ui, context.catalog()?);
        let usage = context.workspace()?.usage_log()?.snapshot()?;
        ui.diagnostics(usage.diagnostics());
        let mut skills = usage.report(&catalog)?;
        let is_counting = skills.iter().any(|skill| skill.loads > 0);
        if self.unused {
            skills.retain(SkillUsage::is_unused);
        }
        let rows = skills.iter().map(|skill| {
            json!({
                "name": skill.name,
                "loads": skill.loads,
                "last_used": last_used(skill).map(|time| time.to_string()),
                "tokens": skill.tokens,
            })
        });
        ui.result(&json!({ "skills": Vec::from_iter(rows) }), || {
            print(ui, &skills, if self.unused { "unused skill" } else { "skill" })?;
            if !is_counting {
                ui.hint("no load was counted here yet; `skillhost attach` and `skillhost serve` count them");
            }
            Ok(())
        })
    }
}

fn print(ui: &Ui, skills: &[SkillUsage], noun: &str) -> Result {
    let mut table = Table::new(["NAME", "LOADS", "LAST USED", "TOKENS", "NOTE"]);
    for skill in skills {
        let last_used = match last_used(skill) {
            Some(time) => plain(time.strftime("%Y-%m-%d")),
            None => dim("never"),
        };
        let note = match skill.presence {
            Presence::Always => "always on",
            Presence::Manual => "manual",
            Presence::OnDemand => "on demand",
            _ => "",
        };
        let (loads, tokens) = (format!("{:5}", skill.loads), format!("{:6}", skill.tokens));
        table.row([bold(&skill.name), plain(loads), last_used, plain(tokens), dim(note)]);
    }
    if !skills.is_empty() {
        ui.table(&table)?;
        ui.line([])?;
    }
    let tokens = count(skills.iter().map(|skill| skill.tokens).sum(), "token");
    ui.line([plain(format!("{}, about {tokens} in every request", count(skills.len(), noun)))])
}

fn last_used(skill: &SkillUsage) -> Option<jiff::Timestamp> {
    skill.last_used?.try_into().ok()
}
