use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::json;
use skillhost::{Conversation, ConversationOptions, Index, IndexFormat, Routing};

use super::find::query;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{Ui, count};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The form of the index: a list, or `<available_skills>`
    #[arg(long, value_enum, default_value_t = Format::Markdown, ignore_case = true)]
    format: Format,
    /// The most characters that the index may take
    #[arg(long, value_name = "CHARACTERS", default_value_t = ConversationOptions::DEFAULT_BUDGET)]
    budget: usize,
    /// When not every skill fits the budget, keep those that were loaded most
    #[arg(long, conflicts_with = "task")]
    rank_by_usage: bool,
    /// List only the skills that best fit this task; `-` reads it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// How many skills to take for the task [default: 5, or 3 with --preload]
    #[arg(long, value_name = "N", requires = "task")]
    limit: Option<NonZeroUsize>,
    /// Give the task's skills whole, in place of listing them
    #[arg(long, requires = "task")]
    preload: bool,
    /// Give this skill whole (repeatable)
    #[arg(long, value_name = "NAME")]
    always: Vec<String>,
    /// Give every skill whole
    #[arg(long, conflicts_with = "task")]
    all_always: bool,
    /// Word it for a model that has the skill tools, in place of a shell
    #[arg(long)]
    tools: bool,
    /// Leave out where skills lie on this machine
    #[arg(long)]
    no_paths: bool,
    /// Print this prompt of a Rust plugin instead
    #[arg(long, value_name = "NAME", conflicts_with_all = ["task", "always", "all_always", "tools", "rank_by_usage"])]
    template: Option<String>,
    /// The template's arguments
    #[arg(value_name = "KEY=VALUE", requires = "template", value_parser = argument)]
    arguments: Vec<(String, String)>,

    #[arg(from_global)]
    directory: Option<PathBuf>,
    #[arg(from_global)]
    profile: Option<String>,
    #[arg(from_global)]
    roots: Vec<PathBuf>,
    #[arg(from_global)]
    no_home: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Markdown,
    Xml,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (catalog, ui) = (context.catalog()?, &context.ui);
        if let Some(name) = &self.template {
            let prompt = catalog.render_prompt(name, &self.arguments.into_iter().collect())?;
            return ui.result(&json!({ "prompt": prompt }), || ui.text(&prompt));
        }
        let mut options = self.options();
        if self.rank_by_usage {
            options = options.rank_by_usage(&context.workspace()?.usage_log()?.snapshot()?);
        }
        let mut conversation = Conversation::new(&catalog, options)?;
        ui.diagnostics(catalog.diagnostics());
        match &self.task {
            Some(task) if conversation.route(&query(task)?, self.routing())?.is_empty() => {
                ui.warn("no skill fits the task");
            }
            Some(_) => {}
            None => warn_if_cut(ui, conversation.index()),
        }
        let prompt = conversation.system_prompt("");
        let result = json!({
            "prompt": prompt,
            "tools": conversation.tools(),
            "budget": self.budget,
            "left_out": conversation.index().left_out(),
            "skills": conversation.costs(),
        });
        ui.result(&result, || {
            if !prompt.is_empty() {
                return ui.text(&prompt);
            }
            ui.hint("no skill is visible to a model; `skillhost doctor` says why");
            Ok(())
        })
    }

    fn options(&self) -> ConversationOptions {
        let mut options = ConversationOptions::new()
            .preview()
            .always(&self.always)
            .budget(self.budget)
            .paths(!self.no_paths)
            .format(match self.format {
                Format::Markdown => IndexFormat::Markdown,
                Format::Xml => IndexFormat::Xml,
            });
        if self.all_always {
            options = options.all_always();
        }
        if self.tools { options } else { options.through_command(self.command()) }
    }

    /// What the model must type to see the catalog that this prompt describes.
    fn command(&self) -> Vec<String> {
        let mut words = vec!["skillhost".to_owned()];
        // The model's shell may be in another folder.
        let spell = |path: &Path| {
            let absolute = std::path::absolute(path).ok().filter(|_| !self.no_paths);
            absolute.as_deref().unwrap_or(path).display().to_string()
        };
        if self.directory.is_some() && !self.no_paths {
            words.extend(["-C".into(), spell(Path::new("."))]);
        }
        words.extend(self.profile.iter().flat_map(|name| ["--profile".into(), name.clone()]));
        for root in &self.roots {
            words.extend(["--root".into(), spell(root)]);
        }
        words.extend(self.no_home.then(|| "--no-home".into()));
        words
    }

    fn routing(&self) -> Routing {
        let limit = self.limit.map(NonZeroUsize::get);
        if self.preload {
            Routing::Preload(limit.unwrap_or(3))
        } else {
            Routing::Index(limit.unwrap_or(5))
        }
    }
}

fn argument(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("a template's argument is written KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

fn warn_if_cut(ui: &Ui, index: &Index) {
    let shortened = index.entries().iter().filter(|entry| entry.is_shortened).count();
    let cuts = [(shortened, "description", "shortened"), (index.left_out(), "skill", "left out")];
    let cuts = cuts.iter().filter(|(number, ..)| *number > 0);
    let cuts: Vec<_> =
        cuts.map(|(number, noun, cut)| format!("{} {cut}", count(*number, noun))).collect();
    if !cuts.is_empty() {
        ui.warn(format!("to fit {} characters: {}", index.budget(), cuts.join(", ")));
        ui.hint("raise `--budget`, or narrow the index with `--task` or `--profile`");
    }
}
