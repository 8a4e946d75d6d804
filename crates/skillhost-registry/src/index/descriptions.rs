//! The descriptions that a registry leaves out, read from the skills themselves.
//!
//! The built-in registry lists other people's skills, and may not carry their words.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use skillhost_format::{Diagnostic, Header, Naming, is_skill_file};
use skillhost_system::atomic;

use super::release::{Location, Release};
use crate::cache::{Bucket, Cache};
use crate::context::Context;
use crate::error::{Result, SourceError};
use crate::git::{Git, Remote};
use crate::net::Net;
use crate::parallel::in_parallel;
use crate::tree::{Kind, Tree};

/// How long a search or a listing waits for descriptions, at most.
const PATIENCE: Duration = Duration::from_secs(10);
/// How many packs a warning names.
const PACKS_SHOWN: usize = 10;

/// By each skill's folder.
type Descriptions = BTreeMap<String, String>;

/// Fills in the descriptions that the releases lack. A warning names those that stay without.
pub(crate) fn describe(context: &Context, releases: &mut [Release]) -> Option<Diagnostic> {
    let mut wanted = Vec::new();
    for (place, release) in releases.iter_mut().enumerate() {
        let Some(job) = Job::of(release) else { continue };
        match job.cached(&context.cache) {
            Some(descriptions) => fill(release, descriptions),
            None => wanted.push((place, job)),
        }
    }
    if wanted.is_empty() {
        return None;
    }
    let patience = PATIENCE.min(context.silence());
    let late = format!("they did not arrive within {} s", patience.as_secs());
    let mut causes: BTreeMap<_, _> =
        wanted.iter().map(|(place, _)| (*place, late.clone())).collect();

    // The thread is not waited for. What it fetches too late is in the cache for the next time.
    let deadline = Instant::now() + patience;
    let (sender, receiver) = mpsc::channel();
    let cache = context.cache.for_one_command();
    let git =
        Git::new(Net::new(Context { cache, on_progress: Arc::new(|_| {}), ..context.clone() }));
    let fetch_all = move || {
        in_parallel(&wanted, |(place, job)| {
            if Instant::now() < deadline {
                _ = sender.send((*place, job.fetch(&git)));
            }
        })
    };
    if let Err(error) = thread::Builder::new().spawn(fetch_all) {
        causes.values_mut().for_each(|cause| *cause = error.to_string());
    }
    while let Ok((place, outcome)) =
        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        match outcome {
            Ok(descriptions) => {
                fill(&mut releases[place], descriptions);
                causes.remove(&place);
            }
            Err(SourceError::Offline { .. }) => {
                _ = causes.insert(place, "the network is off".into())
            }
            Err(error) => _ = causes.insert(place, error.to_string()),
        }
    }

    let cause = if context.offline { "the network is off" } else { causes.values().next()? };
    let mut packs: Vec<_> = causes.keys().map(|place| releases[*place].name.clone()).collect();
    if packs.len() > PACKS_SHOWN {
        let others = packs.split_off(PACKS_SHOWN).len();
        packs.push(format!("and {others} more"));
    }
    let message = format!(
        "the skills of {} are known only by name, without their descriptions: {cause}",
        packs.join(", ")
    );
    (!packs.is_empty()).then(|| Diagnostic::warning("no-descriptions", message))
}

fn fill(release: &mut Release, descriptions: Descriptions) {
    for skill in release.skills.iter_mut().filter(|skill| skill.description.is_none()) {
        skill.description = descriptions.get(&skill.path).filter(|text| !text.is_empty()).cloned();
    }
}

/// The skills of one commit whose descriptions are wanted.
struct Job {
    url: String,
    commit: String,
    folders: Vec<String>,
}

impl Job {
    fn of(release: &Release) -> Option<Self> {
        let Location::Git { git, commit, .. } = &release.source else { return None };
        let lacking = release.skills.iter().filter(|skill| skill.description.is_none());
        let folders: Vec<_> = lacking.map(|skill| skill.path.clone()).collect();
        (!folders.is_empty()).then(|| Self {
            url: git.clone(),
            commit: commit.to_lowercase(),
            folders,
        })
    }

    /// A commit never changes, so what was read from it is good for ever.
    fn file(&self, cache: &Cache) -> PathBuf {
        cache.entry(Bucket::Descriptions, &[&self.commit, &self.folders.join("\0")])
    }

    fn cached(&self, cache: &Cache) -> Option<Descriptions> {
        serde_json::from_slice(&std::fs::read(self.file(cache)).ok()?).ok()
    }

    /// Downloads the commit's folder listings and each `SKILL.md`, and nothing else.
    fn fetch(&self, git: &Git) -> Result<Descriptions> {
        let (context, remote) = (git.context(), Remote::open(git, &self.url)?);
        let descriptions = remote.healing(|| {
            let tree = Tree::of_commit(&remote, &self.commit)?;
            let mut files = Vec::new();
            for path in &self.folders {
                let Some(folder) = tree.find(path)?.filter(|it| it.kind == Kind::Folder) else {
                    continue;
                };
                if let Some(file) =
                    tree.entries(&folder)?.into_iter().find(|it| is_skill_file(it.name()))
                {
                    files.push((path, tree.follow(file)?));
                }
            }
            tree.prefetch(files.iter().map(|(_, file)| file))?;
            let mut descriptions = Descriptions::new();
            for (path, file) in files {
                let bytes =
                    match tree.read(&file, ("skill-md-bytes", context.limits.skill_md_bytes)) {
                        Err(SourceError::Limit { .. }) => continue,
                        bytes => bytes?,
                    };
                if let Ok((header, _)) =
                    Header::parse(&bytes, Naming::Folder("skill"), &context.limits)
                {
                    descriptions.insert(path.clone(), header.description);
                }
            }
            Ok(descriptions)
        })?;
        let json = serde_json::to_vec(&descriptions).map_err(std::io::Error::other)?;
        atomic::write_cached(&self.file(&context.cache), &json)?;
        Ok(descriptions)
    }
}
