//! Auditing what is here, and accepting findings.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;
use skillhost_format::{
    Diagnostic, FindingSeverity, Hint, LockedPack, SKILL_FILE, SkillFiles, normalize_item_name,
};
use skillhost_system::real_path;

use crate::content::{FileEntry, Files, digest_of, files_of};
use crate::disk::read_files;
use crate::error::ProjectResult;
use crate::paths::read_file;
use crate::plan::{Install, Surveyed, survey, upstream_files};
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::resolve::Rules;
use crate::review::{Audit, Finding, Subject, inspect, inspect_own, refusal};

pub(crate) fn audit(setup: &Setup, names: &[impl AsRef<str>]) -> ProjectResult<Audit> {
    let session = Session::open(setup, Needs::Lock)?;
    let surveyed = survey(session.present(), Some(&session.lock), &Install::default())?;
    let installed = surveyed.iter().filter(|seen| seen.wanted.is_some());
    let installed: HashSet<_> = installed.filter_map(|seen| seen.at.as_deref()).collect();
    let mut own = setup.own_skills();
    own.retain(|(_, path)| !real_path(path).is_ok_and(|path| installed.contains(path.as_path())));

    let mut wanted = BTreeSet::new();
    for typed in names.iter().map(AsRef::as_ref) {
        let is_here = |name: &String| {
            session.lock.items().any(|(pack, skill)| *name == pack.name || *name == skill.name)
                || own.iter().any(|(own, _)| own == name)
        };
        let name = normalize_item_name(typed).filter(is_here);
        wanted.insert(name.ok_or_else(|| session.unknown(typed))?);
    }
    let is_wanted = |name: &str| wanted.is_empty() || wanted.contains(name);

    let surveyed: HashMap<_, _> = surveyed.iter().map(|seen| (seen.name, seen)).collect();
    let packs = session.lock.packs.values();
    let packs = packs.map(|pack| audit_pack(&session, pack, &surveyed, is_wanted));
    let own = own.par_iter().filter(|(name, _)| is_wanted(name));
    let own: Vec<_> = own.map(|(name, path)| audit_own(&session, name, path)).collect();
    packs.chain(own).collect()
}

/// A skill is read where it is installed. In a fresh clone, it is read as it would be.
fn audit_pack(
    session: &Session,
    pack: &LockedPack,
    surveyed: &HashMap<&str, &Surveyed>,
    is_wanted: impl Fn(&str) -> bool,
) -> ProjectResult<Audit> {
    let scope = session.scope();
    let installed = |name: &str| {
        let seen = surveyed[name];
        seen.at.as_ref().filter(|_| seen.is_current() || seen.receipt.is_none())
    };
    let mut skills: Vec<_> =
        pack.items().filter(|skill| is_wanted(&pack.name) || is_wanted(&skill.name)).collect();
    if skills.is_empty() {
        return Ok(Audit::default());
    }
    // A cloned lock must not make us ask a server that the policy forbids.
    if let Err(error) = Rules(scope).check_listed(pack) {
        skills.retain(|skill| installed(&skill.name).is_some());
        let folders = skills.iter().filter_map(|it| Some((&it.name, installed(&it.name)?)));
        let refused = Audit { refusals: vec![refusal(&error)], ..Audit::default() };
        let audits = folders.map(|(name, folder)| audit_own(session, name, folder));
        return audits.chain([Ok(refused)]).collect();
    }
    let absent = skills.iter().filter(|skill| installed(&skill.name).is_none());
    scope.fetcher.fetch_locked(&pack.pin, &absent.copied().collect::<Vec<_>>())?;
    let inspection = inspect(scope, pack, &skills, |skill| {
        let Some(folder) = installed(&skill.name) else {
            let folder = session.layout.folder(&skill.name, surveyed[&*skill.name].destination);
            let files = upstream_files(scope.fetcher, &pack.pin, skill)?;
            return Ok(Subject::new(files, &shown(session, &folder)));
        };
        let files = read_files(folder, session.present().limits())?;
        let pristine = surveyed[&*skill.name].receipt.map_or(skill.digest, |it| it.pristine);
        let has_local_edits = digest_of(&files) != pristine;
        Ok(Subject { has_local_edits, ..Subject::new(files, &shown(session, folder)) })
    })?;
    Ok(inspection.into_audit())
}

/// `path` is a skill's folder, or the one file that it consists of.
fn audit_own(session: &Session, name: &str, path: &Path) -> ProjectResult<Audit> {
    let subject = || -> ProjectResult<_> {
        if path.is_dir() {
            let files = read_files(path, session.present().limits())?;
            return Ok(Subject::new(files, &shown(session, path)));
        }
        let bytes = read_file(path)?.unwrap_or_default();
        let file = FileEntry::File { bytes, executable: false };
        Ok(Subject::new(Files::from([(SKILL_FILE.into(), file)]), ""))
    };
    match subject() {
        Ok(subject) => {
            let mut audit = inspect_own(session.scope(), name, &subject)?;
            for finding in audit.findings.iter_mut().filter(|_| subject.folder.is_empty()) {
                finding.file = shown(session, path);
            }
            Ok(audit)
        }
        Err(error) => {
            let unread = Diagnostic::error(error.code(), error.to_string()).in_file(path);
            Ok(Audit { unread: vec![unread], ..Audit::default() })
        }
    }
}

fn shown(session: &Session, path: &Path) -> String {
    let path = path.strip_prefix(&session.layout.root).unwrap_or(path);
    skillhost_system::with_slashes(path)
}

pub(crate) fn audit_files(setup: &Setup, name: &str, files: &SkillFiles) -> ProjectResult<Audit> {
    inspect_own(setup.scope(&setup.manifest()?), name, &Subject::new(files_of(files), name))
}

pub(crate) fn accept(setup: &Setup, findings: &[Finding]) -> ProjectResult<Vec<Finding>> {
    let mut session = Session::open(setup, Needs::NoLock)?;
    session.announce_recovered();
    let policy = &session.manifest.policy;
    // A pack has hundreds of notes, which matter only to a policy that denies them.
    let matters = |finding: &&Finding| {
        finding.severity > FindingSeverity::Note || policy.denies(finding.code)
    };
    let mut by_source: BTreeMap<_, (HashSet<_>, Vec<_>)> = BTreeMap::new();
    let mut accepted = Vec::new();
    for finding in findings.iter().filter(matters) {
        let is_global = setup.places.is_global();
        let source = if is_global { &finding.absolute_source } else { &finding.source };
        let known = || (policy.accepted_of(source).cloned().collect(), Vec::new());
        let (known, new) = by_source.entry(source).or_insert_with(known);
        if known.insert(finding.acceptance()) {
            new.push(finding.acceptance());
            let mut finding = finding.clone();
            finding.accepted = true;
            accepted.push(finding);
        }
    }
    by_source.retain(|_, (_, new)| !new.is_empty());
    if !by_source.is_empty() {
        session
            .edit(|editor| by_source.iter().for_each(|(it, (_, new))| editor.accept(it, new)))?;
        session.commit(Default::default(), None)?;
    }
    Ok(accepted)
}
