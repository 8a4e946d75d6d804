//! One command's view of a project, held under the process lock.

use std::io::ErrorKind;
use std::path::Path;

use fs_err as fs;
use skillhost_format::{Lock, Manifest, ManifestEditor, ProjectFileError, Receipts};

use super::disk::{Layout, ProcessLock, Transaction, recover};
use super::error::Result;
use super::resolve::{Packset, Resolver, dependencies_of, salvage};
use super::{Outcome, Project, ProjectError};
use crate::Progress;

pub(super) struct Session<'a> {
    pub(super) project: &'a Project,
    pub(super) layout: Layout,
    /// The manifest, with this command's edits.
    pub(super) manifest: Manifest,
    /// The lock as it was found.
    pub(super) lock: Lock,
    /// What is installed now.
    pub(super) receipts: Receipts,
    pub(super) outcome: Outcome,
    editor: ManifestEditor,
    /// What the editor held at first, which for a missing manifest is what the lock implies.
    unedited: Vec<u8>,
    manifest_file: Option<Vec<u8>>,
    lock_file: Option<Vec<u8>>,
    receipts_file: Option<Vec<u8>>,
    lock_is_sound: bool,
    _alone: ProcessLock,
}

/// How much a command needs of the lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Needs {
    Lock,
    /// One with merge-conflict markers will do.
    LockToRepair,
    NoLock,
}

impl Project {
    /// Runs a command that may write. It sees each server as it is now, not as it was last time.
    pub(super) fn write(
        &self,
        needs: Needs,
        command: impl FnOnce(Session) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let mut outcome = command(self.afresh().open(needs)?)?;
        outcome.diagnostics.extend((self.after_write)());
        Ok(outcome)
    }

    pub(super) fn afresh(&self) -> Self {
        let mut project = self.clone();
        project.fetcher.session = std::sync::Arc::default();
        project
    }

    pub(super) fn open(&self, needs: Needs) -> Result<Session<'_>> {
        let alone = ProcessLock::acquire(&self.places, &|| self.fetcher.report(Progress::Waiting))?;
        let mut outcome = Outcome::default();
        recover(&Layout::of(&self.places)?, &mut outcome)?;
        // Recovery may have put a stranger's link in the lock's place.
        let layout = Layout::of(&self.places)?;

        let manifest_file = read_filled(&layout.manifest)?;
        let bytes = manifest_file.as_deref().unwrap_or_default();
        let manifest = self.parse_manifest(bytes)?;
        let editor = ManifestEditor::parse(bytes).map_err(broken(&layout.manifest))?;

        let lock_file = read_filled(&layout.lock)?;
        let parsed =
            lock_file.as_deref().filter(|_| needs != Needs::NoLock || manifest_file.is_none());
        let (lock, lock_is_sound) = match parsed.map(|bytes| (bytes, Lock::parse(bytes))) {
            Some((bytes, Err(error)))
                if error.is_merge_conflict() && needs == Needs::LockToRepair =>
            {
                let sides = Lock::parse_conflicted(bytes).map_err(broken(&layout.lock))?;
                outcome.warn(
                    "lock-repaired",
                    "skillhost.lock held merge-conflict markers, and was repaired",
                );
                (salvage(self, &manifest, sides), false)
            }
            Some((_, lock)) => (lock.map_err(broken(&layout.lock))?, true),
            None => (Lock::default(), true),
        };

        let receipts_file = read(&layout.receipts)?;
        let receipts = receipts_file.as_deref().map(Receipts::parse).transpose();
        let receipts = receipts.map_err(broken(&layout.receipts))?.unwrap_or_default();

        let mut session = Session {
            project: self,
            layout,
            manifest,
            lock,
            receipts,
            outcome,
            editor,
            unedited: Vec::new(),
            manifest_file,
            lock_file,
            receipts_file,
            lock_is_sound,
            _alone: alone,
        };
        if session.manifest_file.is_none() {
            for (name, dependency) in dependencies_of(&session.lock) {
                session.edit(|editor| editor.set_dependency(&name, &dependency))?;
            }
        }
        session.unedited = session.editor.to_bytes();
        Ok(session)
    }

    pub(super) fn parse_manifest(&self, bytes: &[u8]) -> Result<Manifest> {
        let parse = if self.places.is_global() { Manifest::parse_user } else { Manifest::parse };
        parse(bytes).map_err(broken(&self.places.manifest()))
    }
}

