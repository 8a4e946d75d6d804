use std::collections::BTreeMap;
use std::path::PathBuf;

use semver::Version;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::agent::Agent;
use super::dependency::Dependency;
use super::error::{ProjectFileError, from_toml, text_of};
use super::members::WorkspaceTable;
use super::needs::NeedsTable;
use super::plugin_kind::PluginKind;
use super::policy::Policy;
use super::profile::Profile;
use super::range::VersionRange;
use super::requirement::PackRequirement;
use crate::limits::Limits;
use crate::name::normalize_item_name;

const ON_CONFLICT: &str = "finish the merge in this file, then run `skillhost sync`";

/// A `skillhost.toml`: a workspace's, or the user's own config.
///
/// ```
/// # use skillhost_format::Manifest;
/// let manifest = Manifest::parse(b"[dependencies]\nstarter = \"^1\"\n")?;
/// assert!(manifest.dependencies["starter"].is_from_registry());
/// # Ok::<(), skillhost_format::ProjectFileError>(())
/// ```
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Manifest {
    /// The packs to install, by normalised name.
    #[serde(deserialize_with = "super::dependency::read_table")]
    pub dependencies: BTreeMap<String, Dependency>,
    /// Installed skills' names, and the files of their patches, from the manifest's folder.
    #[serde(deserialize_with = "super::patch::read_table")]
    pub patches: BTreeMap<String, String>,
    /// The members of a monorepo.
    pub workspace: WorkspaceTable,
    /// The manifests in the folders above, nearest first.
    #[serde(skip)]
    #[doc(hidden)]
    pub enclosing: Vec<Enclosing>,
    /// Names of registries, and their URLs.
    pub registries: BTreeMap<String, String>,
    /// How skills are installed.
    pub install: InstallTable,
    /// Where else skills are looked for.
    pub discovery: DiscoveryTable,
    /// The enabled plugins, by id.
    pub plugins: BTreeMap<String, PluginTable>,
    /// Choices that hold in every profile.
    pub skills: SkillsTable,
    /// Named choices of skills. `default` applies when none is named.
    pub profiles: BTreeMap<String, Profile>,
    /// What may be installed.
    pub policy: Policy,
    /// The packages that skills' scripts import, by the skills' normalised names.
    #[serde(deserialize_with = "super::needs::read_table")]
    pub needs: BTreeMap<String, NeedsTable>,
    /// What `publish` says of this folder's skills.
    pub pack: Option<PackTable>,
    /// Size and time limits. Only the user's config sets them.
    pub limits: Limits,
    /// What sandboxed commands may do. Only the user's config sets it.
    pub sandbox: SandboxTable,
    #[serde(rename = "version")]
    _version: KnownVersion,
}

impl Manifest {
    /// The name of the file.
    pub const FILE_NAME: &str = "skillhost.toml";

    /// Reads a workspace's manifest, which may be a stranger's and so cannot loosen the user's
    /// limits or sandbox.
    pub fn parse(bytes: &[u8]) -> Result<Self, ProjectFileError> {
        let text = text_of(bytes)?;
        let tables: BTreeMap<toml::Spanned<String>, serde::de::IgnoredAny> =
            from_toml(&text, ON_CONFLICT)?;
        match tables.keys().find(|key| matches!(key.get_ref().as_str(), "limits" | "sandbox")) {
            Some(key) => Err(ProjectFileError::new(format!(
                "[{}] belongs in your own config, not in a workspace",
                key.get_ref()
            ))
            .with_hint("move it to the skillhost.toml of your config folder, which `skillhost doctor` names")
            .at(&text, Some(key.span().start))),
            None => from_toml(&text, ON_CONFLICT),
        }
    }

    /// The profile of this name: this manifest's, or else the one in the user's config.
    #[doc(hidden)]
    pub fn profile_or<'a>(&'a self, user_config: &'a Self, name: &str) -> Option<&'a Profile> {
        self.profiles.get(name).or(user_config.profiles.get(name))
    }

    /// Reads the user's config, which is also the manifest for `--global`.
    pub fn parse_user(bytes: &[u8]) -> Result<Self, ProjectFileError> {
        from_toml(&text_of(bytes)?, ON_CONFLICT)
    }
}

/// A manifest in a folder above another's.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Enclosing {
    /// Its folder.
    pub folder: PathBuf,
    /// The manifest, as it is written.
    pub manifest: Manifest,
    /// Whether it lists the other as a member.
    pub is_root: bool,
}

/// `[install]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InstallTable {
    /// The agents that get links to installed skills in their own folders.
    pub agents: Vec<Agent>,
    /// Whether installed skills are committed rather than git-ignored.
    pub commit: bool,
}

/// `[discovery]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DiscoveryTable {
    /// More folders to search, from the manifest's folder.
    pub roots: Vec<PathBuf>,
}

