use skillhost::format::Digest;
use skillhost::registry::Action;
use skillhost::{Outcome, Project, UpdateOptions, Workspace};

use super::attached::tell_agents;
use super::covering::{self, Covering};
use super::scope::Scope;
use super::{findings, report};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Ui, short_path};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The packs or pinned Rust plugins to update, or skills of the packs [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Show the changes for review, and make none
    #[arg(long, short = 'n')]
    pub(super) dry_run: bool,
    /// Update only if it is exactly the update that a dry run showed under this id
    #[arg(long, value_name = "ID", conflicts_with = "dry_run")]
    reviewed: Option<Digest>,
    /// Move local edits that cannot be merged to a backup
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub(super) scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        covering::run(&self, context, self.scope.global).map(drop)
    }
}

impl Covering for Args {
    type Found = Outcome;

    /// Names and ids belong to one lock, and no member decides for its root.
    fn covers(&self, here: &Workspace) -> Result<Vec<Workspace>> {
        let is_of_all = self.names.is_empty() && self.reviewed.is_none();
        let members = if is_of_all { here.members()? } else { Vec::new() };
        Ok([vec![here.clone()], members].concat())
    }

    fn find(&self, project: &Project) -> Result<Outcome> {
        let mut options = UpdateOptions::default();
        options.names.clone_from(&self.names);
        (options.dry_run, options.force, options.reviewed) =
            (self.dry_run, self.force, self.reviewed);
        Ok(project.update(&options)?)
    }

    fn show(&self, ui: &Ui, _: &Project, outcome: &Outcome) -> Result {
        findings::news(ui, outcome, self.dry_run)?;
        if self.dry_run {
            report::diffs(ui, &outcome.diffs)?;
        }
        report::changes(ui, outcome, self.dry_run)
    }

    fn finish(&self, ui: &Ui, other: &Workspace) {
        if !self.dry_run {
            tell_agents(ui, other, true);
        }
    }

    fn judge(&self, ui: &Ui, project: &Project, outcome: &Outcome) -> Result {
        let root = project.places().root();
        let is_here = self.scope.global || Workspace::find(".")?.root() == root;
        let skillhost =
            if is_here { "skillhost".into() } else { format!("skillhost -C {}", short_path(root)) };
        if report::is_idle(outcome) {
            ui.status("Unchanged", "nothing newer is in range; `skillhost outdated` looks beyond");
        } else if outcome.skills.iter().any(|skill| skill.action == Action::Blocked) {
            ui.hint("the update would fail: clear what blocks it, or move that to a backup with `--force`");
        } else if outcome.audit.as_ref().is_some_and(|audit| !audit.refusals.is_empty()) {
            ui.hint("the policy would refuse this update");
        } else if let Some(plan) = outcome.plan.filter(|_| self.dry_run) {
            let words = self
                .names
                .iter()
                .map(String::as_str)
                .chain(self.scope.global.then_some("--global"));
            let words: String = words.flat_map(|word| [" ", word]).collect();
            ui.hint(format!(
                "to make exactly these changes: {skillhost} update{words} --reviewed {}",
                plan.hex()
            ));
        }
        for plugin in outcome.plugins.iter().filter(|_| !self.dry_run) {
            let (id, global) = (&plugin.name, if self.scope.global { " --global" } else { "" });
            ui.hint(format!(
                "only the pin moved; get the code with `{skillhost} plugin install {id}{global}`"
            ));
        }
        // Each has been shown among the diagnostics.
        if outcome
            .diagnostics
            .iter()
            .any(|diagnostic| diagnostic.is_error() && diagnostic.code != "plugin-faulty")
        {
            return Err(Failure::exit(1));
        }
        Ok(())
    }
}
