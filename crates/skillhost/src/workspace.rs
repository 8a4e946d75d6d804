//! A project folder, seen by one user on one machine.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use skillhost_format::{Manifest, Places, ProjectFileError};

use crate::{Catalog, CatalogBuilder, Environment, Error, UserDirs};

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
    pub(crate) on_progress: Option<crate::packs::OnProgress>,
}

impl Workspace {
    /// The nearest folder upward with a `skillhost.toml`, else the git root, else `start` itself.
    pub fn find(start: impl AsRef<Path>) -> Result<Self, Error> {
        let start = Self::at(start)?;
        let holding = |name| start.root.ancestors().find(|folder| folder.join(name).exists());
        let root = holding(Manifest::FILE_NAME).or_else(|| holding(".git")).unwrap_or(&start.root);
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

    /// Starts a catalog of this workspace's skills.
    pub fn catalog(&self) -> CatalogBuilder {
        Catalog::builder().workspace(self.clone())
    }
}

pub(crate) fn user_config(user: Option<&UserDirs>) -> Result<Manifest, Error> {
    user.map_or(Ok(Manifest::default()), |user| {
        read_manifest(user.places().manifest(), Manifest::parse_user)
    })
}

fn read_manifest(
    path: PathBuf,
    parse: fn(&[u8]) -> Result<Manifest, ProjectFileError>,
) -> Result<Manifest, Error> {
    match read_optional(&path)? {
        Some(bytes) => parse(&bytes).map_err(|cause| Error::Manifest { path, cause }),
        None => Ok(Manifest::default()),
    }
}

/// Reads a project file that may not exist. A clone can link it to a device that never ends.
pub(crate) fn read_optional(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs_err::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs_err::read(path).map(Some),
        Ok(_) => Err(io::Error::other(format!("`{}` is not a regular file", path.display()))),
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}