/// `[skills]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SkillsTable {
    /// The normalised names of skills, and of whole packs' parts, that are hidden in every profile.
    #[serde(deserialize_with = "names")]
    pub disabled: Vec<String>,
}

/// `[plugins.ID]`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PluginTable {
    /// The skills that the plugin may show, as written.
    pub expose: Option<Vec<String>>,
    /// The tools that it may offer, as written.
    pub tools: Option<Vec<String>>,
    /// Likewise its commands.
    pub commands: Option<Vec<String>>,
    /// Likewise its prompts.
    pub prompts: Option<Vec<String>>,
    /// Likewise its guards.
    pub guards: Option<Vec<String>>,
    /// Likewise its hooks.
    pub hooks: Option<Vec<String>>,
    /// Settings that are handed to the plugin.
    #[doc(hidden)]
    pub config: toml::Table,
    /// Where the plugin is installed from.
    pub source: Option<String>,
    /// The versions of the plugin that the workspace accepts.
    pub version: Option<VersionRange>,
    /// The SHA-256 that the plugin's file must have, in hex.
    pub sha256: Option<String>,
}

impl PluginTable {
    /// Whether it has a list of any kind, even an empty one.
    #[doc(hidden)]
    pub fn is_enabled(&self) -> bool {
        PluginKind::ALL.iter().any(|&kind| self.list(kind).is_some())
    }

    /// The list of one kind.
    pub fn list(&self, kind: PluginKind) -> Option<&[String]> {
        match kind {
            PluginKind::Skill => self.expose.as_deref(),
            PluginKind::Tool => self.tools.as_deref(),
            PluginKind::Command => self.commands.as_deref(),
            PluginKind::Prompt => self.prompts.as_deref(),
            PluginKind::Guard => self.guards.as_deref(),
            PluginKind::Hook => self.hooks.as_deref(),
        }
    }

    #[doc(hidden)]
    pub fn list_mut(&mut self, kind: PluginKind) -> &mut Option<Vec<String>> {
        match kind {
            PluginKind::Skill => &mut self.expose,
            PluginKind::Tool => &mut self.tools,
            PluginKind::Command => &mut self.commands,
            PluginKind::Prompt => &mut self.prompts,
            PluginKind::Guard => &mut self.guards,
            PluginKind::Hook => &mut self.hooks,
        }
    }
}

/// `[pack]`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PackTable {
    /// The pack's name in a registry.
    pub name: String,
    /// The version to publish.
    pub version: Version,
    /// One line on what the pack is for.
    pub summary: Option<String>,
    /// An SPDX licence expression.
    pub license: Option<String>,
    /// Globs over the folders of the skills to publish. Absent means all.
    pub skills: Option<Vec<String>>,
    /// The packs that this one needs.
    #[serde(default)]
    pub requires: BTreeMap<String, PackRequirement>,
}

/// `[sandbox]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct SandboxTable {
    /// Whether commands may use the network.
    pub network: bool,
    /// Whether commands may read the `.git` folder.
    pub git: bool,
    /// Environment variables that are passed on.
    pub env: Vec<String>,
    /// More paths that commands may read.
    pub read: Vec<PathBuf>,
    /// More paths that commands may write.
    pub write: Vec<PathBuf>,
    /// How long a command may run.
    pub timeout_seconds: Option<u64>,
    /// How much memory a command may use.
    pub memory_mib: Option<u64>,
    /// How much output a command may write.
    pub output_kib: Option<u64>,
    /// What confines commands. Absent means the first that works.
    pub backend: Option<SandboxBackend>,
    /// The image that a container starts from.
    pub image: Option<String>,
    /// Installations that commands may read, and whose `bin` comes first on their `PATH`.
    pub toolchains: Vec<PathBuf>,
    /// Whether installing a package may run its code.
    pub build: bool,
    /// Whether a command first installs the packages that its skills need.
    pub auto_prepare: bool,
}

/// A program that confines commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SandboxBackend {
    /// Linux namespaces, with the host's own programs.
    Bubblewrap,
    /// A Podman container.
    Podman,
    /// A Docker container.
    Docker,
}

impl SandboxBackend {
    /// All of them, in the order in which they are tried.
    pub const ALL: &[Self] = &[Self::Bubblewrap, Self::Podman, Self::Docker];

    /// Its name in a config and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Podman => "podman",
            Self::Docker => "docker",
        }
    }
}

fn names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<String>::deserialize(deserializer)?
        .iter()
        .filter_map(|name| normalize_item_name(name))
        .collect())
}

/// A manifest without `version` is of format 1.
#[derive(Debug, Clone, Default)]
struct KnownVersion;

impl<'de> Deserialize<'de> for KnownVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            1 => Ok(Self),
            other => Err(D::Error::custom(ProjectFileError::too_new(other, 1))),
        }
    }
}
