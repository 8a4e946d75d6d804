//! Reading a settings file, and replacing it without losing what another program writes meanwhile.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skillhost_system::atomic::Replacement;
use skillhost_system::real_path;

use super::document::{Malformed, Parse};
use super::entry::Entry;
use super::receipt::{Receipt, Text};
use crate::error::{Error, Result};
use crate::state::{self, State};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Far more than any settings take. A clone can bring a file of any size.
const MOST_BYTES: u64 = 16 << 20;
const ATTEMPTS: usize = 5;

#[derive(Debug, Clone)]
pub(crate) struct SettingsFile {
    pub(crate) path: PathBuf,
    /// The workspace that it lies in, whose links a stranger may have made.
    workspace: Option<PathBuf>,
    /// The one file outside that workspace to which it may be a link.
    twin: Option<PathBuf>,
}

/// What a file says.
pub(crate) struct Settings {
    pub(crate) value: Value,
    /// Whether it is JSON with neither comments nor trailing commas.
    pub(crate) is_plain_json: bool,
}

impl SettingsFile {
    /// A file of the user's own, whose links they made.
    pub(crate) fn of_user(path: PathBuf) -> Self {
        Self { path, workspace: None, twin: None }
    }

    pub(crate) fn in_workspace(root: &Path, relative: &str) -> Self {
        Self { path: root.join(relative), workspace: Some(root.to_owned()), twin: None }
    }

    /// Lets it be a link to the user's settings for the same purpose.
    pub(crate) fn or_linked_to(self, twin: PathBuf) -> Self {
        Self { twin: Some(twin), ..self }
    }

    /// A file that is missing says nothing.
    pub(crate) fn read(&self) -> Result<Settings> {
        let (_, text) = self.text()?;
        let text = text.unwrap_or_default();
        let value = self.format()(&text).map_err(|cause| self.malformed(cause))?.value();
        let is_plain_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        Ok(Settings { value, is_plain_json })
    }

    /// The file that writing would replace. It need not exist.
    pub(crate) fn target(&self) -> Result<PathBuf> {
        let target = real_path(&self.path)?;
        let Some(root) = &self.workspace else { return Ok(target) };
        let is_git = |part: &std::ffi::OsStr| part.eq_ignore_ascii_case(".git");
        let is_inside = target.strip_prefix(root).is_ok_and(|inner| !inner.iter().any(is_git));
        if is_inside
            || self.twin.as_deref().is_some_and(|twin| real_path(twin).is_ok_and(|it| it == target))
        {
            Ok(target)
        } else {
            Err(Error::UnsafeLink { path: self.path.clone(), target })
        }
    }

    /// Its byte-order mark, if it has one, and its text.
    fn text(&self) -> Result<(&'static str, Text)> {
        let refuse =
            |problem: &str| self.malformed(Malformed { line: None, problem: problem.into() });
        match fs_err::metadata(&self.path) {
            Ok(found) if !found.is_file() => return Err(refuse("not a regular file")),
            Ok(found) if found.len() > MOST_BYTES => return Err(refuse("too large for settings")),
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(("", None)),
            Err(error) => return Err(error.into()),
        }
        let text = String::from_utf8(fs_err::read(&self.path)?)
            .map_err(|_| refuse("not valid UTF-8; save the file as UTF-8"))?;
        Ok(match text.strip_prefix(BYTE_ORDER_MARK) {
            Some(rest) => (BYTE_ORDER_MARK, Some(rest.to_owned())),
            None => ("", Some(text)),
        })
    }

    fn format(&self) -> Parse {
        match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("json") => super::json::parse,
            Some("toml") => super::toml::parse,
            _ => super::lines::parse,
        }
    }

    fn malformed(&self, Malformed { line, problem }: Malformed) -> Error {
        Error::Settings { path: self.path.clone(), line, problem }
    }
}

/// All that one owner should have in one file.
pub(crate) struct Change {
    pub(crate) file: SettingsFile,
    /// What the entries are for, such as the hooks, or one workspace's profile.
    pub(crate) owner: String,
    pub(crate) wanted: Vec<Entry>,
    /// Entries to take out even if it was a teammate who put them in.
    pub(crate) unwanted: Vec<Entry>,
}

struct Plan {
    target: PathBuf,
    before: (&'static str, Text),
    after: Text,
    receipt: Receipt,
    old_receipt: Receipt,
}

impl Change {
    pub(crate) fn new(file: SettingsFile, owner: impl Into<String>, wanted: Vec<Entry>) -> Self {
        Self { file, owner: owner.into(), wanted, unwanted: Vec::new() }
    }

    /// Fails if [`Self::apply`] would, and writes nothing.
    pub(crate) fn check(&self, state: &State) -> Result {
        self.plan(state).map(drop)
    }

    /// Says whether the file changed. Call it under [`State::lock`].
    pub(crate) fn apply(&self, state: &State) -> Result<bool> {
        for _ in 0..ATTEMPTS {
            let Some(Plan { target, before, after, mut receipt, old_receipt }) =
                self.plan(state)?
            else {
                return Ok(false);
            };
            let folder = target.parent().unwrap_or(&target);
            let is_changed = after != before.1;
            receipt.made_folder |= !folder.exists();
            if is_changed {
                let bytes = after.as_ref().map(|text| [before.0, text].concat());
                let staged =
                    bytes.map(|it| Replacement::new(&target, it.as_bytes())).transpose()?;
                if self.file.text()? != before {
                    continue;
                }
                staged.map_or_else(|| fs_err::remove_file(&target), Replacement::commit)?;
                if after.is_none() && receipt.made_folder {
                    // It stays if anything else is in it by now.
                    fs_err::remove_dir(folder).ok();
                }
            }
            if receipt != old_receipt {
                state::write(&state.receipt(&target), Some(&receipt).filter(|it| !it.is_empty()))?;
            }
            return Ok(is_changed);
        }
        Err(Error::Busy { path: self.file.path.clone() })
    }

    /// `None` if the file is no concern of ours, in which case it may be anything.
    fn plan(&self, state: &State) -> Result<Option<Plan>> {
        let target = match self.file.target() {
            Err(_) if self.wanted.is_empty() => return Ok(None),
            target => target?,
        };
        let old_receipt: Receipt = state::read(&state.receipt(&target))?.unwrap_or_default();
        if self.wanted.is_empty() && self.unwanted.is_empty() && !old_receipt.has_claim(&self.owner)
        {
            return Ok(None);
        }
        let (before, mut receipt) = (self.file.text()?, old_receipt.clone());
        receipt.adopt(&self.owner, &self.unwanted);
        let after = receipt.rewrite(self.file.format(), &before.1, &self.owner, &self.wanted);
        let after = after.map_err(|cause| self.file.malformed(cause))?;
        Ok(Some(Plan { target, before, after, receipt, old_receipt }))
    }
}
