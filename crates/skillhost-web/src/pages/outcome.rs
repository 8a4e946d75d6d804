//! Running a command that fetches, and saying what it changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use skillhost::registry::Action;
use skillhost::{Outcome, Project, ProjectError};

use crate::app::App;
use crate::exchange::{Answer, Done};
use crate::view::text::counted;

const MOST_NAMED: usize = 8;

/// Runs `command` while the page shows its transfers.
pub(super) fn with_progress(
    app: &App,
    command: impl FnOnce(&Project) -> Result<Outcome, ProjectError>,
) -> Answer<Done> {
    let activity = app.new_activity();
    let recorder = Arc::clone(&activity);
    let workspace = app.workspace.clone().with_progress(move |event| recorder.record(event));
    let mut outcome = command(&workspace.project()?)?;
    outcome.diagnostics.extend(activity.take_warnings());
    Ok(changes(outcome))
}

pub(super) fn changes(outcome: Outcome) -> Done {
    let mut by_action: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &outcome.skills {
        by_action.entry(change.action).or_default().push(change.name.as_str());
    }
    let versions = outcome
        .packs
        .iter()
        .filter_map(|pack| Some(format!("`{}` is at {}", pack.name, pack.to.as_ref()?)));
    let backups = outcome
        .backups
        .iter()
        .map(|backup| format!("moved `{}` to `{}`", backup.name, backup.path.display()));
    let skills =
        by_action.iter().map(|(action, names)| format!("{} {}", verb(*action), listing(names)));
    let mut messages: Vec<_> = skills.chain(versions).chain(backups).collect();
    if messages.is_empty() {
        messages.push("nothing had to change".into());
    }
    Done { messages, warnings: outcome.diagnostics, go: None }
}

/// A few skills by name, or many by their number.
pub(super) fn listing(names: &[&str]) -> String {
    if names.len() > MOST_NAMED {
        counted(names.len(), "skill")
    } else {
        format!("`{}`", names.join("`, `"))
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Installed | Action::Adopted => "installed",
        Action::Merged => "merged your edits into the update of",
        Action::Restored => "restored",
        Action::Removed => "removed",
        Action::Disabled => "disabled",
        Action::Enabled => "enabled",
        _ => "updated",
    }
}
