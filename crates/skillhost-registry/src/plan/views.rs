//! What agents get of each whole pack: a generated copy, without hidden skills or unapproved parts.
//!
//! A copy cannot change under an approval, as the installed files can by an edit or a `git pull`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use skillhost_format::{
    Agent, Diagnostic, PARTS_SUFFIX, Parts, SKILL_FILE, SkillFiles, as_codex_skills,
    as_gemini_commands, is_ignored,
};
use skillhost_system::real_path;

use super::copies::{copies_of, discard_copy};
use super::draft::Plan;
use super::given::Present;
use super::ignore::{GIT_IGNORE, edit_blocks};
use crate::content::{Content, FileEntry, Files};
use crate::disk::{Shelf, Step, VIEW_SUFFIX, entries, read_files};
use crate::error::{ProjectResult, with_hint};
use crate::whole::{Approvals, InstalledWhole, PackApproval, WholePack, whole_names};

/// The code of an error that left agents without a whole pack.
pub(crate) const NO_VIEW: &str = "pack-not-linked";

/// The folder of a view for what is not the plugin's own.
const OURS: &str = ".skillhost/";
/// Holds the digest of the view's other files, which tells an edited view from an outdated one.
const STAMP: &str = ".skillhost/digest";
/// Holds the digest of the installed files, so that a change to one that no stamp covers shows too.
const SOURCE: &str = ".skillhost/source";
const CODEX_COMMANDS: &str = ".skillhost/codex";
const GEMINI_COMMANDS: &str = ".skillhost/gemini-cli";

/// By an agent's folder, the name and the real target of each link into a view.
pub(crate) type ViewLinks = BTreeMap<PathBuf, BTreeMap<String, PathBuf>>;

/// What a command wants of the views, beyond bringing them up to date.
#[derive(Default)]
pub(crate) struct Viewing {
    /// The skills that the host's gate lets through. Without it, those that no list hides.
    pub(crate) usable: Option<HashSet<String>>,
    /// A pack whose view is written anew, so that nothing which was put in it stays there.
    pub(crate) afresh: Option<String>,
    /// The packs that have just been installed, of which the user has yet to hear.
    pub(crate) arrived: HashSet<String>,
}

pub(crate) fn plan_views(
    present: Present,
    approvals: Option<&Approvals>,
    viewing: &Viewing,
) -> ProjectResult<(Plan, ViewLinks)> {
    let (mut plan, mut links) = (Plan::default(), ViewLinks::new());
    let (layout, names) = (present.layout, whole_names(present.receipts));
    let mut stale: HashSet<_> = entries(layout.shelf(Shelf::Packs))?.into_keys().collect();
    for name in &names {
        match plan_view(present, name, approvals, viewing, (&mut plan, &mut links)) {
            Ok(()) => _ = stale.remove(&format!("{name}{VIEW_SUFFIX}")),
            Err(error) => {
                let message = format!("agents get nothing of `{name}`: {}", with_hint(&error));
                plan.outcome.diagnostics.push(Diagnostic::error(NO_VIEW, message));
            }
        }
    }
    for name in stale.iter().filter_map(|name| name.strip_suffix(VIEW_SUFFIX)) {
        let folder = layout.view(name);
        discard(name, &folder, read_view(present, &folder).as_ref(), &mut plan);
    }
    if !layout.is_global() {
        let is_committed = present.scope.manifest.install.commit;
        let suffixes = [VIEW_SUFFIX].into_iter().chain((!is_committed).then_some(PARTS_SUFFIX));
        let patterns = suffixes.filter(|_| !names.is_empty()).map(|it| format!("/*{it}")).collect();
        edit_blocks(
            &layout.shelf(Shelf::Packs).join(GIT_IGNORE),
            &[("packs", patterns)],
            &mut plan,
        )?;
    }
    Ok((plan, links))
}

