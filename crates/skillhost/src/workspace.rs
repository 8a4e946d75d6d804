//! A project folder, seen by one user on one machine.
//!
//! This is only the paths and settings, which catalogs and sandboxes take as input. The modules
//! above add the operations.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use skillhost_format::plumbing::Places;
use skillhost_format::{Diagnostic, Manifest, Profile, ProjectFileError};
#[cfg(feature = "registry")]
use skillhost_registry::Progress;
use skillhost_system::{Canonical, canonicalize};

use crate::environment::{Environment, UserDirs};
use crate::error::Error;
#[cfg(feature = "plugins")]
use crate::isolation::Isolation;
use crate::members::members_of;

/// A project folder with its manifest, and the settings that everything done in it shares.
///
/// It holds paths only; files are read when they are asked for.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    /// The folders from where the search started up to the root, which is not among them.
    pub(crate) packages: Vec<PathBuf>,
    user: Option<UserDirs>,
    environment: Environment,
    offline: bool,
    #[cfg(feature = "plugins")]
    pub(crate) isolation: Option<Isolation>,
    #[cfg(feature = "registry")]
    pub(crate) on_progress: Option<OnProgress>,
}

impl Workspace {
    /// The nearest folder upward with a `skillhost.toml`, else the git root, else `start` itself.
    ///
    /// The home folder is not taken for the workspace of the folders below it. Skills in the folders
    /// on the way up, such as a monorepo's packages, count as the workspace's.
    pub fn find(start: impl AsRef<Path>) -> Result<Self, Error> {
        let start = Self::at(start)?;
        let home = std::env::home_dir().and_then(|home| home.canonical().ok());
        let root = root_above(&start.root, home.as_deref());
        tracing::debug!(root = %root.display(), "found the workspace");
        let packages = start.root.ancestors().take_while(|folder| *folder != root);
        Ok(Self {
            root: root.to_owned(),
            packages: packages.map(Path::to_owned).collect(),
            ..start
        })
    }

    /// Exactly this folder.
    pub fn at(root: impl AsRef<Path>) -> Result<Self, Error> {
        let root = canonicalize(root.as_ref())?;
        if !root.is_dir() {
            let message = format!("`{}` is not a folder", root.display());
            return Err(io::Error::new(ErrorKind::NotADirectory, message).into());
        }
        Ok(Self {
            root,
            packages: Vec::new(),
            user: None,
            environment: Environment::current(),
            offline: false,
            #[cfg(feature = "plugins")]
            isolation: None,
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

    /// Runs plugins' dylibs in child processes, for every catalog and command of this workspace.
    #[cfg(feature = "plugins")]
    #[must_use]
    pub fn with_isolation(mut self, isolation: Isolation) -> Self {
        self.isolation = Some(isolation);
        self
    }

    /// How dylibs are run, unless they are loaded into this process.
    #[cfg(feature = "plugins")]
    pub fn isolation(&self) -> Option<&Isolation> {
        self.isolation.as_ref()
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

    /// Reads the workspace's manifest, with what it inherits as a member of a monorepo. With no such
    /// file it is empty.
    pub fn manifest(&self) -> Result<Manifest, Error> {
        let read = |folder: &Path| read_manifest(folder.join(Manifest::FILE_NAME), Manifest::parse);
        read(&self.root)?.unwrap_or_default().enclosed(
            &self.root,
            self.environment.var(skillhost_system::HOME).map(Path::new),
            |folder| folder.join(".git").exists(),
            read,
        )
    }

    /// The workspaces that the manifest lists under `[workspace]`, sorted, with this one's settings.
    pub fn members(&self) -> Result<Vec<Self>, Error> {
        let (members, _) = members_of(&self.root, &self.manifest()?);
        Ok(members.into_iter().map(|root| self.moved_to(root)).collect())
    }

    /// The workspaces that list this one as a member, nearest first, with this one's settings.
    pub fn member_of(&self) -> Result<Vec<Self>, Error> {
        Ok(self.manifest()?.roots().map(|root| self.moved_to(root.folder.clone())).collect())
    }

    /// Every workspace that `sync`, `verify` and `outdated` cover when they are run in this one: the
    /// roots that it inherits from, outermost first, then itself, then its members.
    pub fn covered(&self) -> Result<Vec<Self>, Error> {
        let above = self.member_of()?.into_iter().rev();
        Ok(above.chain([self.clone()]).chain(self.members()?).collect())
    }

    /// A warning for each entry of `[workspace] members` that matches no folder with a manifest.
    #[doc(hidden)]
    pub fn unmatched_members(&self) -> Result<Vec<Diagnostic>, Error> {
        Ok(members_of(&self.root, &self.manifest()?).1)
    }

    fn moved_to(&self, root: PathBuf) -> Self {
        Self { root, packages: Vec::new(), ..self.clone() }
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

fn root_above<'a>(start: &'a Path, home: Option<&Path>) -> &'a Path {
    let holds = |folder: &Path, name| folder.join(name).exists();
    // A home gets a manifest from a forgotten `--global`, and a `.git` from its dotfiles.
    let below_home = start.ancestors().take_while(|folder| Some(*folder) != home);
    let holding = |name| below_home.clone().find(|folder| holds(folder, name));
    // With both it is a checkout that serves as a home, as in many containers.
    let is_checkout = |folder: &&Path| holds(folder, Manifest::FILE_NAME) && holds(folder, ".git");
    holding(Manifest::FILE_NAME)
        .or_else(|| holding(".git"))
        .or_else(|| start.ancestors().find(is_checkout))
        .unwrap_or(start)
}

pub(crate) fn profiles(manifest: &Manifest, user_config: &Manifest) -> BTreeMap<String, Profile> {
    user_config.profiles.clone().into_iter().chain(manifest.profiles.clone()).collect()
}

pub(crate) fn user_config(user: Option<&UserDirs>) -> Result<Manifest, Error> {
    match user {
        Some(user) => {
            Ok(read_manifest(user.places().manifest(), Manifest::parse_user)?.unwrap_or_default())
        }
        None => Ok(Manifest::default()),
    }
}

fn read_manifest(
    path: PathBuf,
    parse: fn(&[u8]) -> Result<Manifest, ProjectFileError>,
) -> Result<Option<Manifest>, Error> {
    let bytes = read_optional(&path)?;
    tracing::trace!(path = %path.display(), exists = bytes.is_some(), "read a manifest");
    bytes.map(|bytes| parse(&bytes).map_err(|cause| Error::Manifest { path, cause })).transpose()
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
