//! The settings that every fetch shares.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use skillhost_format::Limits;

use crate::cache::Cache;
use crate::error::{Result, SourceError, within_limit};
use crate::progress::Progress;

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) cache: Cache,
    /// Where relative paths start.
    pub(crate) base: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) offline: bool,
    pub(crate) variables: Arc<Variables>,
    pub(crate) on_progress: Arc<dyn Fn(&Progress) + Send + Sync>,
}

impl Context {
    pub(crate) fn new(cache: PathBuf) -> Self {
        Self {
            cache: Cache::new(cache),
            base: PathBuf::new(),
            limits: Limits::default(),
            offline: false,
            variables: Arc::default(),
            on_progress: Arc::new(|_| {}),
        }
    }

    pub(crate) fn report(&self, progress: Progress) {
        (self.on_progress)(&progress);
    }

    pub(crate) fn warn(&self, message: String) {
        self.report(Progress::Warning { message: &message });
    }

    /// How long a server may say nothing before it is given up on.
    pub(crate) fn silence(&self) -> Duration {
        // A deadline is the present time plus this, and a huge limit would overflow that sum.
        Duration::from_secs(self.limits.timeout_seconds.clamp(1, u32::MAX.into()))
    }

    pub(crate) fn check_pack_bytes(&self, what: &str, bytes: u64) -> Result<()> {
        within_limit(what, bytes, "pack-bytes", self.limits.pack_bytes)
    }

    pub(crate) fn check_pack_files(&self, what: &str, files: usize) -> Result<()> {
        within_limit(what, files as u64, "pack-files", self.limits.pack_files)
    }

    /// Runs work that needs the network.
    pub(crate) fn online<T>(&self, url: &str, work: impl FnOnce() -> T) -> Result<T> {
        if self.offline {
            return Err(SourceError::Offline { url: url.to_owned() });
        }
        self.report(Progress::Started { url });
        let outcome = work();
        self.report(Progress::Finished { url });
        Ok(outcome)
    }
}

/// Environment variables. An empty one counts as unset.
#[derive(Default)]
pub(crate) struct Variables(pub(crate) BTreeMap<OsString, OsString>);

impl Variables {
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        let any_case =
            || self.iter().find(|(key, _)| cfg!(windows) && key.eq_ignore_ascii_case(name));
        let value = self.0.get(OsStr::new(name)).or_else(|| Some(any_case()?.1))?;
        (!value.is_empty()).then_some(value)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    pub(crate) fn git_config_count(&self) -> usize {
        self.text("GIT_CONFIG_COUNT")
            .and_then(|count| count.parse::<u16>().ok())
            .unwrap_or(0)
            .into()
    }
}
