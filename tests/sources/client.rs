//! One user's side of a fetch: a home, a cache and an environment.

use std::ffi::OsString;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use proptest::test_runner::{Config, RngSeed};
use skillhost_format::{Hint, Limits, Pin};
use skillhost_registry::plumbing::{Stored, Wanted};
use skillhost_registry::{Fetcher, Progress, Source, SourceError};
use tempfile::TempDir;

pub struct Client {
    home: TempDir,
    variables: Vec<(String, OsString)>,
    warnings: Arc<Mutex<Vec<String>>>,
    pub limits: Limits,
    pub offline: bool,
}

impl Client {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let variables = vec![
            ("HOME".into(), home.path().into()),
            ("PATH".into(), std::env::var_os("PATH").unwrap()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ];
        let (warnings, limits) = Default::default();
        Self { home, variables, warnings, limits, offline: false }
    }

    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Whatever works for this user is done by skillhost itself.
    pub fn without_git(self) -> Self {
        self.with("PATH", "")
    }

    pub fn with_git_config(self, text: &str) -> Self {
        fs::write(self.home().join(".gitconfig"), text).unwrap();
        self
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn cache(&self) -> PathBuf {
        self.home().join("cache")
    }

    /// As in a new run of a program, it remembers nothing but what is in the cache.
    pub fn fetcher(&self) -> Fetcher {
        let warnings = Arc::clone(&self.warnings);
        Fetcher::new(self.cache())
            .variables(self.variables.clone())
            .limits(self.limits.clone())
            .offline(self.offline)
            .relative_to(self.home())
            .progress(move |event| {
                if let Progress::Warning { message, .. } = event {
                    warnings.lock().unwrap().push(message.to_string());
                }
            })
    }

    pub fn take_warnings(&self) -> String {
        std::mem::take(&mut *self.warnings.lock().unwrap()).join("\n")
    }

    /// Fetches what a source stands for, as `add` does.
    pub fn get(&self, text: &str) -> Result<Fetched, SourceError> {
        let fetcher = self.fetcher();
        let source = fetcher.source(text)?;
        let pack = source.name();
        let (resolved, path, only) = match source {
            Source::Git { url, reference, path, skill, .. } => {
                (fetcher.resolve_git(&url, &reference, &pack)?, path, skill)
            }
            Source::Local(path) => (fetcher.resolve_local(&path)?, None, None),
            Source::Web(url) => (fetcher.resolve_web(&url)?, None, None),
            other => panic!("{other:?} needs a registry"),
        };
        let mut listed = fetcher.list(&resolved.pin, path.as_deref(), &pack)?;
        listed.retain(|skill| only.as_ref().is_none_or(|name| *name == skill.name));
        let wanted: Vec<_> = listed.iter().map(|skill| Wanted::new(&skill.path, None)).collect();
        let stored = fetcher.fetch(&resolved.pin, &wanted)?;
        let skills = listed.into_iter().zip(stored);
        let skills = skills.map(|(skill, stored)| (skill.name, skill.path, stored)).collect();
        Ok(Fetched { pin: resolved.pin, skills })
    }

    /// Fetches the same skills again, as `sync` does from a lock.
    pub fn restore(&self, old: &Fetched) -> Result<Vec<Stored>, SourceError> {
        let locked =
            |(_, path, stored): &(_, String, Stored)| Wanted::new(path, Some(stored.digest));
        self.fetcher().fetch(&old.pin, &old.skills.iter().map(locked).collect::<Vec<_>>())
    }
}

#[derive(Debug)]
pub struct Fetched {
    pub pin: Pin,
    /// Each skill's name, path in the source, and files.
    pub skills: Vec<(String, String, Stored)>,
}

impl Fetched {
    pub fn names(&self) -> Vec<&str> {
        self.skills.iter().map(|(name, ..)| name.as_str()).collect()
    }

    pub fn skill(&self, name: &str) -> &Stored {
        &self.skills.iter().find(|(other, ..)| other == name).unwrap().2
    }

    pub fn files(&self, name: &str) -> Vec<&str> {
        self.skill(name).files.iter().map(|file| file.path.as_str()).collect()
    }

    pub fn body(&self, name: &str) -> String {
        body(self.skill(name))
    }
}

/// The last line of a skill's `SKILL.md`.
pub fn body(skill: &Stored) -> String {
    let text = fs::read_to_string(skill.folder.join("SKILL.md")).unwrap();
    text.lines().last().unwrap().to_owned()
}

/// Asserts that this failed, with each of these words in the message or the hint.
#[track_caller]
pub fn assert_refused(outcome: Result<impl Debug, impl Hint>, words: &[&str]) {
    let error = outcome.unwrap_err();
    let text = format!("{error}\n{}", error.hint().unwrap_or_default());
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

/// Bytes that do not compress.
pub fn noise(length: usize) -> Vec<u8> {
    use sha2::{Digest, Sha256};
    (0..length / 32).flat_map(|block| Sha256::digest(block.to_le_bytes())).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
