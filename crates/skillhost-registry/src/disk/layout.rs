//! A project's places with their links resolved, and kept inside a workspace that may be a
//! stranger's.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillhost_format::Agent;
use skillhost_format::plumbing::Places;
use skillhost_system::real_path;
use skillhost_system::with_slashes;

use super::listing::GuestLinks;
use crate::context::Variables;
use crate::error::{ProjectError, ProjectResult};

/// Ends the name of the copy of a whole pack that agents are given.
pub(crate) const VIEW_SUFFIX: &str = ".view";

/// The folder that an installed skill lies in, which decides who finds it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shelf {
    /// `.agents/skills`, which agents read by themselves.
    #[default]
    Shared,
    Disabled,
    /// Its files are read-only there.
    OnDemand,
    /// The profile in use leaves it out.
    SetAside,
    /// Whole packs' parts and views, and never a skill.
    Packs,
}

impl Shelf {
    /// Those in skillhost's own folder, where no agent looks.
    pub(crate) const PRIVATE: [Self; 4] =
        [Self::Disabled, Self::OnDemand, Self::SetAside, Self::Packs];
}

pub(crate) struct Layout {
    pub root: PathBuf,
    pub manifest: PathBuf,
    pub lock: PathBuf,
    pub receipts: PathBuf,
    pub private: PathBuf,
    disabled: PathBuf,
    on_demand: PathBuf,
    set_aside: PathBuf,
    packs: PathBuf,
    pub staging: PathBuf,
    pub backups: PathBuf,
    pub busy: PathBuf,
    /// Call [`Layout::check_skills`] before touching it.
    pub skills: PathBuf,
    /// Our links to hand-written skills, which give way to anything that is installed.
    pub guest_links: GuestLinks,
    places: Places,
}

impl Layout {
    pub(crate) fn of(places: &Places) -> ProjectResult<Self> {
        let private = real_path(&places.private())?;
        let layout = Self {
            root: real_path(places.root())?,
            manifest: real_path(&places.manifest())?,
            lock: real_path(&places.lock())?,
            receipts: real_path(&places.receipts())?,
            disabled: real_path(&places.parked())?,
            on_demand: real_path(&places.on_demand())?,
            set_aside: real_path(&places.set_aside())?,
            packs: real_path(&places.packs())?,
            backups: real_path(&places.backups())?,
            skills: real_path(&places.skills())?,
            staging: private.join("staging"),
            busy: private.join("busy"),
            private,
            guest_links: GuestLinks::default(),
            places: places.clone(),
        };
        if !places.is_global() {
            layout.confine(&places.manifest())?;
            layout.confine(&places.lock())?;
            let own = [
                places.private(),
                places.receipts(),
                places.parked(),
                places.on_demand(),
                places.set_aside(),
                places.packs(),
                places.backups(),
            ];
            if let Some(link) =
                own.iter().chain([&layout.staging, &layout.busy]).find(|path| path.is_symlink())
            {
                let problem = "it is a link, and skillhost keeps its own files there";
                return Err(ProjectError::Unsafe { path: link.clone(), problem });
            }
        }
        Ok(layout)
    }

    pub(crate) fn is_global(&self) -> bool {
        self.places.is_global()
    }

    pub(crate) fn check_skills(&self) -> ProjectResult<()> {
        self.confine(&self.places.skills()).map(drop)
    }

    /// Where `path` really is. The user's own links lead where they like; a workspace's must stay
    /// in it, and away from git's hooks and config and from our own files.
    pub(crate) fn confine(&self, path: &Path) -> ProjectResult<PathBuf> {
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
    pub(crate) fn entry(&self, path: &Path) -> ProjectResult<PathBuf> {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if path.is_symlink() => Ok(self.confine(parent)?.join(name)),
            _ => self.confine(path),
        }
    }

    /// The folder of an installed skill.
    pub(crate) fn folder(&self, name: &str, shelf: Shelf) -> PathBuf {
        self.shelf(shelf).join(name)
    }

    pub(crate) fn shelf(&self, shelf: Shelf) -> &Path {
        match shelf {
            Shelf::Shared => &self.skills,
            Shelf::Disabled => &self.disabled,
            Shelf::OnDemand => &self.on_demand,
            Shelf::SetAside => &self.set_aside,
            Shelf::Packs => &self.packs,
        }
    }

    /// The copy of a whole pack that agents are given.
    pub(crate) fn view(&self, pack: &str) -> PathBuf {
        self.packs.join(format!("{pack}{VIEW_SUFFIX}"))
    }

    /// The folder of plugins' files. A team may commit it, and so it may be a link.
    pub(crate) fn plugins(&self) -> ProjectResult<PathBuf> {
        let folder = self.places.plugins();
        if self.is_global() || !folder.is_symlink() {
            return Ok(folder);
        }
        let problem = "a link leads it out of the workspace, or into .git";
        self.confine(&folder).map_err(|_| ProjectError::Unsafe { path: folder, problem })
    }

    /// A link's path as the receipts record it, so that the workspace can be moved.
    pub(crate) fn recorded_name(&self, link: &Path) -> String {
        with_slashes(link.strip_prefix(&self.root).unwrap_or(link))
    }

    /// Where `agent` reads skills here, if anywhere.
    pub(crate) fn agent(&self, agent: Agent, variables: &Variables) -> Option<PathBuf> {
        self.places.agent(agent, |name| variables.get(name).map(OsStr::to_owned))
    }

    /// Where the next content of the manifest, the lock or the receipts waits.
    pub(super) fn pending(&self, file: &Path) -> PathBuf {
        let known =
            [(&self.manifest, "manifest"), (&self.lock, "lock"), (&self.receipts, "receipts")];
        let role = known.iter().find(|(known, _)| *known == file).map_or("file", |(_, role)| role);
        self.waiting_place(file, role)
    }

    /// A place from which a rename reaches `file`. A user's config, state and home may each lie on
    /// a disk of its own, so there it is beside the file.
    pub(super) fn waiting_place(&self, file: &Path, role: &str) -> PathBuf {
        if self.is_global() {
            file.with_file_name(format!(".skillhost-{role}.pending"))
        } else {
            self.staging.join(role)
        }
    }
}
