//! Editing a skill's `SKILL.md` without losing what someone else wrote to it meanwhile.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use skillhost_format::{
    Diagnostic, Digest, Document, Limits, Strictness, decode, is_skill_file, lint,
};
use skillhost_registry::host::{Merged, OUR_MARKER, merge_lines, unified_diff};
use skillhost_system::atomic::Replacement;
use skillhost_system::canonicalize;

use crate::catalog::Catalog;
use crate::error::{AuthoringError, Error};
use crate::skill::{Content, OnDisk, Shape, Skill};

/// A skill's `SKILL.md`, opened for its author, from [`Catalog::edit`] or [`Catalog::edit_file`].
#[derive(Debug)]
pub struct Draft<'a> {
    catalog: &'a Catalog,
    skill: Option<&'a Skill>,
    disk: OnDisk,
    pub(super) bytes: Vec<u8>,
    text: String,
}

/// An edit beside what someone else wrote to the file meanwhile, from [`Draft::compare`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// What they changed, as the hunks of a unified diff.
    pub hunks: String,
    /// The text with both changes. Where they overlap, it has both between git's markers.
    pub merged: String,
    /// Whether they overlap nowhere.
    pub is_clean: bool,
}

impl Catalog {
    /// Opens the file of one of this catalog's skills.
    ///
    /// This is for the user alone: it opens hidden and shadowed skills too, since an edit is often
    /// the cure for that.
    pub fn edit<'a>(&'a self, skill: &'a Skill) -> Result<Draft<'a>, Error> {
        let disk = on_disk(skill)?.clone();
        let bytes = self.bytes_of(&disk)?;
        let not_text =
            |error| Diagnostic::error("encoding", format!("{error}")).in_file(&disk.path);
        let text = decode(&bytes).map_err(not_text)?.into_owned();
        Ok(Draft { catalog: self, skill: Some(skill), disk, bytes, text })
    }

    /// Opens a skill by its file, which may also be one of [`Catalog::unloadable`].
    pub fn edit_file(&self, path: &Path) -> Result<Draft<'_>, Error> {
        if let Some(skill) = self.all().iter().find(|skill| skill.path() == Some(path)) {
            return self.edit(skill);
        }
        // Discovery kept no record of where a link led, and it may lead to any file by now.
        if path.is_symlink() || self.unloadable().all(|other| other != path) {
            return Err(AuthoringError::NotASkill { path: path.into() }.into());
        }
        let real = canonicalize(path)?;
        let is_main = path.file_name().and_then(|name| name.to_str()).is_some_and(is_skill_file);
        let shape = if is_main { Shape::Folder } else { Shape::Loose };
        let disk = OnDisk::new(path.into(), &real, real.parent().unwrap_or(&real), shape);
        let bytes = self.bytes_of(&disk)?;
        // Bytes that are not text may be the very fault, so they are marked for the author to retype.
        let text = decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned();
        Ok(Draft { catalog: self, skill: None, disk, bytes, text })
    }

    /// The files that would be skills, but for an error among [`Catalog::diagnostics`].
    #[doc(hidden)]
    pub fn unloadable(&self) -> impl Iterator<Item = &Path> {
        let errors = self.diagnostics().iter().filter(|found| found.is_error());
        errors.filter_map(|error| error.path.as_deref()).filter(|path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        })
    }

    fn bytes_of(&self, disk: &OnDisk) -> Result<Vec<u8>, Error> {
        let (bytes, most) = (disk.skill_md(self.limits())?, self.limits().skill_md_bytes);
        if bytes.len() as u64 > most {
            let what = format!("the size of `{}`", disk.path.display());
            return Err(Error::Limit { what, most, key: "skill-md-bytes" });
        }
        Ok(bytes)
    }
}

impl<'a> Draft<'a> {
    /// The skill, unless its file fails to load.
    pub fn skill(&self) -> Option<&'a Skill> {
        self.skill
    }

    /// The text when it was opened.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Stands for the file's content when it was opened. [`Self::save`] asks for it.
    pub fn revision(&self) -> Digest {
        Digest::of_bytes(&self.bytes)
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

    /// Compares this text with `base`, an earlier one from which `edited` was made.
    pub fn compare(&self, base: &str, edited: &str) -> Result<Comparison, Error> {
        // Otherwise a line that is added at the end would also change the one before it.
        let [base, edited, theirs] = [base, edited, &self.text]
            .map(|text| format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n')));
        let hunks = unified_diff(&base, &theirs).map_err(io::Error::other)?;
        Ok(match merge_lines(&base, &edited, &theirs).map_err(io::Error::other)? {
            Merged::Clean(merged) => Comparison { hunks, merged, is_clean: true },
            Merged::Conflicted(merged) => Comparison { hunks, merged, is_clean: false },
        })
    }

    /// Replaces the file, if it is still at `revision`, and returns the skill's name.
    ///
    /// Text that would not load, would take another skill's name, or would rename an installed
    /// skill is refused. The file keeps its line endings and permissions, and is UTF-8 afterwards.
    /// [`Workspace::save_skill`](crate::Workspace::save_skill) also heeds the workspace's settings.
    pub fn save(&self, text: &str, revision: Digest) -> Result<String, Error> {
        static SAVING: Mutex<()> = Mutex::new(());

        let name = self.name_in(text)?;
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

    /// The name that the skill has with this text, if the text may be saved.
    pub(super) fn name_in(&self, text: &str) -> Result<String, Error> {
        let name = self.parse(text)?.header.name;
        let marker = |text: &str| text.lines().position(|line| line == OUR_MARKER);
        if let (Some(index), None) = (marker(text), marker(&self.text)) {
            return Err(AuthoringError::Unsettled { line: index + 1 }.into());
        }
        let refusal = match self.skill.map(|skill| (skill, skill.name().to_owned())) {
            Some((skill, name)) if skill.is_on_demand() => AuthoringError::ReadOnly { name },
            Some((_, old)) if old == name => return Ok(name),
            Some((skill, name)) if let Some(pack) = skill.pack() => {
                AuthoringError::RenamesInstalled { name, pack: pack.into() }
            }
            Some(_) if self.catalog.named(&name).is_ok() => AuthoringError::Taken { name },
            _ => return Ok(name),
        };
        Err(refusal.into())
    }

    fn limits(&self) -> &Limits {
        self.catalog.limits()
    }
}

/// The files of a skill that can be edited.
pub(super) fn on_disk(skill: &Skill) -> Result<&OnDisk, AuthoringError> {
    match &skill.descriptor().content {
        Content::Disk(disk) => Ok(disk),
        _ => Err(AuthoringError::NoFile { name: skill.name().into() }),
    }
}
