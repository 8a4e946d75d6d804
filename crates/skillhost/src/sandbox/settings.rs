//! What commands are granted.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use skillhost_format::{Manifest, SandboxBackend, SandboxTable};
use skillhost_system::Canonical;

use super::backend::Backend;
use super::paths::SYSTEM_PATH;
use super::readiness::Packages;
use crate::error::Error;
use crate::workspace::Workspace;

type Report = Arc<dyn Fn(&Packages) + Send + Sync>;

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
    pub(super) kind: Option<SandboxBackend>,
    pub(super) image: Option<String>,
    pub(super) folder: PathBuf,
    pub(super) network: bool,
    pub(super) git: bool,
    pub(super) variables: BTreeMap<OsString, OsString>,
    pub(super) read: Vec<PathBuf>,
    pub(super) write: Vec<PathBuf>,
    pub(super) toolchains: Vec<PathBuf>,
    pub(super) extra_packages: Vec<String>,
    pub(super) build: bool,
    pub(crate) auto_prepare: bool,
    pub(super) on_install: Option<Report>,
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
            kind: table.backend,
            image: table.image.clone(),
            toolchains: Vec::new(),
            extra_packages: Vec::new(),
            build: table.build,
            auto_prepare: table.auto_prepare,
            on_install: None,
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

    /// Lets commands and installers read an installation, such as one of pyenv's Pythons, and puts
    /// its `bin` first on their `PATH`.
    pub fn toolchain(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let folder = folder.canonical().unwrap_or(folder);
        self.toolchains.insert(0, folder.clone());
        self.allow_read(folder)
    }

    /// Gives commands one more package, which is installed when it is first needed. It is a Python
    /// requirement such as `pypdf>=5`, or after `npm:` an npm package such as `npm:docx@9`.
    pub fn with_package(mut self, package: impl Into<String>) -> Self {
        self.extra_packages.push(package.into());
        self
    }

    /// Whether installing may run a package's own code, with the network and the user's index
    /// settings. Without it, only wheels are taken and no npm script is run.
    pub fn allow_build(mut self, allow: bool) -> Self {
        self.build = allow;
        self
    }

    /// Whether a command first [prepares](Self::prepare) its skills. With it, a model that may run
    /// commands can cause an install.
    pub fn auto_prepare(mut self, allow: bool) -> Self {
        self.auto_prepare = allow;
        self
    }

    /// Reports each install as it starts.
    pub fn on_install(mut self, report: impl Fn(&Packages) + Send + Sync + 'static) -> Self {
        self.on_install = Some(Arc::new(report));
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

    /// Confines commands with this program from the `PATH`, in place of the first that works.
    pub fn use_backend(mut self, kind: SandboxBackend) -> Self {
        (self.backend, self.kind) = (None, Some(kind));
        self
    }

    /// Runs commands in containers of this image, unless bubblewrap was chosen. It is never pulled.
    pub fn image(mut self, name: impl Into<String>) -> Self {
        self.image = Some(name.into());
        self
    }

    /// Confines commands with a back end of your own.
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
            let toolchains =
                table.toolchains.iter().rev().map(resolve).filter(|path| path.exists());
            self = toolchains.collect::<Vec<_>>().into_iter().fold(self, Self::toolchain);
        }
        let bytes = |count: Option<u64>, unit: u64| count.map(|count| count.saturating_mul(unit));
        self.timeout = table.timeout_seconds.map_or(self.timeout, Duration::from_secs);
        self.memory_bytes = bytes(table.memory_mib, 1 << 20).unwrap_or(self.memory_bytes);
        self.output_bytes = bytes(table.output_kib, 1 << 10).unwrap_or(self.output_bytes);
        let sandbox = self.allow_network(table.network).allow_git(table.git);
        table.env.iter().fold(sandbox, |sandbox, name| sandbox.allow_var(name))
    }

    /// Where commands can leave a program. A `PATH` often reaches into the project, so one command
    /// could leave a `bwrap` for the next.
    pub(super) fn writable_folders(&self) -> Vec<PathBuf> {
        let folder = self.folder.canonical().ok().filter(|real| self.too_wide(real).is_none());
        let granted = self.write.iter().flat_map(|path| path.canonical());
        folder.into_iter().chain(granted).collect()
    }

    /// The manifests as they are now, so that a server sees what is added to `[needs]`.
    pub(super) fn current_manifests(&self) -> Arc<[Manifest; 2]> {
        match (self.workspace.manifest(), self.workspace.user_config()) {
            (Ok(manifest), Ok(user_config)) => Arc::new([manifest, user_config]),
            _ => Arc::clone(&self.manifests),
        }
    }

    /// The flags, each after a space, with which `prepare` installs for these commands.
    pub(crate) fn platform_flags(&self) -> String {
        let config = &self.manifests[1].sandbox;
        let kind = self.kind.filter(|kind| Some(*kind) != config.backend);
        let image = self.image.as_ref().filter(|image| Some(*image) != config.image.as_ref());
        let kind = kind.map(|kind| ("--backend", kind.name().to_owned()));
        let toolchains =
            self.toolchains.iter().rev().map(|path| ("--toolchain", path.display().to_string()));
        let flags =
            kind.into_iter().chain(image.map(|image| ("--image", image.clone()))).chain(toolchains);
        flags.map(|(flag, value)| format!(" {flag} {}", crate::text::quoted(&value))).collect()
    }

    /// A command's `PATH`, before any packages are added.
    pub(super) fn search_path(&self) -> String {
        let own = self.toolchains.iter().map(|folder| format!("{}/bin:", folder.display()));
        own.collect::<String>() + SYSTEM_PATH
    }

    /// Why a resolved path cannot be the working folder.
    pub(super) fn too_wide(&self, folder: &Path) -> Option<&'static str> {
        match folder.parent() {
            None => Some("it is the whole file system"),
            Some(_) => (self.home().as_deref() == Some(folder)).then_some("it is your home folder"),
        }
    }

    pub(super) fn home(&self) -> Option<PathBuf> {
        self.workspace.user()?.home.canonical().ok()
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
