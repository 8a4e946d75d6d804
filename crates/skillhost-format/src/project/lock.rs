use std::collections::{BTreeMap, HashSet};
use std::fmt;

use semver::Version;
use serde::{Deserialize, Serialize};

use super::error::{ProjectFileError, from_toml, text_of};
use super::locked_plugin::LockedPlugin;
use super::patch::LockedPatch;
use super::pin::{Pin, check_inner_path};
use super::range::VersionRange;
use super::requirement::PackRequirement;
use super::toml_lines::{inline, key};
use super::unknown::UnknownKeys;
use crate::digest::Digest;
use crate::name::{PARTS_SUFFIX, normalize_name};

/// The newest format. A lock that needs nothing of it is written as version 1, for older skillhosts.
const FORMAT: u32 = 2;
const ON_CONFLICT: &str = "run `skillhost sync`, which repairs the lock and keeps both sides' pins";

/// A `skillhost.lock`: what should be installed. `Display` writes the file, sorted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lock {
    /// The packs, by name.
    pub packs: BTreeMap<String, LockedPack>,
    /// The pinned plugins, by id.
    pub plugins: BTreeMap<String, LockedPlugin>,
    unknown: UnknownKeys,
    /// Whether it was read as version 2 with keys that we do not know, which may be what needs that.
    has_newer_keys: bool,
}

/// One `[[pack]]` of a lock.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "WrittenPack")]
#[non_exhaustive]
pub struct LockedPack {
    /// The pack's name.
    pub name: String,
    /// Its version, if its source has versions.
    pub version: Option<Version>,
    /// The URL of the registry that listed it, or `community`.
    pub registry: Option<String>,
    /// Where its files are.
    pub pin: Pin,
    /// The ref that the manifest asked for, such as `tag:v1` or `branch:main`.
    pub reference: Option<String>,
    /// The folder of the source that the manifest asked for.
    pub path: Option<String>,
    /// The skills that the manifest asked for, sorted. Absent means all.
    pub only: Option<Vec<String>>,
    /// The packs that it needs.
    pub requires: BTreeMap<String, VersionRange>,
    /// Whether its skills are kept out of agents' lists.
    pub on_demand: bool,
    /// Who signed its skills, if the manifest asks for signatures. This is for people to read:
    /// whoever installs the pack checks the signatures again.
    pub signers: Vec<String>,
    /// Its skills, sorted by name.
    pub skills: Vec<LockedSkill>,
    /// If it is a whole pack, all its other files. They are installed as one folder, `NAME.parts`.
    pub parts: Option<LockedSkill>,
    /// Those of its requirements that a range does not say all of.
    requirements: BTreeMap<String, PackRequirement>,
    unknown: UnknownKeys,
}

/// One `[[pack.skill]]` of a lock.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct LockedSkill {
    /// The name that it is installed under.
    pub name: String,
    /// Its folder in the source.
    pub path: String,
    /// The digest of upstream's files, before any rename.
    pub digest: Digest,
    /// Upstream's name for it, if it is renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream_name: Option<String>,
    /// The project's change to it, which is applied as it is installed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<LockedPatch>,
    /// For a whole pack's parts, what its marketplace declares for it, as JSON. The digest covers it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub entry: Option<String>,
    #[serde(flatten)]
    pub(super) unknown: UnknownKeys,
}

impl Lock {
    /// The name of the file.
    pub const FILE_NAME: &str = "skillhost.lock";

    /// Reads a lock. Every name in it is then safe to use as a folder's name.
    pub fn parse(bytes: &[u8]) -> Result<Self, ProjectFileError> {
        Self::from_text(&text_of(bytes)?)
    }

    /// Reads our side and their side of a lock that holds merge-conflict markers.
    #[doc(hidden)]
    pub fn parse_conflicted(bytes: &[u8]) -> Result<[Self; 2], ProjectFileError> {
        let (mut ours, mut theirs) = (String::new(), String::new());
        let mut goes_to = (true, true);
        for line in text_of(bytes)?.split_inclusive('\n') {
            match line.get(..7) {
                Some("<<<<<<<") => goes_to = (true, false),
                Some("|||||||") => goes_to = (false, false),
                Some("=======") => goes_to = (false, true),
                Some(">>>>>>>") => goes_to = (true, true),
                _ => {
                    ours += if goes_to.0 { line } else { "" };
                    theirs += if goes_to.1 { line } else { "" };
                }
            }
        }
        Ok([Self::from_text(&ours)?, Self::from_text(&theirs)?])
    }

