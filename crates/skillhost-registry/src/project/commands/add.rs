//! Adding packs and skills.

use std::collections::BTreeSet;

use skillhost_format::{Agent, Hint, Lock, LockedPack, LockedSkill, VersionRange};

use super::companions::missing_companions;
use super::look::{audit_source, may_be_refusal};
use crate::error::{ProjectError, ProjectResult, abridged};
use crate::outcome::{Outcome, label};
use crate::plan::Install;
use crate::project::changes::{Uninstalled, changes};
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::resolve::{AddRequest, Packset, Rules, Target, reference_of, target_of, usable_name};
use crate::review::{Audit, prepare_during};
use crate::shell::quoted;

pub(crate) fn add_all(setup: &Setup, requests: &[AddRequest]) -> ProjectResult<Outcome> {
    let mut session = Session::open(setup, Needs::Lock)?;
    let (lock, packs) = match prepare_during(|| depend_on(&mut session, requests)) {
        Err(error) if session.is_preview() && may_be_refusal(&error) => {
            drop(session);
            return refused(setup, requests, error);
        }
        depended => depended?,
    };
    let forced = requests.iter().zip(&packs).filter(|(request, _)| request.force);
    let forced: BTreeSet<_> = forced.map(|(_, pack)| pack.clone()).collect();
    let how = Install {
        force: !forced.is_empty(),
        restore: Packset::Packs(forced),
        ..Install::default()
    };
    let missing = missing_companions(&session, &lock);
    // A pack that moves to another version is reviewed as an update is.
    let has_moved = |name: &String| {
        let pins = session.lock.packs.get(name).zip(lock.packs.get(name));
        pins.is_some_and(|(old, new)| old.pin != new.pin)
    };
    let mut diffs = Vec::new();
    if !session.is_preview() && lock.packs.keys().any(has_moved) {
        diffs = changes(session.present(), &lock, Uninstalled::IsAsLocked)?;
        diffs.retain(|diff| has_moved(&diff.pack));
    }
    let mut plan = session.plan(&lock, &how)?;
    plan.outcome.diffs = diffs;
    plan.outcome.diagnostics.extend(missing);
    for pack in packs.iter().filter_map(|name| lock.packs.get(name)) {
        if let Some(message) = left_behind(&session, pack) {
            plan.outcome.warn("parts-left-behind", message);
        }
    }
    session.carry_out(&lock, plan, &how)
}

/// A preview shows what the sources hold even if the policy would refuse them, and says that.
fn refused(setup: &Setup, requests: &[AddRequest], error: ProjectError) -> ProjectResult<Outcome> {
    let audits = requests.iter().map(|request| audit_source(setup, request));
    match audits.collect::<ProjectResult<Audit>>() {
        Ok(audit) if audit.refusals.iter().any(|refusal| refusal.code == error.code()) => {
            Ok(Outcome { audit: Some(audit), ..Outcome::default() })
        }
        _ => Err(error),
    }
}

/// A skill may call on the rest of its plugin, which only a whole pack has.
fn left_behind(session: &Session, pack: &LockedPack) -> Option<String> {
    if pack.parts.is_some() || session.lock.packs.get(&pack.name) == Some(pack) {
        return None;
    }
    let folders: Vec<_> = pack.skills.iter().map(|skill| skill.path.as_str()).collect();
    let plugins = session.setup.fetcher.parts_around(&pack.pin, &folders);
    let line = |(folder, kinds): (&String, &Vec<&str>)| {
        let (name, kinds) = (&pack.name, kinds.join(", "));
        if folder == pack.path.as_deref().unwrap_or_default() {
            return format!("its {kinds}; `skillhost add {name} --whole` takes those too");
        }
        let path = if folder.is_empty() { "." } else { folder };
        let source = format!("{} --path {}", quoted(pack.pin.location()), quoted(path));
        format!(
            "the {kinds} of its plugin; to have those, remove it and run `skillhost add {source} --whole`"
        )
    };
    let lines = abridged(plugins.iter().map(line).collect(), 3).join("\n");
    (!plugins.is_empty())
        .then(|| format!("`{}` brings only skills, and leaves behind {lines}", pack.name))
}

