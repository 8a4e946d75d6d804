//! Editing a skill's `SKILL.md` without losing what someone else wrote to it meanwhile.

use std::path::Path;
use std::sync::Mutex;

use skillhost_format::{Diagnostic, Digest, Document, Limits, Strictness, decode, lint};
use skillhost_registry::atomic::Replacement;

use crate::catalog::Catalog;
use crate::error::{AuthoringError, Error};
use crate::skill::{Content, OnDisk, Skill};

/// A skill's `SKILL.md`, opened for its author, from [`Catalog::edit`].
#[derive(Debug)]
pub struct Draft<'a> {
    catalog: &'a Catalog,
    skill: &'a Skill,
    disk: &'a OnDisk,
    text: String,
    revision: Digest,
}

impl Catalog {
    /// Opens the file of one of this catalog's skills.
    ///
    /// This is for the user alone: it opens hidden and shadowed skills too, since an edit is often
    /// the cure for that.
    pub fn edit<'a>(&'a self, skill: &'a Skill) -> Result<Draft<'a>, Error> {
        let disk = on_disk(skill)?;
        let limits = &skill.descriptor().limits;
        let bytes = disk.skill_md(limits)?;
        if bytes.len() as u64 > limits.skill_md_bytes {
            let what = format!("the size of `{}`", disk.path.display());
            return Err(Error::Limit { what, most: limits.skill_md_bytes, key: "skill-md-bytes" });
        }
        let not_text =
            |error| Diagnostic::error("encoding", format!("{error}")).in_file(&disk.path);
        let text = decode(&bytes).map_err(not_text)?.into_owned();
        Ok(Draft { catalog: self, skill, disk, text, revision: Digest::of_bytes(&bytes) })
    }
}

impl Draft<'_> {
    /// The text when it was opened.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Stands for the file's content when it was opened. [`Self::save`] asks for it.
    pub fn revision(&self) -> Digest {
        self.revision
    }

    /// The file that is written, with links resolved.
    pub fn path(&self) -> &Path {
        self.disk.real_file()
    }

    /// The paths of the skill's files, sorted.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        self.disk.files(self.limits())
    }

    /// How the skill would be read with this text.
    pub fn parse(&self, text: &str) -> Result<Document, Diagnostic> {
        Document::parse(text.as_bytes(), self.disk.naming(), self.limits())
    }

    /// What `check` would report of the skill with this text.
    pub fn lint(&self, text: &str) -> Result<Vec<Diagnostic>, Error> {
        Ok(lint(
            text.as_bytes(),
            self.disk.naming(),
            &self.files()?,
            Strictness::Lenient,
            self.limits(),
        ))
    }

    /// Replaces the file, if it is still at `revision`, and returns the skill's name.
    ///
    /// Text that would not load, or would take another skill's name, is refused. The file keeps its
    /// line endings and permissions, and is UTF-8 afterwards.
    pub fn save(&self, text: &str, revision: Digest) -> Result<String, Error> {
        static SAVING: Mutex<()> = Mutex::new(());

        let name = self.parse(text)?.header.name;
        if name != self.skill.name() && self.catalog.named(&name).is_ok() {
            return Err(AuthoringError::Taken { name }.into());
        }
        let text = text.replace("\r\n", "\n");
        let text = if self.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
        // Longer line endings may have taken it past the limit.
        self.parse(&text)?;

        let path = self.path();
        let replacement = Replacement::new(path, text.as_bytes())?;

        // Other editors take no lock, so the file is compared at the last moment.
        let _alone = SAVING.lock();
        if Digest::of_bytes(&self.disk.skill_md(self.limits())?) != revision {
            return Err(AuthoringError::Changed { path: path.into() }.into());
        }
        replacement.commit()?;
        Ok(name)
    }

    fn limits(&self) -> &Limits {
        &self.skill.descriptor().limits
    }
}

/// The files of a skill that can be edited.
pub(super) fn on_disk(skill: &Skill) -> Result<&OnDisk, AuthoringError> {
    match &skill.descriptor().content {
        Content::Disk(disk) => Ok(disk),
        _ => Err(AuthoringError::NoFile { name: skill.name().into() }),
    }
}