/// Plans that each view, which must be up to date, becomes a plain plugin in Claude Code's folder.
pub(crate) fn plan_handover(
    present: Present,
    approvals: Option<&Approvals>,
) -> ProjectResult<Plan> {
    let (layout, mut plan) = (present.layout, Plan::default());
    let into_views = layout.guest_links.hand_written().iter().filter(|link| {
        real_path(link).is_ok_and(|real| real.starts_with(layout.shelf(Shelf::Packs)))
    });
    let links: Vec<_> =
        into_views.flat_map(|link| layout.entry(link)).filter(|it| it.is_symlink()).collect();
    let copies: Vec<_> = copies_of(present)
        .filter(|(_, original)| {
            original.as_ref().is_some_and(|it| it.starts_with(layout.shelf(Shelf::Packs)))
        })
        .map(|(copy, _)| copy)
        .collect();
    for name in whole_names(present.receipts) {
        let WholePack { parts, approval, view, .. } = InstalledWhole::read(
            name,
            (layout, present.receipts, present.disabled),
            approvals,
            present.limits(),
        )?
        .pack;
        let place = plugins_folder(present).map(|folder| folder.join(name));
        let is_free = |it: &PathBuf| {
            links.contains(it) || copies.contains(it) || it.symlink_metadata().is_err()
        };
        let left_out = match place.filter(is_free) {
            Some(place) => {
                plan.transaction.unlinks.push(view.join(OURS).components().collect());
                plan.transaction.moves.push((view, place));
                approval.is_due().then(|| format!("unapproved {}", starting(&parts)))
            }
            None => Some(parts.summary().join(", ")).filter(|all| !all.is_empty()),
        };
        if let Some(left_out) = left_out {
            plan.outcome.warn(
                "left-out",
                format!("the {left_out} of `{name}` are left out, and are in the backup"),
            );
        }
        let others = ["codex", "gemini-cli"].map(|id| agent_folder(present, id).is_some());
        if others.contains(&true) && parts.commands.len() + parts.servers.len() > 0 {
            let message = format!(
                "Codex and Gemini CLI lose the commands and servers of `{name}`, which need skillhost"
            );
            plan.outcome.warn("left-out", message);
        }
    }
    plan.transaction.unlinks.extend(links);
    copies.into_iter().for_each(|copy| discard_copy(present, copy, &mut plan));
    Ok(plan)
}

/// What starts by itself, in words.
fn starting(parts: &Parts) -> String {
    parts.summary_of(|noun| parts.launches.iter().any(|it| it.kind.noun() == noun)).join(", ")
}

/// The folder in which Claude Code is to find whole packs, and so not their skills one by one.
pub(super) fn plugins_folder(present: Present) -> Option<PathBuf> {
    agent_folder(present, "claude-code")
}

fn agent_folder(present: Present, id: &str) -> Option<PathBuf> {
    let agent = present.scope.manifest.install.agents.iter().find(|agent| agent.id() == id)?;
    let own = match id {
        // In a project these two read `.agents/skills`, where each would get the other's commands.
        "codex" | "gemini-cli" => {
            let (folder, inner) =
                if id == "codex" { (".codex", "skills") } else { (".gemini", "commands") };
            let moved = present.variables().get("CODEX_HOME").map(PathBuf::from);
            let moved = moved.filter(|_| id == "codex" && present.layout.is_global());
            moved.unwrap_or_else(|| present.layout.root.join(folder)).join(inner)
        }
        _ => present.layout.agent(*agent, present.variables())?,
    };
    present.layout.confine(&own).ok()
}

fn plan_view(
    present: Present,
    name: &str,
    approvals: Option<&Approvals>,
    viewing: &Viewing,
    (plan, links): (&mut Plan, &mut ViewLinks),
) -> ProjectResult<()> {
    let installed = (present.layout, present.receipts, present.disabled);
    let whole = InstalledWhole::read(name, installed, approvals, present.limits())?;
    // If its folder is a link to the shared one, Claude Code has the skills already.
    let has_skills = plugins_folder(present).is_some_and(|it| it == present.layout.skills);
    let is_usable = |skill: &str| match &viewing.usable {
        Some(usable) => usable.contains(skill),
        None => !present.disabled.contains(skill),
    };
    let view = whole.view(|skill| !has_skills && is_usable(skill))?;
    let folder = &whole.pack.view;
    let files = with_our_files(present, &view, &whole.pack);

    for (id, inner) in
        [("claude-code", ""), ("codex", CODEX_COMMANDS), ("gemini-cli", GEMINI_COMMANDS)]
    {
        let is_there = files.keys().any(|path| path.starts_with(inner));
        if let Some(own) = agent_folder(present, id).filter(|_| is_there) {
            let target = folder.join(inner).components().collect();
            links.entry(own).or_default().insert(name.into(), target);
        }
    }
    let old = read_view(present, folder);
    let is_afresh = viewing.afresh.as_deref() == Some(name);
    let is_arrival = viewing.arrived.contains(name);
    if is_arrival {
        warn_of_limits(present, &whole.pack, &view, plan);
    }
    if is_afresh || old.as_ref().is_none_or(|old| !old.iter().eq(unignored(&files))) {
        discard(name, folder, old.as_ref(), plan);
        plan.transaction.steps.push(Step {
            name: format!("{name}{VIEW_SUFFIX}"),
            shelf: Shelf::Packs,
            content: Some(Content::Files(files)),
            displaces: None,
            disposable: None,
        });
    } else if whole.pack.approval != PackApproval::Changed && !is_arrival {
        return Ok(());
    }
    if whole.pack.approval.is_due() && !whole.pack.disabled && !is_afresh {
        warn_of_approval(present, &whole.pack, plan);
        if has_skills && !whole.pack.skills.is_empty() {
            let message = format!(
                "Claude Code's folder is a link to .agents/skills, so what the skills of `{name}` run is not held back"
            );
            plan.outcome.warn("not-held-back", message);
        }
    }
    Ok(())
}