    /// The lock that follows this one. Patches, and keys that this version does not know, stay with
    /// the pack or the skill of their name.
    #[doc(hidden)]
    pub fn with_packs(&self, mut packs: BTreeMap<String, LockedPack>) -> Self {
        for (name, pack) in &mut packs {
            let Some(old) = self.packs.get(name) else { continue };
            pack.unknown.clone_from(&old.unknown);
            if pack.pin == old.pin {
                pack.signers.clone_from(&old.signers);
            }
            if let (Some(parts), Some(old)) = (&mut pack.parts, &old.parts) {
                parts.unknown.clone_from(&old.unknown);
                parts.patch.clone_from(&old.patch);
            }
            for old in
                old.skills.iter().filter(|old| !old.unknown.is_empty() || old.patch.is_some())
            {
                if let Ok(index) = pack.skills.binary_search_by(|skill| skill.name.cmp(&old.name)) {
                    pack.skills[index].unknown.clone_from(&old.unknown);
                    pack.skills[index].patch.clone_from(&old.patch);
                }
            }
        }
        let mut lock = Self {
            packs,
            plugins: self.plugins.clone(),
            unknown: self.unknown.clone(),
            has_newer_keys: false,
        };
        lock.has_newer_keys = self.has_newer_keys && lock.has_unknown_keys();
        lock
    }

    /// Every skill, with its pack.
    pub fn skills(&self) -> impl Iterator<Item = (&LockedPack, &LockedSkill)> {
        self.packs.values().flat_map(|pack| pack.skills.iter().map(move |skill| (pack, skill)))
    }

    /// All that is installed, with its pack: every skill, and the parts of each whole pack.
    pub fn items(&self) -> impl Iterator<Item = (&LockedPack, &LockedSkill)> {
        self.packs.values().flat_map(|pack| pack.items().map(move |item| (pack, item)))
    }

    fn from_text(text: &str) -> Result<Self, ProjectFileError> {
        #[derive(Deserialize)]
        struct Written<Pack, Plugin = Pack> {
            version: u32,
            #[serde(default = "Vec::new")]
            pack: Vec<Pack>,
            #[serde(default = "Vec::new")]
            plugin: Vec<Plugin>,
            #[serde(flatten)]
            unknown: UnknownKeys,
        }
        let written =
            from_toml::<Written<LockedPack, LockedPlugin>>(text, ON_CONFLICT).map_err(|error| {
                match from_toml::<Written<serde::de::IgnoredAny>>(text, ON_CONFLICT) {
                    Ok(other) if other.version > FORMAT => {
                        ProjectFileError::too_new(other.version, FORMAT)
                    }
                    _ if error.is_merge_conflict() => error,
                    _ => error.with_hint(
                        "restore it from version control, or delete it and run `skillhost sync`",
                    ),
                }
            })?;
        if written.version > FORMAT {
            return Err(ProjectFileError::too_new(written.version, FORMAT));
        }
        let mut packs = BTreeMap::new();
        for pack in written.pack {
            if let Some(twin) = packs.insert(pack.name.clone(), pack) {
                return Err(ProjectFileError::new(format!(
                    "the pack `{}` is listed twice",
                    twin.name
                )));
            }
        }
        let mut plugins = BTreeMap::new();
        for plugin in written.plugin {
            if let Some(LockedPlugin { id, .. }) = plugins.insert(plugin.id.clone(), plugin) {
                return Err(ProjectFileError::new(format!("the plugin `{id}` is listed twice")));
            }
        }
        let mut lock = Self { packs, plugins, unknown: written.unknown, has_newer_keys: false };
        lock.has_newer_keys = written.version > 1 && lock.has_unknown_keys();
        Ok(lock)
    }

    fn has_unknown_keys(&self) -> bool {
        let of_packs = self.packs.values().map(|pack| &pack.unknown);
        let mut all =
            of_packs.chain(self.items().map(|(_, skill)| &skill.unknown)).chain([&self.unknown]);
        all.any(|keys| !keys.is_empty())
    }

