//! What commands are granted.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use skillhost_format::{Manifest, SandboxTable};

use super::backend::Backend;
use super::bubblewrap::Bubblewrap;
use crate::error::{Error, SandboxError};
use crate::workspace::Workspace;

/// What commands may see and do. Cheap to clone, `Send + Sync`.
///
/// Only the user's config and the methods here grant anything; a skill or a workspace cannot.
#[derive(Clone)]
#[must_use]
pub struct Sandbox {
    pub(crate) workspace: Workspace,
    /// The workspace's manifest and the user's, for the roots that they name.
    pub(crate) manifests: Arc<[Manifest; 2]>,
    pub(super) backend: Option<Arc<dyn Backend>>,
    pub(super) folder: PathBuf,
    pub(super) network: bool,
    pub(super) git: bool,
    pub(super) variables: BTreeMap<OsString, OsString>,
    pub(super) read: Vec<PathBuf>,
    pub(super) write: Vec<PathBuf>,
    pub(crate) timeout: Duration,
    pub(super) memory_bytes: u64,
    pub(super) output_bytes: u64,
}

impl Workspace {
    /// A sandbox whose working folder is this workspace, with the grants of the user's config.
    pub fn sandbox(&self) -> Result<Sandbox, Error> {
        let user_config = self.user_config()?;
        let table = user_config.sandbox.clone();
        let sandbox = Sandbox {
            manifests: Arc::new([self.manifest()?, user_config]),
            workspace: self.clone(),
            backend: None,
            folder: self.root().to_owned(),
            network: false,
            git: false,
            variables: BTreeMap::new(),
            read: Vec::new(),
            write: Vec::new(),
            timeout: Duration::from_secs(120),
            memory_bytes: 2 << 30,
            output_bytes: 16 << 20,
        };
        Ok(sandbox.configured(&table))
    }
}

impl Sandbox {
    /// Sets the folder that commands see at `/workspace`, and may write to.
    pub fn working_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// Whether commands share the host's network, loopback included. An offline workspace's do not.
    pub fn allow_network(mut self, allow: bool) -> Self {
        self.network = allow;
        self
    }

    /// Whether commands may read `.git`, and so every skill that was ever committed.
    pub fn allow_git(mut self, allow: bool) -> Self {
        self.git = allow;
        self
    }

    /// Passes on a variable of the workspace's [`Environment`](crate::Environment), if it is set.
    pub fn allow_var(mut self, name: &str) -> Self {
        let value = self.workspace.environment().var(name);
        self.variables.extend(value.map(|value| (name.into(), value.to_owned())));
        self
    }

    /// Sets a variable.
    pub fn var(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Lets commands read a file or folder, at its own path.
    pub fn allow_read(mut self, path: impl Into<PathBuf>) -> Self {
        self.read.push(path.into());
        self
    }

    /// Lets commands change a file or folder, at its own path.
    pub fn allow_write(mut self, path: impl Into<PathBuf>) -> Self {
        self.write.push(path.into());
        self
    }

    /// How long a command may run. The default is two minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How much memory a command's processes may use together. The default is 2 GiB.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_bytes = bytes;
        self
    }

    /// How much a command may write to its two streams together. The default is 16 MiB.
    pub fn output_limit(mut self, bytes: u64) -> Self {
        self.output_bytes = bytes;
        self
    }

    /// Confines commands with this, in place of the [`Bubblewrap`] on the `PATH`.
    pub fn backend(mut self, backend: impl Backend + 'static) -> Self {
        self.backend = Some(Arc::new(backend));
        self
    }

    fn configured(mut self, table: &SandboxTable) -> Self {
        // A relative grant starts at the config folder. If it started at the current folder, a
        // cloned repository could decide what is granted.
        if let Some(user) = self.workspace.user() {
            let resolve = |path: &PathBuf| match path.strip_prefix("~") {
                Ok(below_home) => user.home.join(below_home),
                Err(_) => user.config.join(path),
            };
            // One config serves every machine, so it may name what this one lacks.
            self.read.extend(table.read.iter().map(resolve).filter(|path| path.exists()));
            self.write.extend(table.write.iter().map(resolve).filter(|path| path.exists()));
        }
        let bytes = |count: Option<u64>, unit: u64| count.map(|count| count.saturating_mul(unit));
        self.timeout = table.timeout_seconds.map_or(self.timeout, Duration::from_secs);
        self.memory_bytes = bytes(table.memory_mib, 1 << 20).unwrap_or(self.memory_bytes);
        self.output_bytes = bytes(table.output_kib, 1 << 10).unwrap_or(self.output_bytes);
        let sandbox = self.allow_network(table.network).allow_git(table.git);
        table.env.iter().fold(sandbox, |sandbox, name| sandbox.allow_var(name))
    }

    pub(super) fn chosen_backend(&self) -> Result<Arc<dyn Backend>, SandboxError> {
        if let Some(backend) = &self.backend {
            return Ok(Arc::clone(backend));
        }
        // A `PATH` often reaches into the project, where one command could leave a `bwrap` for the next.
        let folder = self.folder.canonicalize().ok().filter(|real| self.too_wide(real).is_none());
        let granted = self.write.iter().flat_map(|path| path.canonicalize());
        let writable: Vec<_> = folder.into_iter().chain(granted).collect();
        Ok(Arc::new(Bubblewrap::find(self.workspace.environment(), &writable)?))
    }

    /// Why a resolved path cannot be the working folder.
    pub(super) fn too_wide(&self, folder: &Path) -> Option<&'static str> {
        match folder.parent() {
            None => Some("it is the whole file system"),
            Some(_) => (self.home().as_deref() == Some(folder)).then_some("it is your home folder"),
        }
    }

    pub(super) fn home(&self) -> Option<PathBuf> {
        self.workspace.user()?.home.canonicalize().ok()
    }

    pub(crate) fn has_network(&self) -> bool {
        self.network && !self.workspace.is_offline()
    }
}

/// The values of variables are left out, since they are often secrets.
impl std::fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sandbox")
            .field("working_folder", &self.folder)
            .field("network", &self.has_network())
            .field("read", &self.read)
            .field("write", &self.write)
            .finish_non_exhaustive()
    }
}
