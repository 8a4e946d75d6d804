//! One skill of a plugin: listed from the manifest, and loaded on first use.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use skillhost_format::{Header, Limits, SkillFiles};

use super::config::Config;
use super::folders;
use super::loader::Code;
use super::manifest::{DeclaredSkill, Manifest};
use super::protocol::{self, Load};
use crate::error::{Error, PluginError};
use crate::skill::PluginContent;
use crate::stamp::Stamp;

/// What the skills of one plugin share.
#[derive(Debug)]
pub(crate) struct Provider {
    pub(crate) manifest: Manifest,
    /// `None` unless it is approved, so that no slip elsewhere can run it.
    pub(crate) code: Option<Code>,
    pub(crate) workspace: Option<PathBuf>,
    pub(crate) config: Config,
    /// Where this workspace's copies of plugin skills go.
    pub(crate) folders: Option<PathBuf>,
    pub(crate) limits: Limits,
}

#[derive(Debug, Clone)]
pub(crate) struct PluginSkill(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    provider: Arc<Provider>,
    index: usize,
    header: Header,
    files: OnceLock<Arc<SkillFiles>>,
    fingerprint: OnceLock<String>,
}

impl PluginSkill {
    pub(crate) fn new(provider: &Arc<Provider>, index: usize, header: Header) -> Self {
        let provider = Arc::clone(provider);
        Self(Arc::new(Shared {
            provider,
            index,
            header,
            files: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }))
    }

    pub(crate) fn header(&self) -> &Header {
        &self.0.header
    }

    pub(crate) fn declared(&self) -> &DeclaredSkill {
        &self.0.provider.manifest.skills[self.0.index]
    }

    /// The skill's files. The first use of any of a plugin's skills loads its dylib.
    pub(crate) fn files(&self) -> Result<Arc<SkillFiles>, PluginError> {
        if let Some(files) = self.0.files.get() {
            return Ok(Arc::clone(files));
        }
        let files = self.load().map_err(|cause| PluginError::Faulty {
            id: self.0.provider.manifest.id.clone(),
            skill: self.header().name.clone(),
            cause,
        })?;
        Ok(Arc::clone(self.0.files.get_or_init(|| Arc::new(files))))
    }

    fn load(&self) -> Result<SkillFiles, String> {
        tracing::debug!(
            plugin = self.0.provider.manifest.id,
            skill = self.header().name,
            "asking a plugin for a skill"
        );
        let Provider { manifest, code, workspace, config, limits, .. } = &*self.0.provider;
        let code = code.as_ref().ok_or("it is not approved")?;
        protocol::check_registered(code, manifest, limits)?;
        let folder = &self.declared().folder;
        Load { folder, name: &self.header().name, workspace: workspace.as_deref(), config }
            .call(code, limits)
    }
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

    /// A computed skill has to be loaded to find out.
    fn fingerprint(&self) -> &str {
        self.0.fingerprint.get_or_init(|| match &self.0.provider.code {
            _ if self.declared().computed => {
                self.files().map(|files| files.digest().hex()).unwrap_or_default()
            }
            Some(Code::Dylib(dylib)) => dylib.sha256.hex(),
            _ => stamp(self.declared()).to_string(),
        })
    }
}

/// Changes when anything that is declared of the skill does.
fn stamp(skill: &DeclaredSkill) -> u64 {
    let stamp = Stamp::default().bytes(&skill.folder).bytes(&skill.revision).bytes(&skill.header);
    let stamp = stamp.bytes(skill.codex_policy.as_deref().unwrap_or_default());
    skill.files.iter().fold(stamp, Stamp::bytes).finish()
}
