use serde::Serialize;

use skillhost::format::normalize_name;
use skillhost::{Explanation, PluginPart, Skill};

use super::list::source;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Ui, bold, cyan, dim, plain, short_path, yellow};
use crate::spelling::explain_absence;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill, or a Rust plugin's tool, command, prompt, guard or hook
    name: String,
}

#[derive(Serialize)]
struct Verdicts<'a> {
    skills: Vec<Verdict<'a, Skill>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Verdict<'a, PluginPart>>,
}

#[derive(Serialize)]
struct Verdict<'a, T> {
    #[serde(flatten)]
    on: &'a T,
    #[serde(flatten)]
    explanation: Explanation,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, catalog) = (&context.ui, context.catalog()?);
        let name = normalize_name(&self.name);
        let parts = catalog.all_parts().iter().filter(|part| normalize_name(part.name()) == name);
        let parts: Vec<_> =
            parts.map(|on| Verdict { on, explanation: catalog.explain_part(on) }).collect();
        let namesakes = match catalog.named(catalog.name_for(&self.name)) {
            Err(_) if !parts.is_empty() => &[],
            named => named.inspect_err(|_| explain_absence(ui, &catalog, &self.name))?,
        };
        let skills = namesakes.iter().map(|on| Verdict { on, explanation: catalog.explain(on) });
        let verdicts = Verdicts { skills: skills.collect(), parts };
        ui.result(&verdicts, || {
            for Verdict { on: skill, explanation } in &verdicts.skills {
                let path = skill.path().map(|path| format!(", {}", short_path(path)));
                let place = format!(" ({}{})", source(skill), path.unwrap_or_default());
                ui.line([bold(skill.name()), dim(place)])?;
                print(ui, explanation)?;
            }
            for Verdict { on: part, explanation } in &verdicts.parts {
                ui.line([
                    bold(part.name()),
                    dim(format!(" ({} of plugin {})", part.kind(), part.plugin())),
                ])?;
                print(ui, explanation)?;
            }
            Ok(())
        })
    }
}

fn print(ui: &Ui, explanation: &Explanation) -> Result {
    ui.line([plain(format!("  {}", explanation.summary))])?;
    if let Some(remedy) = &explanation.remedy {
        ui.line([cyan("  to change that: "), plain(remedy)])?;
    }
    if let Some(caveat) = &explanation.caveat {
        ui.line([yellow("  but "), plain(caveat)])?;
    }
    Ok(())
}
