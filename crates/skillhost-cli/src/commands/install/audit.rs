use std::path::Path;

use skillhost::format::FindingSeverity;
use skillhost::registry::Audit;
use skillhost::{Project, ProjectError};

use super::findings;
use super::scope::Scope;
use super::selection::Selection;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Ui, count, short_path};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skillhost audit                      every skill of this workspace
  skillhost audit acme/tools           a source, before you add it
  skillhost audit --deny danger        fail in CI on a danger that nobody has accepted
  skillhost audit deploy --accept      record that you have read this skill's findings")]
pub(crate) struct Args {
    /// A skill or a pack that is here, a folder, or anything that `add` takes [default: the workspace]
    #[arg(value_name = "SOURCE")]
    source: Option<String>,
    #[command(flatten)]
    selection: Selection,
    /// Exit with 1 if a finding of this severity or above is not accepted: note, warning or danger
    #[arg(long, value_name = "SEVERITY")]
    deny: Option<FindingSeverity>,
    /// Record the findings under [policy.accepted]
    #[arg(long, requires = "source", conflicts_with = "deny")]
    accept: bool,
    /// Print SARIF 2.1
    #[arg(long)]
    sarif: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result {
        let (ui, project) = (&context.ui, context.project(self.scope.global)?);
        let mut audit = self.audit(context, &project)?;
        let accepted = if self.accept { project.accept(&audit.findings)? } else { Vec::new() };
        if !accepted.is_empty() {
            // Another policy may still refuse them.
            audit = self.audit(context, &context.project(self.scope.global)?)?;
        }
        if self.sarif {
            Ui::new(true, ui.quiet).result(&audit.to_sarif(), || Ok(()))?;
        } else {
            let least = if self.accept { FindingSeverity::Warning } else { FindingSeverity::Note };
            ui.result(&audit, || findings::all(ui, &audit, least))?;
        }
        if self.accept {
            let manifest = short_path(&project.places().manifest());
            match accepted.len() {
                0 => ui.status("Unchanged", "there is nothing new to accept"),
                new => ui.status("Accepted", format!("{} in {manifest}", count(new, "finding"))),
            }
            if audit.refusals.iter().any(|refusal| refusal.code == "denied-finding") {
                ui.warn(format!(
                    "it is still refused by another policy, for which {manifest} cannot accept anything"
                ));
            }
        }
        self.deny.map_or(Ok(()), |least| deny(&audit, least))
    }

    fn audit(&self, context: &Context, project: &Project) -> Result<Audit> {
        let Some(typed) = &self.source else {
            let all: [&str; 0] = [];
            return Ok(if self.scope.global {
                project.audit(&all)?
            } else {
                context.workspace()?.audit()?
            });
        };
        // With `--accept`, `--global` says where to record them. What is accepted may still be the
        // workspace's, with its registries and patches.
        let of_workspace = self.accept.then(|| context.project(false)).transpose()?;
        let is_name = !typed.contains(['/', '\\', ':', '@']) && !typed.starts_with('.');
        if is_name && self.selection.is_empty() {
            for project in [project].into_iter().chain(&of_workspace) {
                match project.audit(&[typed]) {
                    Err(ProjectError::Unknown { .. }) => {}
                    audit => return Ok(audit?),
                }
            }
        }
        let request = self.selection.request(&as_source(typed));
        Ok(of_workspace.as_ref().unwrap_or(project).audit_source(&request)?)
    }
}

/// `add` reads `skills/pdf` as a repository. Here, a folder that is there is what the user means.
fn as_source(typed: &str) -> String {
    let path = Path::new(typed);
    let is_skill = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
    let folder = path.parent().filter(|_| is_skill && path.is_file()).unwrap_or(path);
    let from_here = Path::new(".").join(folder);
    if from_here.is_dir() && !typed.is_empty() {
        from_here.display().to_string()
    } else {
        typed.into()
    }
}

fn deny(audit: &Audit, least: FindingSeverity) -> Result {
    let open = audit.open_findings(least).count();
    if open > 0 {
        let message = format!("{} of severity `{least}` or above", count(open, "finding"));
        Err(Failure::new("denied-finding", message).hint(
            "once you have read a skill's findings, `skillhost audit SKILL --accept` accepts them",
        ))
    } else if let Some(unread) = audit.unread.iter().find(|unread| unread.is_error()) {
        Err(Failure::new("partly-failed", format!("not every skill could be read: {unread}")))
    } else {
        Ok(())
    }
}
