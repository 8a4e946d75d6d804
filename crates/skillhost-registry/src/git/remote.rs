//! One repository, wherever it is, and the cheapest way to each of its objects.

use std::path::PathBuf;
use std::sync::Arc;

use git2::{ErrorCode, Odb, Oid, Repository, RepositoryOpenFlags};

use super::client::Git;
use super::objects::{Want, full_id, is_commit_id};
use super::refs::Refs;
use crate::address::check_git_url;
use crate::cache::Bucket;
use crate::error::{Result, SourceError};

/// Servers cap the size of a request.
const BLOBS_PER_REQUEST: usize = 20_000;

#[derive(Clone)]
pub(crate) struct Remote {
    git: Git,
    pub(crate) url: String,
    /// The git folder of a repository on this machine.
    local: Option<PathBuf>,
    /// The folder that holds `objects`.
    home: PathBuf,
}

impl Remote {
    pub(crate) fn open(git: &Git, url: &str) -> Result<Self> {
        let url = git.net.credentials().extract(url);
        check_git_url(&url)?;
        let (local, home) = match git.net.local_repository(&url) {
            Some(path) => {
                let repository = open(&url, &path)?;
                (Some(repository.path().to_owned()), repository.commondir().to_owned())
            }
            None => (None, git.context().cache.entry(Bucket::Git, &[&url])),
        };
        Ok(Self { git: git.clone(), url, local, home })
    }

    pub(crate) fn is_local(&self) -> bool {
        self.local.is_some()
    }

    pub(crate) fn refs(&self) -> Result<Arc<Refs>> {
        if let Some(path) = &self.local {
            let refs = local_refs(&open(&self.url, path)?);
            return refs.map(Arc::new).map_err(|error| self.damaged(&error));
        }
        self.git.refs(&self.url)
    }

    /// The objects that are here now. It notices packs that arrive later.
    pub(crate) fn objects(&self) -> Result<Odb<'static>> {
        let objects = self.home.join("objects");
        if !self.is_local() {
            fs_err::create_dir_all(objects.join("pack"))?;
        }
        let open = || {
            let odb = Odb::new()?;
            odb.add_disk_alternate(&objects.to_string_lossy())?;
            Ok(odb)
        };
        open().map_err(|error| self.damaged(&error))
    }

    pub(crate) fn repository(&self) -> Result<Repository> {
        Repository::from_odb(self.objects()?).map_err(|error| self.damaged(&error))
    }

    /// Makes sure that the commit with this full or short id is here, with its trees.
    pub(crate) fn commit(&self, id: &str) -> Result<Oid> {
        let find = || -> Result<Option<Oid>> {
            match self.repository()?.find_commit_by_prefix(id) {
                Ok(commit) => Ok(Some(commit.id())),
                Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
                Err(error) if error.code() == ErrorCode::Ambiguous => {
                    Err(SourceError::invalid(id, "several commits begin so"))
                }
                Err(error) => Err(self.damaged(&error)),
            }
        };
        let missing = || SourceError::NoSuchReference {
            url: self.url.clone(),
            wanted: format!("commit {id}"),
            existing: Vec::new(),
        };
        if !is_commit_id(id) {
            return Err(missing());
        }
        if self.is_local() {
            return find()?.ok_or_else(missing);
        }
        let _alone = self.git.context().cache.lock(&self.home)?;
        if let Some(commit) = find()? {
            return Ok(commit);
        }
        let at_tip = || -> Result<Option<Oid>> {
            Ok(self.refs()?.tips().find(|tip| tip.to_string().starts_with(id)))
        };
        let full = full_id(id).map_or_else(at_tip, |full| Ok(Some(full)))?;
        // Some servers hand out only the tips of their refs.
        let history = Want::History { blobs: false };
        self.fetch_first(full.map(Want::Trees).into_iter().chain([history]))?;
        find()?.ok_or_else(missing)
    }

    /// Makes sure that these files of a commit are here.
    pub(crate) fn blobs(&self, commit: Oid, mut blobs: Vec<Oid>) -> Result<()> {
        if self.is_local() {
            return Ok(());
        }
        let _alone = self.git.context().cache.lock(&self.home)?;
        blobs.sort_unstable();
        blobs.dedup();
        for blobs in blobs.chunks(BLOBS_PER_REQUEST) {
            let objects = self.objects()?;
            let is_missing = |id: &Oid| !objects.exists_ext(*id, git2::OdbLookupFlags::NO_REFRESH);
            let missing: Vec<_> = blobs.iter().copied().filter(is_missing).collect();
            if !missing.is_empty() {
                let history = Want::History { blobs: true };
                self.fetch_first([Want::Blobs(&missing), Want::Snapshot(commit), history])?;
            }
        }
        Ok(())
    }

    /// Whether a branch or a tag leads to the commit, so that the server will keep it.
    pub(crate) fn reaches(&self, commit: Oid) -> Result<bool> {
        let refs = self.refs()?;
        if refs.tips().any(|tip| tip == commit) {
            return Ok(true);
        } else if !self.is_local() && refs.tips().next().is_some() {
            self.objects()?;
            self.fetch_first([Want::History { blobs: false }])?;
        }
        let repository = self.repository()?;
        Ok(refs.tips().any(|tip| repository.graph_descendant_of(tip, commit).unwrap_or(false)))
    }

    /// Runs `read`; if the cached objects turn out damaged, drops them and runs it once more.
    pub(crate) fn healing<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        match read() {
            Err(error @ SourceError::Damaged { .. })
                if !self.is_local() && !self.git.context().offline =>
            {
                self.git.context().warn(format!("{error}; fetching them again"));
                let alone = self.git.context().cache.lock(&self.home)?;
                self.git.context().cache.discard(&self.home)?;
                drop(alone);
                read()
            }
            outcome => outcome,
        }
    }

    pub(crate) fn damaged(&self, error: &git2::Error) -> SourceError {
        SourceError::damaged(&self.url, error)
    }

    /// Fetches the first of these that the server does not refuse.
    fn fetch_first<'a>(&self, wants: impl IntoIterator<Item = Want<'a>>) -> Result<()> {
        let packs = self.home.join("objects/pack");
        let mut outcome = Ok(());
        for want in wants {
            outcome = self.git.ask(
                &self.url,
                |server| server.fetch(&self.git.net, want, &packs),
                |git| git.fetch(want, &packs),
            );
            if !matches!(
                outcome,
                Err(SourceError::Git { .. } | SourceError::Status { status: 400, .. })
            ) {
                break;
            }
        }
        outcome
    }
}

fn open(url: &str, path: &std::path::Path) -> Result<Repository> {
    let open = |path| Repository::open_ext(path, RepositoryOpenFlags::NO_SEARCH, [""; 0]);
    open(path.to_owned())
        .or_else(|error| open(path.with_added_extension("git")).map_err(|_| error))
        .map_err(|error| {
            SourceError::unreadable(url, format!("is not a git repository: {}", error.message()))
        })
}

fn local_refs(repository: &Repository) -> Result<Refs, git2::Error> {
    let mut refs = Refs::default();
    let head = repository.find_reference("HEAD")?;
    refs.head_target = head.symbolic_target()?.map(str::to_owned);
    for reference in repository.references()?.chain([Ok(head)]) {
        let reference = reference?;
        if let (Ok(name), Ok(commit)) = (reference.name(), reference.peel_to_commit()) {
            refs.insert(name, commit.id());
        }
    }
    Ok(refs)
}
