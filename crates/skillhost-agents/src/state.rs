//! What is remembered for one user. It lies in their state folder, so no clone can bring it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skillhost::format::{Digest, decode};
use skillhost::{Hint, UserDirs};
use skillhost_system::atomic;

use crate::error::{Error, Result};

/// A change to any format here takes a new number.
const FOLDER: &str = "agents-v1";
/// How many of a workspace's hook errors are kept.
const MOST_ERRORS: usize = 20;

#[derive(Clone)]
pub(crate) struct State {
    folder: PathBuf,
}

/// What the user has asked for by hand.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Consents {
    /// The ids of the agents attached with `--global`.
    pub(crate) global: BTreeSet<String>,
    /// By [`key`] of the repository.
    repositories: BTreeMap<String, Consent>,
}

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Consent {
    /// The ids of the agents attached here.
    pub(crate) agents: BTreeSet<String>,
    /// The URLs and paths that were installed from here.
    pub(crate) sources: BTreeSet<String>,
    /// The lock whose sources were added last, so that a `sync` with nothing to do need not parse it.
    pub(crate) lock: Option<Digest>,
}

impl Consents {
    pub(crate) fn of(&mut self, repository: &Path) -> &mut Consent {
        self.repositories.entry(key(repository)).or_default()
    }

    pub(crate) fn is_attached_anywhere(&self, agent: &str) -> bool {
        self.global.contains(agent)
            || self.repositories.values().any(|it| it.agents.contains(agent))
    }
}

/// Something that went wrong in a hook, which has no way to say so at the time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HookError {
    /// When, in RFC 3339.
    pub time: String,
    /// The id of the agent that ran the hook.
    pub agent: String,
    /// The error's [code](skillhost::Hint::code).
    pub code: String,
    /// What failed. It never quotes a prompt.
    pub message: String,
}

impl State {
    pub(crate) fn of(user: &UserDirs) -> Self {
        Self { folder: user.state.join(FOLDER) }
    }

    /// Whether anything has ever been remembered.
    pub(crate) fn exists(&self) -> bool {
        self.folder.exists()
    }

    /// Whether this user has an agent attached, or has ever chosen a profile, anywhere.
    pub(crate) fn is_in_use(&self) -> Result<bool> {
        let is_attached = |all: Consents| {
            !all.global.is_empty() || all.repositories.values().any(|it| !it.agents.is_empty())
        };
        Ok(self.folder.join("profiles").exists() || is_attached(self.consents()?))
    }

    /// Makes other processes wait before they change an agent's settings or these records.
    pub(crate) fn lock(&self) -> Result<fs_err::File> {
        self.create()?;
        let file = fs_err::OpenOptions::new()
            .create(true)
            .read(true)
            .append(true)
            .open(self.folder.join("lock"))?;
        file.file().lock()?;
        Ok(file)
    }

    pub(crate) fn consents(&self) -> Result<Consents> {
        Ok(read(&self.folder.join("consents.json"))?.unwrap_or_default())
    }

    /// Call it under [`Self::lock`].
    pub(crate) fn change_consents(&self, change: impl FnOnce(&mut Consents)) -> Result {
        let old = self.consents()?;
        let mut new = old.clone();
        change(&mut new);
        new.repositories.retain(|_, consent| *consent != Consent::default());
        if new == old { Ok(()) } else { write(&self.folder.join("consents.json"), Some(&new)) }
    }

    pub(crate) fn profile(&self, workspace: &Path) -> Result<Option<String>> {
        read(&self.file("profiles", workspace))
    }

    pub(crate) fn set_profile(&self, workspace: &Path, name: Option<&str>) -> Result {
        write(&self.file("profiles", workspace), name.as_ref())
    }

    /// The record of what we have added to this settings file.
    pub(crate) fn receipt(&self, settings: &Path) -> PathBuf {
        self.file("receipts", settings)
    }

    /// The folder of what each chat has been told, which is created if need be.
    pub(crate) fn chats(&self) -> Result<PathBuf> {
        let chats = self.folder.join("chats");
        if !chats.is_dir() {
            self.create()?;
            fs_err::create_dir_all(&chats)?;
        }
        Ok(chats)
    }

    /// The latest errors of this workspace's hooks, oldest first.
    pub(crate) fn errors(&self, workspace: &Path) -> Vec<HookError> {
        let mut errors = logged(&self.error_log(workspace));
        errors.split_off(errors.len().saturating_sub(MOST_ERRORS))
    }

    pub(crate) fn error_log(&self, workspace: &Path) -> PathBuf {
        self.file("errors", workspace).with_extension("jsonl")
    }

    pub(crate) fn log(&self, workspace: &Path, agent: &str, error: &dyn Hint) -> Result {
        let path = self.error_log(workspace);
        self.create()?;
        fs_err::create_dir_all(self.folder.join("errors"))?;
        let mut errors = vec![HookError {
            time: format!("{:.0}", jiff::Timestamp::now()),
            agent: agent.to_owned(),
            code: error.code().to_owned(),
            message: error.to_string().chars().take(1_000).collect(),
        }];
        // Hooks run side by side, so they append, and only seldom does one start the file again.
        if logged(&path).len() >= 5 * MOST_ERRORS {
            errors.splice(..0, self.errors(workspace));
            fs_err::remove_file(&path)?;
        }
        let lines = errors.iter().flat_map(serde_json::to_string).map(|line| line + "\n");
        let mut file = fs_err::OpenOptions::new().create(true).append(true).open(path)?;
        Ok(file.write_all(lines.collect::<String>().as_bytes())?)
    }

    fn file(&self, kind: &str, about: &Path) -> PathBuf {
        self.folder.join(kind).join(key(about)).with_extension("json")
    }

    /// A receipt may quote settings that hold a key, so nobody else may look in.
    fn create(&self) -> Result {
        fs_err::create_dir_all(&self.folder)?;
        Ok(skillhost_system::set_mode(&self.folder, 0o700)?)
    }
}

/// A name for a path, whatever its length and its bytes.
pub(crate) fn key(path: &Path) -> String {
    Digest::of_path(path).hex()
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match fs_err::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        bytes => bytes?,
    };
    let damaged = |problem: String| Error::State { path: path.to_owned(), problem };
    let text = decode(&bytes).map_err(|error| damaged(error.to_string()))?;
    serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))
}

/// With `None`, the file is deleted.
pub(crate) fn write(path: &Path, value: Option<&impl Serialize>) -> Result {
    match value {
        Some(value) => {
            atomic::write(path, &serde_json::to_vec(value).map_err(std::io::Error::from)?)?
        }
        None if path.exists() => fs_err::remove_file(path)?,
        None => {}
    }
    Ok(())
}

fn logged(log: &Path) -> Vec<HookError> {
    let bytes = fs_err::read(log).unwrap_or_default();
    decode(&bytes).unwrap_or_default().lines().flat_map(serde_json::from_str).collect()
}
