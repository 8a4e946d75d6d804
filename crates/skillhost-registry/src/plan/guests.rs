//! Links to the skills that no pack installed, in the folders of the agents that would miss them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use skillhost_format::{Agent, Diagnostic};
use skillhost_system::real_path;
use skillhost_system::{Canonical, is_link_to};

use super::agents::{ignore_in_git, link_folder, misses_inherited};
use super::copies::discard_copy;
use super::draft::Plan;
use super::given::Present;
use super::views::ViewLinks;
use crate::disk::{Link, Shelf, entries, examine};
use crate::error::ProjectResult;

/// The code of a warning that an agent did not get a plugin's skill.
pub(crate) const PLUGIN_NOT_LINKED: &str = "plugin-not-linked";

/// The skills that agents should see beside the installed ones. Only the host's gate can tell which.
#[derive(Debug, Default)]
pub struct Guests {
    /// The name and the real folder of each skill that lies in the project.
    pub hand_written: BTreeMap<String, PathBuf>,
    /// Likewise, of each skill that it has from the root of its monorepo.
    pub inherited: BTreeMap<String, PathBuf>,
    /// The name and the folder of each plugin skill.
    pub of_plugins: BTreeMap<String, PathBuf>,
    /// The folder with the host's copies of plugins' skills, if this project may have links into it.
    pub plugin_cache: Option<PathBuf>,
    /// Why a skill is left out.
    pub diagnostics: Vec<Diagnostic>,
}

/// What a link leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guest {
    OfPlugin,
    HandWritten,
    View,
}

/// Plans that each agent's folder holds every guest and its links into whole packs' views, and no
/// link to a former one.
pub(crate) fn plan_guests(present: Present, guests: &Guests, views: &ViewLinks) -> Plan {
    let mut plan = Plan { receipts: present.receipts.without_skills(), ..Plan::default() };
    plan.receipts.links.clear();
    plan.receipts.copies.clear();
    let mut folders = folders(present, guests, &mut plan);
    views.keys().for_each(|folder| _ = folders.entry(folder.clone()).or_default());
    for (folder, is_wanted) in folders {
        if let Err(error) = plan_folder(present, &folder, (guests, views), is_wanted, &mut plan) {
            plan.outcome.warn(PLUGIN_NOT_LINKED, error.to_string());
        }
    }
    plan
}

/// The folders to look at, and whether each should hold the guests.
fn folders(present: Present, guests: &Guests, plan: &mut Plan) -> BTreeMap<PathBuf, bool> {
    let layout = present.layout;
    // An agent may have been dropped from the list since its links were made.
    let with_plugins = Agent::all().filter(|_| guests.plugin_cache.is_some());
    let with_plugins = with_plugins.filter_map(|agent| layout.agent(agent, present.variables()));
    let recorded =
        layout.guest_links.hand_written().iter().chain(layout.guest_links.copies().keys());
    let with_links = recorded.filter_map(|link| Some(link.parent()?.to_owned()));
    let former = with_plugins.chain(with_links).filter(|folder| folder.is_dir());
    let mut folders: BTreeMap<_, _> =
        former.filter_map(|folder| Some((layout.confine(&folder).ok()?, false))).collect();

    if guests.hand_written.is_empty() && guests.inherited.is_empty() && guests.of_plugins.is_empty()
    {
        return folders;
    }
    for folder in present
        .scope
        .manifest
        .install
        .agents
        .iter()
        .filter_map(|agent| link_folder(present, *agent))
    {
        match layout.confine(&folder) {
            Ok(folder) => _ = folders.insert(folder, true),
            Err(_) => {
                let message = "a link leads it out of the workspace, or into .git or .skillhost, so no skill is linked there";
                let code =
                    if guests.of_plugins.is_empty() { "not-linked" } else { PLUGIN_NOT_LINKED };
                plan.outcome.diagnostics.push(Diagnostic::warning(code, message).in_file(folder));
            }
        }
    }
    folders
}

