//! Links to the skills that no pack installed, in the folders of the agents that would miss them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use skillhost_format::{Agent, Diagnostic};

use super::draft::Plan;
use super::given::Present;
use super::ignore::ignore_names;
use crate::disk::{Link, all_entries};
use crate::error::ProjectResult;

const PLUGINS_BLOCK: &str = "plugins";

/// The skills that agents should see beside the installed ones. Only the host's gate can tell which.
#[derive(Debug, Default)]
pub struct Guests {
    /// Each skill's name and folder.
    pub skills: BTreeMap<String, PathBuf>,
    /// The folder with the host's copies of plugins' skills, if this project may have links into it.
    pub plugin_cache: Option<PathBuf>,
    /// Why a skill is left out.
    pub diagnostics: Vec<Diagnostic>,
}

/// Plans that each agent's folder holds a link to every guest, and to no former one.
pub(crate) fn plan_guests(present: Present, guests: &Guests) -> Plan {
    let mut plan = Plan::default();
    for (folder, is_wanted) in folders(present, guests, &mut plan) {
        if let Err(error) = plan_folder(present, &folder, guests, is_wanted, &mut plan) {
            plan.outcome.warn(NOT_LINKED, error.to_string());
        }
    }
    plan
}

pub(crate) const NOT_LINKED: &str = "plugin-not-linked";

/// The folders to look at, and whether each should hold the guests.
fn folders(present: Present, guests: &Guests, plan: &mut Plan) -> BTreeMap<PathBuf, bool> {
    let (wanted, variables) =
        (&present.scope.manifest.install.agents, &present.scope.fetcher.context().variables);
    let mut folders = BTreeMap::new();
    // An agent may have been dropped from the list since its links were made.
    for agent in Agent::all().filter(|_| guests.plugin_cache.is_some()) {
        let is_wanted = wanted.contains(&agent) && !guests.skills.is_empty();
        let Some(folder) =
            present.layout.agent(agent, variables).filter(|folder| is_wanted || folder.is_dir())
        else {
            continue;
        };
        match present.layout.confine(&folder) {
            Ok(folder) => *folders.entry(folder).or_default() |= is_wanted,
            Err(_) if is_wanted => {
                let message = "a link leads it out of the workspace, or into .git or .skillhost, so no skill is linked there";
                plan.outcome
                    .diagnostics
                    .push(Diagnostic::warning(NOT_LINKED, message).in_file(folder));
            }
            Err(_) => {}
        }
    }
    folders
}

fn plan_folder(
    present: Present,
    folder: &Path,
    guests: &Guests,
    is_wanted: bool,
    plan: &mut Plan,
) -> ProjectResult<()> {
    let is_ours =
        |target: &Path| guests.plugin_cache.as_ref().is_some_and(|cache| target.starts_with(cache));
    let names = all_entries(folder)?;
    let mut had_links = false;
    for (name, target) in &names {
        let Some(target) = target.as_ref().filter(|target| is_ours(target)) else { continue };
        had_links = true;
        if !is_wanted || guests.skills.get(name) != Some(target) {
            plan.transaction.unlinks.push(folder.join(name));
        }
    }
    let mut linked = BTreeSet::new();
    for (name, target) in guests.skills.iter().filter(|_| is_wanted) {
        let path = folder.join(name);
        match names.get(name) {
            Some(Some(actual)) if actual == target => {}
            Some(other) if !other.as_deref().is_some_and(is_ours) => {
                let message = format!("this is in the way of the plugin skill `{name}`");
                plan.outcome
                    .diagnostics
                    .push(Diagnostic::warning(NOT_LINKED, message).in_file(path));
                continue;
            }
            _ => {
                plan.transaction.links.push(Link { path, target: target.clone(), installed: None })
            }
        }
        linked.insert(name.as_str());
    }
    // The links lead into one user's cache, so they must never be committed.
    if !present.layout.is_global() && (had_links || is_wanted) {
        ignore_names(folder, &[(PLUGINS_BLOCK, &linked)], plan)?;
    }
    Ok(())
}