    fn version(&self) -> u32 {
        if self.has_newer_keys
            || !self.plugins.is_empty()
            || self.packs.values().any(LockedPack::needs_version_2)
        {
            FORMAT
        } else {
            1
        }
    }
}

impl LockedPack {
    /// A pack with no skills yet.
    pub fn new(name: impl Into<String>, pin: Pin) -> Self {
        Self {
            name: name.into(),
            version: None,
            registry: None,
            pin,
            reference: None,
            path: None,
            only: None,
            requires: BTreeMap::new(),
            on_demand: false,
            signers: Vec::new(),
            skills: Vec::new(),
            parts: None,
            requirements: BTreeMap::new(),
            unknown: UnknownKeys::default(),
        }
    }

    /// Its skills, and then its parts.
    pub fn items(&self) -> impl Iterator<Item = &LockedSkill> {
        self.skills.iter().chain(&self.parts)
    }

    /// Like [`items`](Self::items), to change them.
    #[doc(hidden)]
    pub fn items_mut(&mut self) -> impl Iterator<Item = &mut LockedSkill> {
        self.skills.iter_mut().chain(&mut self.parts)
    }

    /// Whether a marketplace listed it. Unlike any other registry, one has no versions.
    #[doc(hidden)]
    pub fn is_from_marketplace(&self) -> bool {
        self.registry.is_some() && self.version.is_none() && self.parts.is_some()
    }

    /// What it needs of each pack in [`requires`](Self::requires).
    pub fn requirements(&self) -> impl Iterator<Item = (&String, PackRequirement)> {
        self.requires.iter().map(|(name, range)| {
            let plain = || PackRequirement::new(range.clone(), None);
            (name, self.requirements.get(name).cloned().unwrap_or_else(plain))
        })
    }

    /// Sets what it needs. Call it once `registry` is set.
    #[doc(hidden)]
    pub fn require(&mut self, mut required: BTreeMap<String, PackRequirement>) {
        let ranges = required.iter().map(|(name, it)| (name.clone(), it.version.clone()));
        self.requires = ranges.collect();
        // Version 1 has only the range, and finds the registry in the required pack's own entry.
        required.retain(|_, it| !it.is_plain() || self.registry.is_none());
        self.requirements = required;
    }

    fn needs_version_2(&self) -> bool {
        self.on_demand
            || self.parts.is_some()
            || !self.signers.is_empty()
            || !self.requirements.is_empty()
            || self.skills.iter().any(|skill| skill.patch.is_some())
    }
}

impl LockedSkill {
    /// A skill under its upstream name.
    pub fn new(name: impl Into<String>, path: impl Into<String>, digest: Digest) -> Self {
        Self {
            name: name.into(),
            path: path.into(),
            digest,
            upstream_name: None,
            patch: None,
            entry: None,
            unknown: UnknownKeys::default(),
        }
    }

    /// The name that the skill has in its source.
    pub fn source_name(&self) -> &str {
        self.upstream_name.as_deref().unwrap_or(&self.name)
    }

    /// Whether it is no skill, but the [`parts`](LockedPack::parts) of a whole pack.
    #[doc(hidden)]
    pub fn is_parts(&self) -> bool {
        self.name.ends_with(PARTS_SUFFIX)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        check_name(self.name.strip_suffix(PARTS_SUFFIX).unwrap_or(&self.name))?;
        self.upstream_name.as_deref().map_or(Ok(()), check_name)?;
        check_inner_path(&self.path)
    }
}

fn check_name(name: &str) -> Result<(), String> {
    let normal = normalize_name(name).as_deref() == Some(name);
    if normal { Ok(()) } else { Err(format!("`{name}` is not a valid name")) }
}

#[derive(Deserialize)]
struct WrittenPack {
    name: String,
    version: Option<Version>,
    registry: Option<String>,
    git: Option<String>,
    commit: Option<String>,
    url: Option<String>,
    sha256: Option<String>,
    dir: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    path: Option<String>,
    only: Option<Vec<String>>,
    #[serde(default)]
    requires: BTreeMap<String, PackRequirement>,
    #[serde(default, rename = "on-demand")]
    on_demand: bool,
    #[serde(default)]
    signers: Vec<String>,
    #[serde(default)]
    skill: Vec<LockedSkill>,
    parts: Option<LockedSkill>,
    #[serde(flatten)]
    unknown: UnknownKeys,
}