impl Session<'_> {
    pub(super) fn has_manifest(&self) -> bool {
        self.manifest_file.is_some()
    }

    /// Fails if there is no manifest, no lock and nothing installed.
    pub(super) fn existing(self) -> Result<Self> {
        match (&self.manifest_file, &self.lock_file) {
            (None, None) if self.receipts.skills.is_empty() && !self.layout.manifest.exists() => {
                Err(ProjectError::NoManifest { path: self.project.places.manifest() })
            }
            _ => Ok(self),
        }
    }

    pub(super) fn edit<T>(&mut self, edit: impl FnOnce(&mut ManifestEditor) -> T) -> Result<T> {
        let value = edit(&mut self.editor);
        self.manifest = self.project.parse_manifest(&self.editor.to_bytes())?;
        Ok(value)
    }

    /// The manifest as it is now, to go back to.
    pub(super) fn checkpoint(&self) -> ManifestEditor {
        self.editor.clone()
    }

    /// Has a missing manifest written, under `heading`, even if nothing is added to it.
    pub(super) fn create_manifest(&mut self, heading: &str) -> Result<()> {
        let text = [heading.as_bytes(), &self.editor.to_bytes()].concat();
        self.editor = ManifestEditor::parse(&text).map_err(broken(&self.layout.manifest))?;
        Ok(())
    }

    /// The lock for the manifest as it now is.
    pub(super) fn resolve(&mut self, unlock: Packset, typed: &[String]) -> Result<Lock> {
        let resolver = Resolver::new(self.project, &self.manifest, &self.lock);
        let lock = resolver.unlock(unlock).typed(typed).resolve(&mut self.outcome.diagnostics)?;
        for (name, dependency) in &self.manifest.dependencies {
            let skills = || lock.packs.get(name).into_iter().flat_map(|pack| &pack.skills);
            for old in dependency.rename.keys() {
                if skills().all(|skill| skill.source_name() != old) {
                    let message =
                        format!("`rename` names `{old}`, which is not taken from `{name}`");
                    self.outcome.warn("unused-rename", message);
                }
            }
        }
        Ok(lock)
    }

    /// Writes whatever differs from what was found. `lock` is given once the skills match it.
    pub(super) fn commit(
        mut self,
        mut transaction: Transaction,
        lock: Option<&Lock>,
    ) -> Result<Outcome> {
        let manifest = self.editor.to_bytes();
        self.outcome.manifest_changed = manifest != self.unedited;
        transaction.manifest = self.outcome.manifest_changed.then_some(manifest);

        if let Some(lock) = lock {
            self.outcome.lock_changed = *lock != self.lock || !self.lock_is_sound;
            transaction.lock = self.outcome.lock_changed.then(|| self.lock_bytes(lock));
            self.receipts.set_lock(transaction.lock.as_deref().or(self.lock_file.as_deref()));
        }
        let has_receipts = self.receipts_file.is_some() || !self.receipts.skills.is_empty();
        let is_current = self.receipts_file == Some(self.receipts.to_bytes());
        if has_receipts
            && !(is_current && transaction.steps.is_empty() && transaction.links.is_empty())
        {
            transaction.receipts = Some(self.receipts);
        }
        transaction.commit(&self.layout, &mut self.outcome)?;
        Ok(self.outcome)
    }

    fn lock_bytes(&self, lock: &Lock) -> Vec<u8> {
        let crlf = self.lock_file.as_ref().is_some_and(|old| old.contains(&b'\r'));
        if crlf { lock.to_string().replace('\n', "\r\n") } else { lock.to_string() }.into_bytes()
    }
}

/// A file's content, if it exists. A pipe or a device in its place is an error, not a wait.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(Some(fs::read(path)?)),
        Ok(_) => Err(ProjectError::Unsafe { path: path.into(), problem: "it is not a plain file" }),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Like [`read`], but an empty file counts as none: a sandbox leaves those where it mounts.
pub(super) fn read_filled(path: &Path) -> Result<Option<Vec<u8>>> {
    Ok(read(path)?.filter(|bytes| !bytes.is_empty()))
}

pub(super) fn broken(path: &Path) -> impl FnOnce(ProjectFileError) -> ProjectError {
    move |cause| ProjectError::File { path: path.into(), cause }
}
