//! Skills that belong to no pack.

use std::path::{Path, PathBuf};

use serde::Serialize;
use skillhost_format::{Diagnostic, Header, Naming, SkillFiles};
use skillhost_system::real_path;

use super::remove::forget_disabled;
use crate::content::{Content, Files, files_of, named};
use crate::disk::{Shelf, Step, Transaction};
use crate::error::{ProjectError, ProjectResult, within_limit};
use crate::outcome::Outcome;
use crate::plan::ignore_private;
use crate::project::session::{Needs, Session};
use crate::project::setup::Setup;
use crate::resolve::usable_name;

/// A skill that [`Project::copy_in`](crate::Project::copy_in) wrote.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Copied {
    /// Its normalised name.
    pub name: String,
    /// Its folder.
    pub path: PathBuf,
    /// Its warnings, and the backup of what it replaced.
    pub outcome: Outcome,
}

pub(crate) fn copy_in(
    setup: &Setup,
    name: &str,
    files: &SkillFiles,
    replace: bool,
) -> ProjectResult<Copied> {
    let (outcome, name) = (copy_in_all(setup, &[(name, files)], replace)?, usable_name(name)?);
    Ok(Copied { path: setup.places.skills().join(&name), name, outcome })
}

pub(crate) fn copy_in_all(
    setup: &Setup,
    skills: &[(&str, &SkillFiles)],
    replace: bool,
) -> ProjectResult<Outcome> {
    let mut session = Session::open(setup, Needs::Lock)?;
    session.layout.check_skills()?;
    let existing = setup.own_skills();
    let mut transaction = Transaction::default();
    for (name, files) in skills {
        let name = usable_name(name)?;
        refuse_installed(&session, &name)?;
        if session.present().disabled.contains(&name) {
            session.outcome.warn(
                "disabled",
                format!("`{name}` is disabled; `skillhost why {name}` says how to show it"),
            );
        }
        let content = Some(Content::Files(checked(setup, &name, files, &mut session.outcome)?));
        let folder = session.layout.folder(&name, Shelf::Shared);
        let displaces = session.layout.guest_links.is_taken(&folder).then(|| folder.clone());
        let mut in_the_way = displaces.clone();
        for (_, path) in existing.iter().filter(|(other, _)| *other == name) {
            if real_path(path)? != real_path(&folder)? {
                in_the_way.get_or_insert(path.clone());
                transaction.evictions.push((name.clone(), session.layout.entry(path)?));
            }
        }
        if transaction.steps.iter().any(|step| step.name == name) {
            return Err(ProjectError::request(
                format!("two of the skills are named `{name}`"),
                "rename one of them",
            ));
        } else if let Some(path) = in_the_way.filter(|_| !replace) {
            return Err(ProjectError::Exists { name, path });
        }
        transaction.steps.push(Step {
            name,
            shelf: Shelf::Shared,
            content,
            displaces,
            disposable: None,
        });
    }
    if !transaction.evictions.is_empty()
        || transaction.steps.iter().any(|step| step.displaces.is_some())
    {
        ignore_private(&session.layout, &mut transaction);
    }
    session.commit(transaction, None)
}

/// The files under that name, if they make a skill within the limits.
fn checked(
    setup: &Setup,
    name: &str,
    files: &SkillFiles,
    outcome: &mut Outcome,
) -> ProjectResult<Files> {
    let (what, limits) = (format!("the skill `{name}`"), &setup.fetcher.context().limits);
    within_limit(&what, files.iter().count() as u64, "skill-files", limits.skill_files)?;
    within_limit(
        &what,
        files.iter().map(|(_, file)| file.bytes.len() as u64).sum(),
        "skill-bytes",
        limits.skill_bytes,
    )?;
    let skill_md = files
        .skill_md()
        .ok_or_else(|| Diagnostic::error("no-skill", format!("{what} has no SKILL.md")))?;
    let (header, warnings) = Header::parse(skill_md, Naming::Folder(name), limits)?;
    outcome.diagnostics.extend(warnings);
    Ok(if header.name == name { files_of(files) } else { named(files_of(files), name, limits) })
}

pub(crate) fn discard(setup: &Setup, path: &Path) -> ProjectResult<Outcome> {
    let mut session = Session::open(setup, Needs::Lock)?;
    let path = session.layout.entry(&setup.places.root().join(path))?;
    let is_it = |(_, found): &(String, PathBuf)| {
        session.layout.entry(found).is_ok_and(|found| found == path)
    };
    if let Some((name, _)) = setup.own_skills().into_iter().find(is_it) {
        forget_disabled(&mut session, vec![name])?;
    }
    let layout = &session.layout;
    if [&layout.skills, &layout.manifest, &layout.lock, &layout.private]
        .iter()
        .any(|ours| ours.starts_with(&path))
    {
        return Err(ProjectError::request(
            format!("{} is not a skill", path.display()),
            "name the skill's own folder or file",
        ));
    }
    let real = real_path(&path)?;
    if let Some(folder) =
        real.strip_prefix(&layout.skills).ok().and_then(|inner| inner.iter().next())
    {
        refuse_installed(&session, &folder.to_string_lossy())?;
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut transaction = Transaction { evictions: vec![(name, path)], ..Transaction::default() };
    ignore_private(layout, &mut transaction);
    session.commit(transaction, None)
}

fn refuse_installed(session: &Session, name: &str) -> ProjectResult<()> {
    let locked =
        || session.lock.skills().find(|(_, skill)| skill.name == name).map(|(pack, _)| &pack.name);
    let Some(pack) =
        session.receipts.skills.get(name).map(|receipt| &receipt.pack.name).or_else(locked)
    else {
        return Ok(());
    };
    Err(ProjectError::request(
        format!("`{name}` is installed from the pack `{pack}`"),
        format!("`skillhost remove {name}` removes it"),
    ))
}
