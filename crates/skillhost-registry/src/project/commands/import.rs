//! Taking over what the `skills` CLI installed, and the plugins that Claude Code's settings enable.

use std::collections::BTreeMap;

use std::path::PathBuf;

use skillhost_format::{Agent, Lock};
use skillhost_system::real_path;

use super::add::depend_on;
use super::claude_settings::ClaudeSettings;
use super::foreign_lock::{ForeignLock, ForeignSkill, folder_name, foreign_lock};
use crate::content::digest_of;
use crate::disk::read_files;
use crate::error::{ProjectError, ProjectResult, with_hint};
use crate::index::COMMUNITY;
use crate::outcome::Outcome;
use crate::plan::{Install, upstream_files};
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::redact::{redact, same_url};
use crate::resolve::{AddRequest, Registries, usable_name};
use crate::review::{FileChange, SkillDiff};
use crate::source::{Source, split_marketplace};

/// How to [`Project::import`](crate::Project::import).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Move a folder that differs from upstream to a backup, and install upstream's.
    pub force: bool,
}

pub(crate) fn import(setup: &Setup, options: &ImportOptions) -> ProjectResult<Outcome> {
    let mut session = Session::open(setup, Needs::Lock)?;
    let (foreign, settings) = match (foreign_lock(setup), ClaudeSettings::read(&session)) {
        (Ok(foreign), Err(error)) => {
            session.outcome.warn("not-imported", format!("no plugin is taken over: {error}"));
            (foreign, None)
        }
        // Only a lock that is missing is a bad request.
        (Err(ProjectError::Request { .. }), settings @ (Ok(Some(_)) | Err(_))) => {
            (ForeignLock { skills: BTreeMap::new() }, settings?)
        }
        (foreign, settings) => (foreign?, settings?),
    };
    session.layout.check_skills()?;
    let taken = settings.iter().map(|it| take_plugins(&mut session, it));
    let taken = taken.collect::<ProjectResult<Vec<_>>>()?.concat();
    let mut how = Install { force: options.force, ..Install::default() };
    let (mut requests, mut skills) = (BTreeMap::new(), BTreeMap::new());
    for (written, skill) in &foreign.skills {
        let name = usable_name(written)?;
        let Some(source) = skill.source().filter(|source| is_importable(&session, source)) else {
            let message = format!(
                "`{name}` is left as it is: its source is of the kind `{}`, or outside the workspace",
                skill.source_type
            );
            session.outcome.warn("not-imported", message);
            continue;
        };
        let request = requests.entry(source.clone()).or_insert_with(|| AddRequest::new(source));
        request.agents.extend(take_over(&session, &name, &folder_name(written), &mut how)?);
        request.skills.push(name.clone());
        session.imported_paths.extend(skill.folder().map(|folder| (name.clone(), folder)));
        skills.insert(name, skill);
    }
    let mut requests: Vec<_> = requests.into_values().collect();
    name_apart(&mut requests);
    let lock = lock_what_remains(&mut session, &mut requests)?;
    compare(&mut session, &lock, &skills, &mut how)?;
    let mut plan = session.plan(&lock, &how)?;
    plan.transaction.files.extend(settings.and_then(|settings| settings.without(&taken)));
    session.carry_out(&lock, plan, &how)
}

/// Puts the marketplaces and the plugins in the manifest, and returns the plugins that could be locked.
fn take_plugins(session: &mut Session, settings: &ClaudeSettings) -> ProjectResult<Vec<String>> {
    let mut refused = Vec::new();
    for (name, repository) in &settings.marketplaces {
        match repository
            .clone()
            .and_then(|url| check_marketplace(session, name, &url).map(|()| url))
        {
            Ok(url) => session.edit(|editor| editor.set_registry(name, &redact(&url)))?,
            Err(cause) => {
                let message = format!("the marketplace `{name}` is left as it is: {cause}");
                session.outcome.warn("not-imported", message);
                refused.push(name.clone());
            }
        }
    }
    let mut taken = Vec::new();
    for id in &settings.plugins {
        // Any other shape would be read as a path or a repository.
        let Some((name, marketplace)) = split_marketplace(id) else { continue };
        if refused.contains(&usable_name(marketplace)?) || marketplace == "skills-dir" {
            continue;
        }
        let mut request = AddRequest::new(id);
        request.agents.extend("claude-code".parse::<Agent>());
        request.whole = true;
        let (before, known) = (session.checkpoint(), session.outcome.diagnostics.len());
        let locked = depend_on(session, &[request]);
        // The whole manifest is locked once more, and warns again then.
        session.outcome.diagnostics.truncate(known);
        match locked {
            Ok(_) => taken.push(id.clone()),
            Err(error) => {
                session.edit(|editor| *editor = before)?;
                let message = format!("`{name}` is left to Claude Code: {}", with_hint(&error));
                session.outcome.warn("not-imported", message);
            }
        }
    }
    Ok(taken)
}