/// Edits the manifest, and returns the lock for it with the name of each request's pack.
pub(super) fn depend_on(
    session: &mut Session,
    requests: &[AddRequest],
) -> ProjectResult<(Lock, Vec<String>)> {
    let (mut packs, mut local, mut narrow) = (Vec::new(), Vec::new(), Vec::new());
    let (mut reread, mut unranged) = (BTreeSet::new(), BTreeSet::new());
    for request in requests {
        let mut target = target_of(session.scope(), request, &session.lock)?;
        select(session, &mut target, request)?;
        if target.has_reference && !target.skills.is_empty() {
            // Two requests of one command cannot both be met, and no lock would show that the first lost.
            let earlier = session
                .manifest
                .dependencies
                .get(&target.pack)
                .filter(|_| packs.contains(&target.pack));
            if earlier
                .is_some_and(|earlier| reference_of(earlier) != reference_of(&target.dependency))
            {
                return Err(one_version(&target.pack, "two of them are asked for".into()));
            }
            narrow.push((target.pack.clone(), target.skills.clone()));
        }
        let Target { pack, mut dependency, registry, skills, is_latest, typed, .. } = target;
        if dependency.is_from_registry() && dependency.version.is_none() {
            dependency.version = Some(VersionRange::any());
            unranged.insert(pack.clone());
        }
        // Most parts of a whole pack are for Claude Code, so with no agent named it is that one.
        let is_unnamed = request.agents.is_empty() && session.manifest.install.agents.is_empty();
        let usual = "claude-code".parse::<Agent>().ok().filter(|_| dependency.whole && is_unnamed);
        session.edit(|editor| {
            usual.into_iter().for_each(|agent| editor.add_agent(agent));
            editor.set_dependency(&pack, &dependency);
            registry.iter().for_each(|(name, url)| editor.set_registry(name, url));
            request.agents.iter().for_each(|agent| editor.add_agent(*agent));
        })?;
        // A folder or an archive has no versions, so to add it again is to ask for it as it is.
        reread.extend((is_latest || typed.is_some() && skills.is_empty()).then(|| pack.clone()));
        local.extend(typed);
        packs.push(pack);
    }
    let unlock = if reread.is_empty() { Packset::None } else { Packset::Packs(reread) };
    let lock = session.resolve(unlock, &local)?;
    for (pack, _) in &narrow {
        check_unmoved(&session.lock, &lock, pack, &narrow)?;
    }
    for (request, name) in requests.iter().zip(&packs) {
        lock.packs.get(name).map_or(Ok(()), |pack| check_renames(request, pack))?;
    }
    for pack in lock.packs.values().filter(|pack| unranged.contains(&pack.name)) {
        let mut dependency = session.manifest.dependencies[&pack.name].clone();
        if dependency.version == Some(VersionRange::any()) {
            dependency.version = pack.version.as_ref().map(VersionRange::following);
            session.edit(|editor| editor.set_dependency(&pack.name, &dependency))?;
        }
    }
    if !session.is_preview() {
        local.iter().try_for_each(|location| Rules(session.scope()).remember(location))?;
    }
    Ok((lock, packs))
}

/// Naming a skill adds it to those that are taken; naming the bare pack takes them all.
fn select(session: &Session, target: &mut Target, request: &AddRequest) -> ProjectResult<()> {
    let is_adjustment = target.has_reference
        || !request.rename.is_empty()
        || !request.agents.is_empty()
        || request.on_demand;
    let dependency = &mut target.dependency;
    let is_known = session.manifest.dependencies.contains_key(&target.pack);
    if request.skills.iter().any(|name| name == "*") || target.skills.is_empty() && !is_adjustment {
        dependency.only = None;
    } else if !target.skills.is_empty() {
        let locked = session.lock.packs.get(&target.pack).into_iter().flat_map(|pack| &pack.skills);
        let locked: Vec<_> = locked.map(|skill| skill.source_name().to_owned()).collect();
        let has_all = dependency.only.is_none() && (is_known || !locked.is_empty());
        if !has_all || !locked.is_empty() && !target.skills.iter().all(|name| locked.contains(name))
        {
            let only = dependency.only.get_or_insert(locked);
            for name in &target.skills {
                if !only.contains(name) {
                    only.push(name.clone());
                }
            }
        }
    }
    dependency.on_demand |= request.on_demand;
    for (old, new) in &request.rename {
        dependency.rename.insert(usable_name(old)?, usable_name(new)?);
    }
    dependency.rename.retain(|old, new| old != new);
    Ok(())
}

fn check_renames(request: &AddRequest, pack: &LockedPack) -> ProjectResult<()> {
    let names = || pack.skills.iter().map(LockedSkill::source_name);
    let is_unknown =
        |old: &&String| !usable_name(old).is_ok_and(|old| names().any(|name| name == old));
    request.rename.keys().find(is_unknown).map_or(Ok(()), |old| {
        Err(ProjectError::unknown(
            format!("the pack `{}`", pack.name),
            "chosen skill",
            old,
            names(),
        ))
    })
}

/// Whoever names one skill at a version does not mean to change the others of its pack.
fn check_unmoved(
    old: &Lock,
    new: &Lock,
    pack: &str,
    named: &[(String, Vec<String>)],
) -> ProjectResult<()> {
    let (Some(old), Some(new)) = (old.packs.get(pack), new.packs.get(pack)) else { return Ok(()) };
    let is_named = |name: &str| {
        named
            .iter()
            .any(|(other, skills)| other == pack && skills.iter().any(|skill| skill == name))
    };
    let stays = |skill: &LockedSkill| {
        new.skills
            .iter()
            .any(|new| (new.source_name(), new.digest) == (skill.source_name(), skill.digest))
    };
    match old.skills.iter().find(|skill| !is_named(skill.source_name()) && !stays(skill)) {
        Some(moved) => Err(one_version(
            pack,
            format!("that one would also change `{}`, which is at {}", moved.name, label(old)),
        )),
        None => Ok(()),
    }
}

fn one_version(pack: &str, problem: String) -> ProjectError {
    ProjectError::request(
        format!("the pack `{pack}` has one version for all its skills, and {problem}"),
        "to move them all, add that version without naming a skill; to keep both, take the new one \
         from its repository as a pack of its own, with `--name NAME`",
    )
}