/// The view, with the commands of the agents that need another form of them, and its stamp.
fn with_our_files(present: Present, view: &SkillFiles, pack: &WholePack) -> Files {
    let entry = |bytes, executable| FileEntry::File { bytes, executable };
    let mut files: Files = (view.iter().filter(|(path, _)| !path.starts_with(OURS)))
        .map(|(path, file)| (path.into(), entry(file.bytes.clone(), file.executable)))
        .collect();
    let root = pack.view.to_string_lossy();
    let mut add = |inner: &str, commands: Vec<(String, String)>| {
        let file =
            |(path, text): (_, String)| (format!("{inner}/{path}"), entry(text.into(), false));
        files.extend(commands.into_iter().map(file));
    };
    if agent_folder(present, "codex").is_some() {
        add(CODEX_COMMANDS, as_codex_skills(view, &root));
    }
    if agent_folder(present, "gemini-cli").is_some() {
        add(GEMINI_COMMANDS, as_gemini_commands(view, &root));
    }
    files.insert(SOURCE.into(), entry(pack.digest.to_string().into(), false));
    let stamp = stamp_of(&files);
    files.insert(STAMP.into(), entry(stamp, false));
    files
}

fn stamp_of(files: &Files) -> Vec<u8> {
    let others = unignored(files).filter(|(path, _)| *path != STAMP);
    let hashes = others.map(|(path, entry)| (path, entry.hash()));
    skillhost_format::Digest::of_files(hashes).to_string().into_bytes()
}

/// A hook that runs leaves folders such as `__pycache__` in the view, and those are no edit.
fn unignored(files: &Files) -> impl Iterator<Item = (&String, &FileEntry)> {
    files.iter().filter(|(path, _)| !path.split('/').any(is_ignored))
}

fn read_view(present: Present, folder: &Path) -> Option<Files> {
    read_files(folder, present.limits()).ok().filter(|_| !folder.is_symlink())
}

/// Takes a view away. One that somebody has edited goes to a backup.
fn discard(name: &str, folder: &Path, old: Option<&Files>, plan: &mut Plan) {
    let is_unedited =
        |old: &Files| old.get(STAMP).and_then(FileEntry::bytes) == Some(&stamp_of(old));
    if old.is_some_and(is_unedited) {
        plan.transaction.unlinks.push(folder.into());
    } else if folder.symlink_metadata().is_ok() {
        plan.transaction.evictions.push((format!("{name}{VIEW_SUFFIX}"), folder.into()));
    }
}

fn warn_of_approval(present: Present, pack: &WholePack, plan: &mut Plan) {
    let WholePack { name, parts, .. } = pack;
    let mut held = starting(parts);
    if parts.launches.iter().any(|launch| launch.path.to_lowercase().ends_with(".md")) {
        held += ", nor Claude Code the skills and commands that hold them,";
    }
    let cause =
        if pack.approval == PackApproval::Changed { "has changed, so " } else { "runs code, so " };
    let flag = if present.layout.is_global() { " --global" } else { "" };
    let message =
        format!("`{name}` {cause}no agent gets its {held} until `skillhost approve {name}{flag}`");
    plan.outcome.warn("needs-approval", message);
}

/// Names what each agent cannot use, and the plugins that this one expects beside it.
fn warn_of_limits(
    present: Present,
    WholePack { name, parts, .. }: &WholePack,
    view: &SkillFiles,
    plan: &mut Plan,
) {
    let names_root =
        |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("${CLAUDE_PLUGIN_ROOT}");
    let needs_root =
        view.iter().any(|(path, file)| path.ends_with(SKILL_FILE) && names_root(&file.bytes));
    let agents = present.scope.manifest.install.agents.iter();
    for agent in agents.filter(|agent| agent.id() != "claude-code") {
        let mut lacking = parts.summary_of(|noun| !usable_by(*agent).contains(&noun));
        lacking.extend(needs_root.then(|| "${CLAUDE_PLUGIN_ROOT} in a skill".to_owned()));
        if !lacking.is_empty() {
            let message =
                format!("{} cannot use the {} of `{name}`", agent.name(), lacking.join(", "));
            plan.outcome.warn("not-for-agent", message);
        }
    }
    if !parts.requires.is_empty() {
        let others = parts.requires.join("`, `");
        let message = format!("`{name}` expects the plugins `{others}`; add those that you lack");
        plan.outcome.warn("requires-plugins", message);
    }
}

fn usable_by(agent: Agent) -> &'static [&'static str] {
    if matches!(agent.id(), "codex" | "gemini-cli") { &["command", "MCP server"] } else { &[] }
}
