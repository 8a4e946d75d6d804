//! A project folder, seen by one user on one machine.
//!
//! This is only the paths and settings, which catalogs and sandboxes take as input. The modules
//! above add the operations.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use skillhost_format::{Manifest, Places, Profile, ProjectFileError};
#[cfg(feature = "registry")]
use skillhost_registry::Progress;

use crate::environment::{Environment, UserDirs};
use crate::error::Error;

/// A project folder with its manifest, and the settings that everything done in it shares.
///
/// It holds paths only; files are read when they are asked for.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    user: Option<UserDirs>,
    environment: Environment,
    offline: bool,
    #[cfg(feature = "registry")]
    pub(crate) on_progress: Option<OnProgress>,
}

impl Workspace {
    /// The nearest folder upward with a `skillhost.toml`, else the git root, else `start` itself.
    pub fn find(start: impl AsRef<Path>) -> Result<Self, Error> {
        let start = Self::at(start)?;
        let holding = |name| start.root.ancestors().find(|folder| folder.join(name).exists());
        let root = holding(Manifest::FILE_NAME).or_else(|| holding(".git")).unwrap_or(&start.root);
        tracing::debug!(root = %root.display(), "found the workspace");
        Ok(Self { root: root.to_owned(), ..start })
    }

    /// Exactly this folder.
    pub fn at(root: impl AsRef<Path>) -> Result<Self, Error> {
        let root = fs_err::canonicalize(root.as_ref())?;
        if !root.is_dir() {
            let message = format!("`{}` is not a folder", root.display());
            return Err(io::Error::new(ErrorKind::NotADirectory, message).into());
        }
        Ok(Self {
            root,
            user: None,
            environment: Environment::current(),
            offline: false,
            #[cfg(feature = "registry")]
            on_progress: None,
        })
    }

    /// Adds the user's config, plugins and cache.
    #[must_use]
    pub fn with_user(mut self, user: UserDirs) -> Self {
        self.user = Some(user);
        self
    }

    /// Replaces the process's environment.
    #[must_use]
    pub fn with_environment(mut self, environment: Environment) -> Self {
        self.environment = environment;
        self
    }

    /// Forbids the network, so that only what is cached can be installed.
    #[must_use]
    pub fn with_offline(mut self, offline: bool) -> Self {
        self.offline = offline;
        self
    }

    /// Reports every fetch that is made for this workspace, and every wait for another process.
    #[cfg(feature = "registry")]
    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(OnProgress(std::sync::Arc::new(report)));
        self
    }

    /// The folder, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The user's folders, if they were given.
    pub fn user(&self) -> Option<&UserDirs> {
        self.user.as_ref()
    }

    /// The variables and the operating system.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Whether the network is forbidden.
    pub fn is_offline(&self) -> bool {
        self.offline
    }

    /// Where the workspace keeps its files.
    pub fn places(&self) -> Places {
        Places::workspace(&self.root)
    }

    /// Reads the workspace's manifest. With no such file it is empty.
    pub fn manifest(&self) -> Result<Manifest, Error> {
        read_manifest(self.places().manifest(), Manifest::parse)
    }

    /// Reads the user's config. With no user or no such file it is empty.
    pub fn user_config(&self) -> Result<Manifest, Error> {
        user_config(self.user())
    }

    /// The profiles that can be chosen here. The workspace's replace the user's of the same name.
    pub fn profiles(&self) -> Result<BTreeMap<String, Profile>, Error> {
        Ok(profiles(&self.manifest()?, &self.user_config()?))
    }
}

#[cfg(feature = "registry")]
#[derive(Clone)]
pub(crate) struct OnProgress(pub(crate) std::sync::Arc<dyn Fn(&Progress) + Send + Sync>);

#[cfg(feature = "registry")]
impl std::fmt::Debug for OnProgress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("OnProgress")
    }
}

pub(crate) fn profiles(manifest: &Manifest, user_config: &Manifest) -> BTreeMap<String, Profile> {
    user_config.profiles.clone().into_iter().chain(manifest.profiles.clone()).collect()
}

pub(crate) fn user_config(user: Option<&UserDirs>) -> Result<Manifest, Error> {
    match user {
        Some(user) => read_manifest(user.places().manifest(), Manifest::parse_user),
        None => Ok(Manifest::default()),
    }
}

fn read_manifest(
    path: PathBuf,
    parse: fn(&[u8]) -> Result<Manifest, ProjectFileError>,
) -> Result<Manifest, Error> {
    let bytes = read_optional(&path)?;
    tracing::trace!(path = %path.display(), exists = bytes.is_some(), "read a manifest");
    match bytes {
        Some(bytes) => parse(&bytes).map_err(|cause| Error::Manifest { path, cause }),
        None => Ok(Manifest::default()),
    }
}

/// Reads a project file that may not exist. Only a regular file is read, because a cloned
/// repository could make it a link to a device that never ends.
pub(crate) fn read_optional(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs_err::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs_err::read(path).map(Some),
        Ok(_) => Err(io::Error::other(format!("`{}` is not a regular file", path.display()))),
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}
