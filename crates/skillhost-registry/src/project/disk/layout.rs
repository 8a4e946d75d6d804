//! A project's places with their links resolved, and kept inside a workspace that may be a
//! stranger's.

use std::io;
use std::path::{Component, Path, PathBuf};

use skillhost_format::Places;

use crate::project::ProjectError;
use crate::project::error::Result;

pub(in crate::project) struct Layout {
    pub root: PathBuf,
    pub manifest: PathBuf,
    pub lock: PathBuf,
    pub receipts: PathBuf,
    pub private: PathBuf,
    pub parked: PathBuf,
    pub staging: PathBuf,
    pub backups: PathBuf,
    pub busy: PathBuf,
    /// Call [`Layout::check_skills`] before touching it.
    pub skills: PathBuf,
    places: Places,
}

impl Layout {
    pub(in crate::project) fn of(places: &Places) -> Result<Self> {
        let private = real_path(&places.private())?;
        let layout = Self {
            root: real_path(places.root())?,
            manifest: real_path(&places.manifest())?,
            lock: real_path(&places.lock())?,
            receipts: real_path(&places.receipts())?,
            parked: real_path(&places.parked())?,
            backups: real_path(&places.backups())?,
            skills: real_path(&places.skills())?,
            staging: private.join("staging"),
            busy: private.join("busy"),
            private,
            places: places.clone(),
        };
        if !places.is_global() {
            layout.confine(&places.manifest())?;
            layout.confine(&places.lock())?;
            let own = [places.private(), places.receipts(), places.parked(), places.backups()];
            if let Some(link) =
                own.iter().chain([&layout.staging, &layout.busy]).find(|path| path.is_symlink())
            {
                let problem = "it is a link, and skillhost keeps its own files there";
                return Err(ProjectError::Unsafe { path: link.clone(), problem });
            }
        }
        Ok(layout)
    }

    pub(in crate::project) fn is_global(&self) -> bool {
        self.places.is_global()
    }

    pub(in crate::project) fn check_skills(&self) -> Result<()> {
        self.confine(&self.places.skills()).map(drop)
    }

    /// Where `path` really is. The user's own links lead where they like; a workspace's must stay
    /// in it, and away from git's hooks and config and from our own files.
    pub(in crate::project) fn confine(&self, path: &Path) -> Result<PathBuf> {
        let real = real_path(path)?;
        let is_git = |part: Component| part.as_os_str().eq_ignore_ascii_case(".git");
        let problem = match real.strip_prefix(&self.root) {
            _ if self.is_global() => return Ok(real),
            Err(_) => "it leads outside the workspace",
            Ok(inner) if inner.components().any(is_git) => "it leads into .git",
            Ok(_) if real.starts_with(&self.private) => "it leads into .skillhost",
            Ok(_) => return Ok(real),
        };
        Err(ProjectError::Unsafe { path: path.into(), problem })
    }

    /// Like [`Layout::confine`], but if `path` is itself a link, it is the link that is meant.
    pub(in crate::project) fn entry(&self, path: &Path) -> Result<PathBuf> {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if path.is_symlink() => Ok(self.confine(parent)?.join(name)),
            _ => self.confine(path),
        }
    }

    /// The folder of an installed skill.
    pub(in crate::project) fn folder(&self, name: &str, parked: bool) -> PathBuf {
        if parked { &self.parked } else { &self.skills }.join(name)
    }

    /// Where a file's next content waits, on the file's own file system.
    pub(super) fn pending(&self, file: &Path) -> PathBuf {
        let known =
            [(&self.manifest, "manifest"), (&self.lock, "lock"), (&self.receipts, "receipts")];
        let role = known.iter().find(|(known, _)| *known == file).map_or("file", |(_, role)| role);
        match self.is_global() {
            true => file.with_file_name(format!(".skillhost-{role}.pending")),
            false => self.staging.join(role),
        }
    }
}

/// Like `canonicalize`, for a path that may not exist yet, or may end in a dangling link.
pub(in crate::project) fn real_path(path: &Path) -> io::Result<PathBuf> {
    fn follow(path: &Path, links_left: u8) -> io::Result<PathBuf> {
        if let Ok(real) = path.canonicalize() {
            return Ok(real);
        }
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
            return Ok(path.into());
        };
        let mut real = follow(parent, links_left)?;
        if last == Component::ParentDir {
            real.pop();
            return Ok(real);
        }
        match (real.join(last).read_link(), links_left.checked_sub(1)) {
            (Err(_), _) => Ok(real.join(last)),
            (Ok(target), Some(left)) => follow(&real.join(target), left),
            (Ok(_), None) => Err(io::Error::other(format!("the link `{}` loops", path.display()))),
        }
    }
    // Few, since a link's target may name more links, and each is followed again.
    follow(&std::path::absolute(path)?, 4)
}
