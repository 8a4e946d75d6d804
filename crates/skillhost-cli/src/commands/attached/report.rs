//! What each agent will and will not see, in words.

use std::collections::BTreeMap;
use std::fmt::Display;

use skillhost_agents::{AgentDiagnosis, Diagnosis, Obstacle};

use crate::failure::Result;
use crate::output::{Ui, bold, count, dim, green, plain, short_path, yellow};

/// More would bury the cause. `--json` has them all.
const MOST_NAMES: usize = 30;
const MOST_ERRORS: usize = 5;

/// Warns of the skills that an attached agent sees although the gate hides them.
pub(super) fn leaks(ui: &Ui, diagnosis: &Diagnosis) {
    for agent in diagnosis.agents.iter().filter(|agent| agent.attached) {
        for (cause, skills) in by_cause(agent.still_visible.iter().map(|it| (it.cause, &it.skill)))
        {
            ui.warn(format!("{} still sees {}: {cause}", agent.agent.name(), names(&skills)));
        }
    }
}

/// The agents' part of `doctor`.
pub(crate) fn print(ui: &Ui, diagnosis: &Diagnosis) -> Result {
    for agent in &diagnosis.agents {
        ui.line([])?;
        print_agent(ui, agent)?;
    }
    let errors = &diagnosis.hook_errors;
    if !errors.is_empty() {
        ui.line([])?;
        ui.line([
            bold("Errors in the hooks"),
            dim(format!(" ({})", short_path(&diagnosis.hook_log))),
        ])?;
    }
    for error in &errors[errors.len().saturating_sub(MOST_ERRORS)..] {
        ui.line([dim(format!("  {} {}: ", error.time, error.agent)), plain(&error.message)])?;
    }
    Ok(())
}

fn print_agent(ui: &Ui, diagnosis: &AgentDiagnosis) -> Result {
    let AgentDiagnosis { agent, attached, listed, unlisted, still_visible, warnings, .. } =
        diagnosis;
    let state = if *attached {
        green("attached")
    } else if diagnosis.can_attach {
        yellow(format!("not attached; run `skillhost attach {}`", agent.id()))
    } else {
        dim("skillhost has no hooks for it")
    };
    ui.line([bold(agent.name()), plain(": "), state])?;
    ui.line([plain(format!("  lists {}", count(listed.len(), "skill")))])?;
    for (cause, skills) in by_cause(unlisted.iter().map(|it| (it.cause, &it.skill))) {
        let number = count(skills.len(), "skill");
        let fate = if *attached && cause != Obstacle::SwitchedOff {
            plain(format!("  is offered {number} only when a prompt fits"))
        } else {
            yellow(format!("  will not see {number}"))
        };
        ui.line([fate, plain(format!(" ({cause}): {}", names(&skills)))])?;
        if cause == Obstacle::NotInItsFolders {
            let id = agent.id();
            ui.line([dim(format!("    with `{id}` in `install.agents`, `skillhost sync` links the skills of the workspace's top folder"))])?;
        }
    }
    for (cause, skills) in by_cause(still_visible.iter().map(|it| (it.cause, &it.skill))) {
        let fate = yellow(format!("  still sees {}", count(skills.len(), "hidden skill")));
        ui.line([fate, plain(format!(" ({cause}): {}", names(&skills)))])?;
    }
    warnings.iter().try_for_each(|warning| ui.line([yellow(format!("  {warning}"))]))
}

fn by_cause<'a, Cause: Ord + Display>(
    skills: impl Iterator<Item = (Cause, &'a String)>,
) -> BTreeMap<Cause, Vec<&'a str>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    skills.for_each(|(cause, name)| groups.entry(cause).or_default().push(name.as_str()));
    groups
}

fn names(names: &[&str]) -> String {
    match names.split_at_checked(MOST_NAMES).filter(|(_, rest)| !rest.is_empty()) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => names.join(", "),
    }
}