impl TryFrom<WrittenPack> for LockedPack {
    type Error = String;

    fn try_from(written: WrittenPack) -> Result<Self, String> {
        let WrittenPack {
            name,
            version,
            registry,
            reference,
            path,
            only,
            requires,
            on_demand,
            unknown,
            ..
        } = written;
        let pin = match (
            written.git.zip(written.commit.clone()),
            written.url.zip(written.sha256),
            written.dir,
        ) {
            (Some((url, commit)), None, None) => Pin::Git { url, commit },
            (None, Some((url, sha256)), None) => Pin::Url { url, sha256 },
            (None, None, Some(dir)) => match registry.clone() {
                Some(registry) => Pin::Registry { registry, commit: written.commit, dir },
                None => Pin::Dir { dir },
            },
            _ => {
                return Err(format!(
                    "`{name}` needs `git` and `commit`, `url` and `sha256`, or `dir`"
                ));
            }
        };
        check_name(&name)?;
        pin.check()?;
        if let Some(parts) = &written.parts {
            parts.check()?;
            if parts.name != format!("{name}{PARTS_SUFFIX}") || parts.upstream_name.is_some() {
                return Err(format!("the parts of `{name}` must be named `{name}{PARTS_SUFFIX}`"));
            }
        }
        let mut skills = written.skill;
        let mut seen = HashSet::new();
        for skill in &skills {
            check_name(&skill.name).and(skill.check())?;
            if !seen.insert(&skill.name) {
                return Err(format!("the skill `{}` is listed twice", skill.name));
            }
        }
        skills.sort_by(|a, b| a.name.cmp(&b.name));
        let mut pack = Self {
            version,
            registry,
            reference,
            path,
            only,
            on_demand,
            skills,
            parts: written.parts,
            signers: written.signers,
            unknown,
            ..Self::new(name, pin)
        };
        pack.require(requires);
        Ok(pack)
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "# Written by skillhost. Commit this file, and do not edit it.\nversion = {}",
            self.version()
        )?;
        self.unknown.write_toml(out)?;
        for pack in self.packs.values() {
            out.write_str("\n[[pack]]\n")?;
            key(out, "name", Some(&pack.name))?;
            key(out, "version", pack.version.as_ref())?;
            key(out, "registry", pack.registry.as_ref())?;
            match &pack.pin {
                Pin::Git { url, commit } => {
                    key(out, "git", Some(url)).and(key(out, "commit", Some(commit)))
                }
                Pin::Url { url, sha256 } => {
                    key(out, "url", Some(url)).and(key(out, "sha256", Some(sha256)))
                }
                Pin::Dir { dir } => key(out, "dir", Some(dir)),
                Pin::Registry { commit, dir, .. } => {
                    key(out, "commit", commit.as_ref()).and(key(out, "dir", Some(dir)))
                }
            }?;
            key(out, "ref", pack.reference.as_ref())?;
            key(out, "path", pack.path.as_ref())?;
            if let Some(only) = &pack.only {
                writeln!(out, "only = {}", only.iter().collect::<toml_edit::Array>())?;
            }
            if !pack.requires.is_empty() {
                writeln!(out, "requires = {}", inline(BTreeMap::from_iter(pack.requirements()))?)?;
            }
            if pack.on_demand {
                out.write_str("on-demand = true\n")?;
            }
            if !pack.signers.is_empty() {
                writeln!(out, "signers = {}", pack.signers.iter().collect::<toml_edit::Array>())?;
            }
            pack.unknown.write_toml(out)?;
            for skill in pack.items() {
                writeln!(
                    out,
                    "\n{}",
                    if skill.is_parts() { "[pack.parts]" } else { "[[pack.skill]]" }
                )?;
                key(out, "name", Some(&skill.name))?;
                key(out, "path", Some(&skill.path))?;
                key(out, "digest", Some(&skill.digest))?;
                key(out, "entry", skill.entry.as_ref())?;
                key(out, "upstream-name", skill.upstream_name.as_ref())?;
                if let Some(patch) = &skill.patch {
                    writeln!(out, "patch = {}", inline(patch)?)?;
                }
                skill.unknown.write_toml(out)?;
            }
        }
        self.plugins.values().try_for_each(|plugin| plugin.write_toml(out))
    }
}