fn plan_folder(
    present: Present,
    folder: &Path,
    (guests, views): (&Guests, &ViewLinks),
    is_wanted: bool,
    plan: &mut Plan,
) -> ProjectResult<()> {
    let is_ours = |name: &str, target: &Path| {
        guests.plugin_cache.as_ref().is_some_and(|cache| target.starts_with(cache))
            || present.layout.guest_links.hand_written().contains(&folder.join(name))
            || !views.is_empty()
                && real_path(&folder.join(target))
                    .is_ok_and(|real| real.starts_with(present.layout.shelf(Shelf::Packs)))
    };
    let (mut ours, mut theirs) = (BTreeMap::new(), HashSet::new());
    let mut copies = BTreeMap::new();
    for (name, target) in entries(folder)? {
        let made = present.layout.guest_links.copies().get(&folder.join(&name));
        match (target, made) {
            (Some(target), _) if is_ours(&name, &target) => _ = ours.insert(name, target),
            (None, Some(digest)) => _ = copies.insert(name, *digest),
            _ => _ = theirs.insert(name),
        }
    }
    let had_links = !ours.is_empty() || !copies.is_empty();
    // The agent has a skill already if it lies in this folder, or the user has linked it there.
    let users = theirs.iter().filter(|name| !present.receipts.skills.contains_key(*name));
    let reached: HashSet<_> = users.filter_map(|name| folder.join(name).canonical().ok()).collect();

    let inherited =
        Some(&guests.inherited).filter(|it| !it.is_empty() && misses_inherited(present, folder));
    let hand_written = guests.hand_written.iter().chain(inherited.into_iter().flatten());
    let hand_written = hand_written.filter(|(_, skill)| !reached.contains(*skill));
    let relative = |real: &PathBuf| pathdiff::diff_paths(real, folder).unwrap_or(real.clone());
    let hand_written =
        hand_written.map(|(name, skill)| (name, relative(skill), Guest::HandWritten));
    let of_plugins = guests.of_plugins.iter().map(|(name, it)| (name, it.clone(), Guest::OfPlugin));
    let skills = (hand_written.chain(of_plugins))
        .filter(|(name, ..)| is_wanted && !present.receipts.skills.contains_key(*name));
    let of_views = views.get(folder).into_iter().flatten();
    let of_views = of_views.map(|(name, view)| (name, relative(view), Guest::View));
    let mut linked: [BTreeSet<&str>; 3] = Default::default();
    for (name, target, guest) in skills.chain(of_views) {
        let path = folder.join(name);
        if !theirs.insert(name.clone()) {
            let (code, kind) = match guest {
                Guest::OfPlugin => (PLUGIN_NOT_LINKED, "plugin skill"),
                Guest::HandWritten => ("not-linked", "skill"),
                Guest::View => ("not-linked", "whole pack"),
            };
            let message = format!("this is in the way of the {kind} `{name}`");
            plan.outcome.diagnostics.push(Diagnostic::warning(code, message).in_file(path));
            continue;
        }
        linked[guest as usize].insert(name);
        if guest != Guest::OfPlugin {
            plan.receipts
                .links
                .insert(present.layout.recorded_name(&path), target.to_string_lossy().into_owned());
        }
        if ours.get(name).is_some_and(|found| is_link_to(&path, found, &target)) {
            ours.remove(name);
        } else if let Some(&made) = copies.get(name)
            && examine(&path)?.digest() == Some(made)
            && examine(&real_path(&folder.join(&target))?)?.digest() == Some(made)
        {
            copies.remove(name);
            plan.receipts.copies.insert(present.layout.recorded_name(&path), made);
        } else {
            plan.transaction.links.push(Link { path, target, installed: None });
        }
    }
    plan.transaction.unlinks.extend(ours.keys().map(|name| folder.join(name)));
    copies.keys().for_each(|name| discard_copy(present, folder.join(name), plan));

    // Each user's gate decides these links, so they are never committed.
    if !present.layout.is_global() && (had_links || is_wanted || views.contains_key(folder)) {
        let [of_plugins, hand_written, views] = &linked;
        let blocks = [("plugins", of_plugins), ("hand-written", hand_written), ("packs", views)];
        ignore_in_git(present, folder, &blocks, plan)?;
    }
    Ok(())
}
