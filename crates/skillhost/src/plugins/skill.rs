//! One skill of a plugin: listed from the manifest, and loaded on first use.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use skillhost_format::{Header, PluginKind, SkillFiles};

use super::folders;
use super::loader::Code;
use super::manifest::DeclaredSkill;
use super::protocol::Load;
use super::provider::Provider;
use crate::error::{Error, PluginError};
use crate::skill::PluginContent;
use crate::stamp::Stamp;
use crate::sync::lock;

/// How far a file's time may lag behind the clock. Some disks count in steps of two seconds.
const CLOCK_STEP: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub(crate) struct PluginSkill(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    provider: Arc<Provider>,
    index: usize,
    header: Header,
    loaded: Mutex<Option<Loaded>>,
    fingerprint: OnceLock<String>,
}

#[derive(Debug)]
struct Loaded {
    files: Arc<SkillFiles>,
    /// What a computed skill depends on, as each was then.
    inputs: Vec<(PathBuf, Version)>,
}

/// When a file was changed and how long it is, if it exists.
type Version = Option<(SystemTime, u64)>;

impl PluginSkill {
    pub(crate) fn new(provider: &Arc<Provider>, index: usize, header: Header) -> Self {
        let provider = Arc::clone(provider);
        Self(Arc::new(Shared {
            provider,
            index,
            header,
            loaded: Mutex::default(),
            fingerprint: OnceLock::new(),
        }))
    }

    pub(crate) fn header(&self) -> &Header {
        &self.0.header
    }

    pub(crate) fn declared(&self) -> &DeclaredSkill {
        &self.0.provider.manifest.skills[self.0.index]
    }

    /// The skill's files. The first use of any of a plugin's skills loads its dylib, and a computed
    /// skill is loaded again once something that it depends on has changed.
    pub(crate) fn files(&self) -> Result<Arc<SkillFiles>, PluginError> {
        if let Some(Loaded { files, inputs }) = &*lock(&self.0.loaded)
            && inputs.iter().all(|(path, then)| version(path) == *then)
        {
            return Ok(Arc::clone(files));
        }
        let started = SystemTime::now();
        let (files, paths) = self.load().map_err(|cause| PluginError::Faulty {
            id: self.0.provider.manifest.id.clone(),
            skill: self.header().name.clone(),
            cause,
        })?;
        let root = self.0.provider.workspace.as_deref().unwrap_or(Path::new(""));
        let paths = paths.iter().map(|path| root.join(path));
        let inputs: Vec<_> = paths.map(|path| (path.clone(), version(&path))).collect();
        // A file that changed about now may have done so after the plugin read it.
        let is_old = |time| started.duration_since(time).is_ok_and(|age| age > CLOCK_STEP);
        let is_settled =
            inputs.iter().all(|(_, version)| version.is_none_or(|(time, _)| is_old(time)));
        let files = Arc::new(files);
        *lock(&self.0.loaded) = is_settled.then(|| Loaded { files: Arc::clone(&files), inputs });
        Ok(files)
    }

    fn load(&self) -> Result<(SkillFiles, Vec<PathBuf>), String> {
        let (provider, name) = (&self.0.provider, &self.header().name);
        tracing::debug!(plugin = provider.manifest.id, skill = name, "asking a plugin for a skill");
        provider.check_registered()?;
        let load = Load { folder: &self.declared().folder, name, limits: &provider.limits };
        load.read(&provider.call(PluginKind::Skill, load.request(), load.max_bytes())?)
    }
}

fn version(path: &Path) -> Version {
    let found = path.metadata().ok()?;
    Some((found.modified().ok()?, found.len()))
}

impl PluginContent for PluginSkill {
    fn files(&self) -> Result<Arc<SkillFiles>, Error> {
        Ok(Self::files(self)?)
    }

    fn folder(&self) -> Result<Option<PathBuf>, Error> {
        let Provider { folders, manifest, .. } = &*self.0.provider;
        let Some(folders) = folders else { return Ok(None) };
        Ok(Some(folders::write(&folders.join(&manifest.id), &self.header().name, &*self.files()?)?))
    }

    fn fingerprint(&self) -> &str {
        self.0.fingerprint.get_or_init(|| {
            let code = match &self.0.provider.code {
                Some(Code::Dylib(dylib)) => dylib.sha256.hex(),
                _ => stamp(self.declared()).to_string(),
            };
            if self.is_computed() { code + &self.0.provider.config.digest().hex() } else { code }
        })
    }

    fn is_computed(&self) -> bool {
        self.declared().computed
    }
}

/// Changes when anything that is declared of the skill does.
fn stamp(skill: &DeclaredSkill) -> u64 {
    let stamp = Stamp::default().bytes(&skill.folder).bytes(&skill.revision).bytes(&skill.header);
    let stamp = stamp.bytes(skill.codex_policy.as_deref().unwrap_or_default());
    skill.files.iter().fold(stamp, Stamp::bytes).finish()
}
