//! Skills that belong to no pack.

use std::path::{Path, PathBuf};

use serde::Serialize;
use skillhost_format::{Diagnostic, Header, Naming, SkillFiles};

use super::usable;
use crate::fetcher::within_limit;
use crate::project::disk::{Content, Files, Step, Transaction, files_of, is_taken, real_path};
use crate::project::error::Result;
use crate::project::install::{ignore_private, named};
use crate::project::session::{Needs, Session};
use crate::project::{Outcome, Project, ProjectError};

/// A skill that [`Project::copy_in`] wrote.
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

impl Project {
    /// Writes a skill that is then the user's own, whole or not at all.
    ///
    /// With `replace`, a hand-written skill of that name goes to a backup. An installed one is
    /// never replaced.
    #[doc(hidden)]
    pub fn copy_in(&self, name: &str, files: &SkillFiles, replace: bool) -> Result<Copied> {
        let (outcome, name) = (self.copy_in_all(&[(name, files)], replace)?, usable(name)?);
        Ok(Copied { path: self.places.skills().join(&name), name, outcome })
    }

    /// Like [`Project::copy_in`], for several skills: all of them, or none.
    #[doc(hidden)]
    pub fn copy_in_all(&self, skills: &[(&str, &SkillFiles)], replace: bool) -> Result<Outcome> {
        self.write(Needs::Lock, |mut session| {
            session.layout.check_skills()?;
            let existing = (self.find_skills)();
            let mut transaction = Transaction::default();
            for (name, files) in skills {
                let name = usable(name)?;
                session.refuse_installed(&name)?;
                let content =
                    Some(Content::Files(self.checked(&name, files, &mut session.outcome)?));
                let folder = session.layout.folder(&name, false);
                let displaces = is_taken(&folder);
                let mut in_the_way = displaces.then(|| folder.clone());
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
                    parked: false,
                    content,
                    displaces,
                    disposable: None,
                });
            }
            if !transaction.evictions.is_empty()
                || transaction.steps.iter().any(|step| step.displaces)
            {
                ignore_private(&session.layout, &mut transaction);
            }
            session.commit(transaction, None)
        })
    }

    /// The files under that name, if they make a skill within the limits.
    fn checked(&self, name: &str, files: &SkillFiles, outcome: &mut Outcome) -> Result<Files> {
        let (what, limits) = (format!("the skill `{name}`"), &self.fetcher.limits);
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

    /// Moves a hand-written skill's folder or file to a backup. Of a link, only the link moves.
    #[doc(hidden)]
    pub fn discard(&self, path: &Path) -> Result<Outcome> {
        self.write(Needs::Lock, |session| {
            let layout = &session.layout;
            let path = layout.entry(&self.places.root().join(path))?;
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
                session.refuse_installed(&folder.to_string_lossy())?;
            }
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let mut transaction =
                Transaction { evictions: vec![(name, path)], ..Transaction::default() };
            ignore_private(layout, &mut transaction);
            session.commit(transaction, None)
        })
    }
}

impl Session<'_> {
    fn refuse_installed(&self, name: &str) -> Result<()> {
        let locked =
            || self.lock.skills().find(|(_, skill)| skill.name == name).map(|(pack, _)| &pack.name);
        let Some(pack) =
            self.receipts.skills.get(name).map(|receipt| &receipt.pack.name).or_else(locked)
        else {
            return Ok(());
        };
        Err(ProjectError::request(
            format!("`{name}` is installed from the pack `{pack}`"),
            format!("`skillhost remove {name}` removes it"),
        ))
    }
}
