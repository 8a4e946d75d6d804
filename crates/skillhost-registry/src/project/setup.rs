//! What a project is given once, and every command works with.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use semver::Version;
use skillhost_format::plumbing::Places;
use skillhost_format::{Diagnostic, Digest, Lock, Manifest, Receipts, VersionRange};
use skillhost_system::real_path;

use crate::error::{ProjectError, ProjectResult, Result};
use crate::fetcher::Fetcher;
use crate::paths::{read_file, read_filled};
use crate::plan::Guests;
use crate::resolve::Scope;

/// The program that discovers and gates the skills which a project installs.
///
/// An installer knows only of packs, and yet shares its folders with hand-written skills and those
/// of plugins. It asks these questions about them, and only while it holds the project's lock.
pub trait Host: Send + Sync {
    /// The skills that are here already, as names and their folders or files, so that a new one
    /// cannot shadow them.
    fn own_skills(&self) -> Vec<(String, PathBuf)>;

    /// Those of `names` that are known to be one skill's alone, hidden or not, and whatever its origin.
    fn without_namesakes(&self, names: Vec<String>) -> Vec<String>;

    /// The names of the installed skills that the gate lets through; `None` if that is unknown.
    fn usable(&self, _profile: Option<&str>) -> Option<HashSet<String>> {
        None
    }

    /// What agents should see beside the installed skills, now that a command has written its changes.
    /// `profile` is the one in use, if any.
    fn guests(&self, profile: Option<&str>) -> Result<Guests, Diagnostic>;

    /// The file that is used for the plugin with this id, if there is one.
    fn plugin_file(&self, _id: &str) -> Option<PluginFile> {
        None
    }

    /// The version that Cargo takes for a crate within `range`, and its checksum.
    fn newest_crate(
        &self,
        _name: &str,
        _range: Option<&VersionRange>,
    ) -> Result<(Version, Digest), String> {
        Err("this program has no plugins".into())
    }
}

/// A plugin's file, as the host found it.
pub struct PluginFile {
    /// Its hash.
    pub sha256: Digest,
    /// The commit, or the crate's checksum, that it was built from on this machine.
    pub built_from: Option<String>,
}

#[derive(Clone)]
pub(super) struct Setup {
    pub(super) places: Places,
    pub(super) fetcher: Fetcher,
    pub(super) user: Arc<Manifest>,
    pub(super) state: Option<PathBuf>,
    pub(super) host: Option<Arc<dyn Host>>,
    pub(super) consent: Consent,
}

/// What the caller has agreed to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Consent {
    #[default]
    Anything,
    /// It only reports what it would do.
    Nothing,
    /// It goes ahead if its new lock has this digest.
    Plan(Digest),
}

impl Setup {
    pub(super) fn scope<'a>(&'a self, manifest: &'a Manifest) -> Scope<'a> {
        let (places, state) = (Some(&self.places), self.state.as_deref());
        Scope { fetcher: &self.fetcher, manifest, user: &self.user, places, state }
    }

    /// Without a host, only a folder of the same name is noticed.
    pub(super) fn own_skills(&self) -> Vec<(String, PathBuf)> {
        self.host.as_ref().map(|host| host.own_skills()).unwrap_or_default()
    }

    /// The manifest as it is now. One file is replaced whole, so reading it needs no lock.
    pub(super) fn manifest(&self) -> ProjectResult<Manifest> {
        self.parse_manifest(&read_filled(&self.places.manifest())?.unwrap_or_default())
    }

    pub(super) fn lock(&self) -> ProjectResult<Lock> {
        let path = self.places.lock();
        let Some(bytes) = read_filled(&path)? else { return Ok(Lock::default()) };
        Lock::parse(&bytes).map_err(ProjectError::broken(&path))
    }

    pub(super) fn receipts(&self) -> ProjectResult<Receipts> {
        let path = self.places.receipts();
        let Some(bytes) = read_file(&path)? else { return Ok(Receipts::default()) };
        Receipts::parse(&bytes).map_err(ProjectError::broken(&path))
    }

    pub(super) fn parse_manifest(&self, bytes: &[u8]) -> ProjectResult<Manifest> {
        let path = self.places.manifest();
        if self.places.is_global() {
            return Manifest::parse_user(bytes).map_err(ProjectError::broken(&path));
        }
        Manifest::parse(bytes).map_err(ProjectError::broken(&path))?.enclosed(
            &real_path(self.places.root())?,
            self.fetcher.context().variables.get(skillhost_system::HOME).map(Path::new),
            |folder| folder.join(".git").exists(),
            |folder| {
                let path = folder.join(Manifest::FILE_NAME);
                let parsed = read_filled(&path)?.map(|bytes| Manifest::parse(&bytes));
                parsed.transpose().map_err(ProjectError::broken(&path))
            },
        )
    }
}
