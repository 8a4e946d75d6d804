//! The user's record of which code may run where. It lies in their own state, which no clone can write.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skillhost_format::{Digest, decode};

use crate::environment::UserDirs;
use crate::error::PluginError;

/// Version 2 has guards. It is written only if there are any, so that a release which would drop
/// them refuses the file instead.
const VERSION: u32 = 2;

/// Whether a plugin's code may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Approval {
    /// It is linked in, approved in code, or approved by the user as it is now.
    Granted,
    /// It was never approved here.
    Missing,
    /// It was approved here, but its file or its config has changed since.
    Changed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) id: String,
    /// `None` is every workspace. The key must be there, so that losing it cannot widen an approval.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) workspace: Option<String>,
    pub(crate) file: Digest,
    /// A digest, since a config may hold a secret.
    pub(crate) config: Digest,
    /// Each skill's revision then, to show what has changed since.
    pub(crate) skills: BTreeMap<String, String>,
    /// The guards that the user turned on. They stay on, whatever a manifest comes to say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) guards: Vec<String>,
}

impl Record {
    pub(crate) fn covers(&self, id: &str, workspace: Option<&str>) -> bool {
        self.id == id && (self.workspace.is_none() || self.workspace.as_deref() == workspace)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    approvals: T,
}

pub(crate) fn file(user: &UserDirs) -> PathBuf {
    user.state.join("plugin-approvals.json")
}

pub(crate) fn read(user: &UserDirs) -> Result<Vec<Record>, PluginError> {
    let path = file(user);
    let parse = || -> Result<_, Box<dyn std::error::Error>> {
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            bytes => bytes?,
        };
        let stored: Stored<serde_json::Value> = serde_json::from_str(&decode(&bytes)?)?;
        if !(1..=VERSION).contains(&stored.version) {
            return Err(format!(
                "it has version {}, and this skillhost knows up to version {VERSION}",
                stored.version
            )
            .into());
        }
        Ok(serde_json::from_value(stored.approvals)?)
    };
    parse().map_err(|cause| PluginError::Approvals { cause: cause.to_string(), path })
}

/// Changes the records under a lock, and replaces the file in one step.
#[cfg(feature = "registry")]
pub(crate) fn edit(
    user: &UserDirs,
    change: impl FnOnce(&mut Vec<Record>),
) -> Result<(), PluginError> {
    let _lock = super::folders::lock(&user.state, "plugin-approvals.lock")?;
    let before = read(user)?;
    let mut approvals = before.clone();
    change(&mut approvals);
    if approvals == before {
        return Ok(());
    }
    // The cache keeps a copy of each approved file, which goes with its last approval. Windows
    // refuses to delete one that is loaded, which is harmless.
    for gone in before.iter().filter(|old| approvals.iter().all(|kept| kept.file != old.file)) {
        std::fs::remove_file(super::folders::code_copy(
            &super::folders::code_cache(user),
            gone.file,
        ))
        .ok();
    }
    let version = if approvals.iter().all(|record| record.guards.is_empty()) { 1 } else { VERSION };
    let text = serde_json::to_string_pretty(&Stored { version, approvals })
        .map_err(std::io::Error::from)?;
    Ok(skillhost_system::atomic::write(&file(user), format!("{text}\n").as_bytes())?)
}