fn check_marketplace(session: &Session, name: &str, url: &str) -> Result<(), String> {
    let registries = Registries(session.scope());
    if name == COMMUNITY
        || registries.named().iter().any(|(known, at)| known == name && !same_url(at, url))
    {
        return Err("another registry has that name".into());
    }
    match registries.open(url).and_then(|registry| Ok(registry.marketplace()?)) {
        Ok(found) => found.map(drop).ok_or_else(|| format!("{} is no marketplace", redact(url))),
        Err(error) => Err(error.to_string()),
    }
}

/// A pack has one version, and the `skills` CLI pins each skill by itself. So each further ref of a
/// repository becomes a pack of its own. The requests are sorted by source.
fn name_apart(requests: &mut [AddRequest]) {
    let repository = |request: &AddRequest| request.source.split('#').next().map(str::to_owned);
    for same in requests.chunk_by_mut(|a, b| repository(a) == repository(b)) {
        for request in same.iter_mut().skip(1) {
            let (source, reference) = request.source.split_once('#').unwrap_or_default();
            request.name =
                Source::parse(source).ok().map(|source| format!("{}-{reference}", source.name()));
        }
    }
}

/// The foreign lock may be a stranger's, and must not copy the user's other files in.
fn is_importable(session: &Session, source: &str) -> bool {
    match Source::parse(source) {
        Ok(Source::Local(path)) => {
            session.layout.confine(&session.setup.places.base().join(path)).is_ok()
        }
        _ => true,
    }
}

/// Notes where the skill's folder is, and returns the agents that were given it.
fn take_over(
    session: &Session,
    name: &str,
    folder: &str,
    how: &mut Install,
) -> ProjectResult<Vec<Agent>> {
    let variables = &session.setup.fetcher.context().variables;
    let shared = session.layout.skills.join(folder);
    let mut original = Some(shared.clone()).filter(|shared| !folder.is_empty() && shared.is_dir());
    let (mut agents, mut seen) = (Vec::new(), vec![session.layout.skills.clone()]);
    for agent in Agent::all().filter(|_| !folder.is_empty()) {
        let theirs =
            session.layout.agent(agent, variables).filter(|theirs| theirs.join(folder).exists());
        let Some(Ok(theirs)) = theirs.map(|theirs| session.layout.confine(&theirs)) else {
            continue;
        };
        let entry: PathBuf = theirs.join(folder);
        // A real folder in plain `skills/` is more likely the source than a copy.
        let is_copy = !entry.is_symlink() && agent.project_dir().starts_with('.');
        if seen.contains(&theirs)
            || !is_copy && (!entry.is_symlink() || real_path(&entry)? != shared)
        {
            continue;
        } else if is_copy {
            original.get_or_insert(entry);
        } else if folder != name {
            how.stale_links.push(entry);
        }
        seen.push(theirs);
        agents.push(agent);
    }
    how.imported.extend(
        original
            .filter(|_| !session.receipts.skills.contains_key(name))
            .map(|path| (name.into(), path)),
    );
    Ok(agents)
}

/// Locks the requests, less any skill that its source no longer has.
fn lock_what_remains(session: &mut Session, requests: &mut Vec<AddRequest>) -> ProjectResult<Lock> {
    loop {
        let before = session.checkpoint();
        let (place, name) = match depend_on(session, requests) {
            Err(ProjectError::Unknown { kind: "skill", place, name, .. })
                if requests.iter().any(|request| request.skills.contains(&name)) =>
            {
                (place, name)
            }
            locked => return Ok(locked?.0),
        };
        session.edit(|editor| *editor = before)?;
        session
            .outcome
            .warn("not-imported", format!("`{name}` is left as it is: {place} no longer has it"));
        requests.iter_mut().for_each(|request| request.skills.retain(|other| *other != name));
        requests.retain(|request| !request.skills.is_empty());
    }
}

fn compare(
    session: &mut Session,
    lock: &Lock,
    foreign: &BTreeMap<String, &ForeignSkill>,
    how: &mut Install,
) -> ProjectResult<()> {
    let limits = &session.setup.fetcher.context().limits;
    for (pack, skill) in lock.skills() {
        let name = &skill.name;
        let Some(folder) = how.imported.get(name).filter(|folder| !folder.is_symlink()) else {
            continue;
        };
        let (theirs, ours) = (
            upstream_files(&session.setup.fetcher, &pack.pin, skill)?,
            read_files(folder, limits)?,
        );
        // A folder that is exactly upstream's differs at most by what we would add to its `SKILL.md`.
        let diff = SkillDiff::between(name, &pack.name, &theirs, &ours, limits);
        let Some(diff) = diff.filter(|_| digest_of(&ours) != skill.digest) else {
            continue;
        };
        if diff
            .files
            .iter()
            .all(|file| file.change == FileChange::Removed && file.path.ends_with("metadata.json"))
        {
            continue;
        }
        let cause = if foreign.get(name).is_some_and(|skill| skill.is_unedited(&ours)) {
            how.behind.insert(name.clone());
            "upstream has changed since it was installed, and `skillhost sync` takes that"
        } else {
            "it was edited here, or upstream has changed"
        };
        session.outcome.warn("differs", format!("`{name}` differs from upstream: {cause}"));
        session.outcome.diffs.push(diff);
    }
    Ok(())
}
