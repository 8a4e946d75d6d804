use std::path::Path;

use serde::Serialize;
use serde_json::json;
use skillhost::format::decode;
use skillhost::{Hint, Skill};
use skillhost_system::Canonical;

use super::list::{source, state};
use super::source::{look_at, skills_of, source_in};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Table, Ui, bold, count, dim, plain, short_path};
use crate::spelling::explain_absence;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A skill that is here, or one of a source: owner/repo@SKILL, NAME@latest, a URL, ./folder
    name: String,
    /// A path inside the skill
    file: Option<String>,
    /// Which skill of the source to show
    #[arg(long, short, value_name = "NAME", conflicts_with = "for_model")]
    skill: Option<String>,
    /// Answer as to a model, for which manual and hidden skills do not exist
    #[arg(long)]
    for_model: bool,
}

#[derive(Serialize)]
struct Shown<'a, Frontmatter> {
    #[serde(flatten)]
    skill: &'a Skill,
    body: &'a str,
    frontmatter: &'a Frontmatter,
    allowed_tools: &'a [String],
    files: &'a [String],
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let catalog = context.catalog()?;
        let name = catalog.name_for(&self.name);
        let is_its_path =
            catalog.named(name).is_ok_and(|skills| skills.iter().any(|it| is_at(it, &self.name)));
        // An installed copy may be edited or behind, so it does not stand in for its source.
        let is_here = self.for_model || is_its_path || catalog.named(&self.name).is_ok();
        let elsewhere = match &self.skill {
            Some(skill) => Some((self.name.as_str(), Some(skill.as_str()))),
            None => source_in(&self.name).filter(|_| !is_here),
        };
        if let Some((source, skill)) = elsewhere {
            let skills = skills_of(look_at(context, source, skill)?)?;
            return match &skills[..] {
                [skill] => self.show(&context.ui, &skill.for_review()?),
                skills => self.offer(&context.ui, skills),
            };
        }
        let skill = if self.for_model {
            // The error's hint would point the model to `list --all`, so it is dropped.
            catalog
                .get_visible(&self.name)
                .map_err(|error| Failure::new(error.code(), error.to_string()))?
        } else {
            catalog.get(name).inspect_err(|_| explain_absence(&context.ui, &catalog, &self.name))?
        };
        if let Some(path) = skill.path().filter(|_| self.name.contains(['/', '@']) && !is_its_path)
        {
            context.ui.status("Showing", format!("the copy that is here, {}", short_path(path)));
        }
        self.show(&context.ui, skill)
    }

    fn show(&self, ui: &Ui, skill: &Skill) -> Result {
        match &self.file {
            Some(path) => show_file(ui, skill, path),
            None => show_skill(ui, skill),
        }
    }

    /// Lists the skills of a source that has several.
    fn offer(&self, ui: &Ui, skills: &[Skill]) -> Result {
        let hint = format!("`skillhost show {} --skill NAME` shows one", self.name);
        if self.file.is_some() {
            let message = format!("{} has {}", self.name, count(skills.len(), "skill"));
            return Err(Failure::new("ambiguous-name", message).hint(hint));
        }
        ui.result(&json!({ "skills": skills }), || {
            let mut table = Table::new(["NAME", "DESCRIPTION"]);
            skills.iter().for_each(|it| table.row([bold(it.name()), plain(it.description())]));
            ui.table(&table).map(|()| ui.hint(hint))
        })
    }
}

/// Whether `typed` leads to the skill's file or to the folder that it is in.
fn is_at(skill: &Skill, typed: &str) -> bool {
    let Ok(typed) = Path::new(typed).canonical() else { return false };
    let mut places = skill.path().into_iter().flat_map(|file| file.ancestors().take(2));
    places.any(|place| place.canonical().is_ok_and(|place| place == typed))
}

fn show_skill(ui: &Ui, skill: &Skill) -> Result {
    let (document, files) = (skill.document()?, skill.files()?);
    let (body, allowed_tools) = (&document.body, &document.allowed_tools);
    let shown =
        Shown { skill, body, frontmatter: &document.frontmatter, allowed_tools, files: &files };
    ui.result(&shown, || {
        ui.line([bold(&skill.header().display_name)])?;
        ui.line([plain(skill.description())])?;
        ui.line([])?;
        let mut facts = Table::default();
        facts.row([dim("name"), plain(skill.name())]);
        facts.row([dim("state"), state(skill)]);
        facts.row([dim("from"), plain(source(skill))]);
        if let Some(path) = skill.path() {
            facts.row([dim("path"), plain(short_path(path))]);
        }
        if !allowed_tools.is_empty() {
            facts.row([dim("allowed-tools"), plain(allowed_tools.join(", "))]);
        }
        for (index, file) in files.iter().enumerate() {
            facts.row([dim(if index == 0 { "files" } else { "" }), plain(file)]);
        }
        ui.table(&facts)?;
        ui.line([])?;
        ui.text(body.trim_start_matches('\n'))
    })
}

fn show_file(ui: &Ui, skill: &Skill, path: &str) -> Result {
    let bytes = skill.read_file(path)?;
    if !ui.json {
        return ui.verbatim(&bytes);
    }
    let text = decode(&bytes).map_err(|_| {
        Failure::new("not-text", format!("`{path}` is not text, so JSON cannot hold it"))
            .hint("leave out `--json`, and redirect the output to a file")
    })?;
    ui.result(&json!({ "name": skill.name(), "file": path, "text": text }), || Ok(()))
}
