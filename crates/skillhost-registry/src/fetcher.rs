//! The settings that every fetch shares.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, iter, panic, thread};

use skillhost_format::Limits;

use crate::cache::Cache;
use crate::error::Result;
use crate::git::{GitConfig, Refs, Route};
use crate::memo::Memo;
use crate::net::Credentials;
use crate::tree::Download;
use crate::{Progress, SourceError};

/// Fetches mostly wait, so there are far more of them at once than there are cores.
const PARALLEL_FETCHES: usize = 24;

/// Resolves sources, and fetches their skills into a cache that many processes may share.
///
/// It does nothing until asked, and may be called from any thread, those of an async runtime
/// included. It asks each server for its branches and tags once, so make a new one to see newer
/// versions.
#[derive(Clone)]
pub struct Fetcher {
    pub(crate) cache: Cache,
    pub(crate) base: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) offline: bool,
    pub(crate) variables: Arc<Variables>,
    pub(crate) session: Arc<Session>,
    on_progress: Arc<dyn Fn(&Progress) + Send + Sync>,
}

/// What a fetcher and its clones have learnt, by URL.
#[derive(Default)]
pub(crate) struct Session {
    git_config: OnceLock<GitConfig>,
    pub(crate) client: Memo<reqwest::blocking::Client>,
    pub(crate) credentials: Credentials,
    pub(crate) routes: Memo<Route>,
    pub(crate) refs: Memo<Arc<Refs>>,
    pub(crate) downloads: Memo<Download>,
}

impl Fetcher {
    /// A fetcher that keeps what it fetches in the folder `cache`.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: Cache::new(cache.into()),
            base: PathBuf::new(),
            limits: Limits::default(),
            offline: false,
            variables: Arc::default(),
            session: Arc::default(),
            on_progress: Arc::new(|_| {}),
        }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, session: Arc::default(), ..self }
    }

    /// With `true`, only the cache and this machine's files are read.
    pub fn offline(self, offline: bool) -> Self {
        Self { offline, ..self }
    }

    /// The environment to take tokens, proxies and git's configuration from, and to run `git` in.
    ///
    /// It is empty until this is called; most programs pass [`std::env::vars_os`].
    pub fn variables(
        self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self {
            variables: Arc::new(Variables(variables.collect())),
            session: Arc::default(),
            ..self
        }
    }

    /// Calls `on_progress` with each event.
    pub fn progress(self, on_progress: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Arc::new(on_progress), ..self }
    }

    /// The folder that relative paths start at, in place of the current one.
    pub fn relative_to(self, folder: impl Into<PathBuf>) -> Self {
        Self { base: folder.into(), ..self }
    }

    /// Runs `work` on many items at once, and returns the results in the items' order.
    pub(crate) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let worker = || {
            let claim = || {
                let index = next.fetch_add(1, Ordering::Relaxed);
                items.get(index).map(|item| (index, work(item)))
            };
            iter::from_fn(claim).collect::<Vec<_>>()
        };
        let mut results = thread::scope(|scope| {
            // Where the system grants fewer threads, those that there are do the rest.
            let helpers: Vec<_> = (1..items.len().min(PARALLEL_FETCHES))
                .map_while(|_| thread::Builder::new().spawn_scoped(scope, worker).ok())
                .collect();
            let mut results = worker();
            for helper in helpers {
                results
                    .extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
            }
            results
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    pub(crate) fn report(&self, progress: Progress) {
        (self.on_progress)(&progress);
    }

    pub(crate) fn warn(&self, message: String) {
        self.report(Progress::Warning { message: &message });
    }

    pub(crate) fn git_config(&self) -> &GitConfig {
        self.session.git_config.get_or_init(|| GitConfig::read(&self.variables))
    }

    pub(crate) fn silence(&self) -> Duration {
        // Deadlines are sums, which a huge limit would overflow.
        Duration::from_secs(self.limits.timeout_seconds.clamp(1, u32::MAX.into()))
    }

    pub(crate) fn check_pack_bytes(&self, what: &str, bytes: u64) -> Result<()> {
        within_limit(what, bytes, "pack-bytes", self.limits.pack_bytes)
    }

    pub(crate) fn check_pack_files(&self, what: &str, files: usize) -> Result<()> {
        within_limit(what, files as u64, "pack-files", self.limits.pack_files)
    }
}

impl fmt::Debug for Fetcher {
    /// Leaves out the variables, which hold tokens.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (formatter.debug_struct("Fetcher"))
            .field("cache", &self.cache)
            .field("offline", &self.offline)
            .finish_non_exhaustive()
    }
}

pub(crate) fn within_limit(what: &str, amount: u64, key: &'static str, most: u64) -> Result<()> {
    if amount > most {
        Err(SourceError::Limit { what: what.to_owned(), most, key })
    } else {
        Ok(())
    }
}

/// Environment variables. An empty one counts as unset.
#[derive(Default)]
pub(crate) struct Variables(BTreeMap<OsString, OsString>);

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
