//! What `plugin install` takes.

use std::fmt;
use std::path::{Path, PathBuf};

use skillhost_format::{Digest, VersionRange};
use skillhost_registry::plumbing::redact;

use super::handle::Plugins;

use crate::error::{Error, PluginError};

/// Where a plugin comes from, as [`Plugins::source`] read it.
#[derive(Debug, Clone)]
pub struct PluginSource {
    pub(super) kind: Kind,
    pub(super) version: Option<VersionRange>,
    pub(super) sha256: Option<Digest>,
    /// The id that the manifest gives to what this source holds.
    pub(super) id: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Dylib(PathBuf),
    Download(String),
    Folder(PathBuf),
    Git { url: String, reference: Option<String> },
    Crate(String),
}

impl Plugins<'_> {
    /// Reads a source without fetching or running anything. It is one of:
    ///
    /// - the id of a plugin whose `source` the manifest names;
    /// - a dylib or a crate's folder, relative to `base`;
    /// - the URL of a dylib, which needs `sha256`;
    /// - a git URL, with an optional `#REF`;
    /// - `CRATE@VERSION`, from the user's Cargo registry.
    ///
    /// What is installed must be within `version`, which also chooses among a repository's tags.
    pub fn source(
        &self,
        text: &str,
        base: impl AsRef<Path>,
        version: Option<&VersionRange>,
        sha256: Option<&str>,
    ) -> Result<PluginSource, Error> {
        let (base, version) = (base.as_ref(), version.map(VersionRange::as_str));
        let view = self.view()?;
        let Some((table, source)) =
            view.tables.get(text).and_then(|table| Some((table, table.source.as_ref()?)))
        else {
            return Ok(PluginSource::parse(text, base, version, sha256)?);
        };
        let version = version.or(table.version.as_ref().map(VersionRange::as_str));
        let is_users = view.user_tables.get(text).is_some_and(|own| own.source == table.source);
        let base = if is_users { &self.user()?.config } else { self.workspace.root() };
        let source =
            PluginSource::parse(source, base, version, sha256.or(table.sha256.as_deref()))?;
        Ok(PluginSource { id: Some(text.into()), ..source })
    }
}

impl PluginSource {
    /// Whether installing it builds a crate, which runs that crate's code and its dependencies'.
    pub fn runs_code(&self) -> bool {
        !matches!(self.kind, Kind::Dylib(_) | Kind::Download(_))
    }

    fn parse(
        text: &str,
        base: &Path,
        version: Option<&str>,
        sha256: Option<&str>,
    ) -> Result<Self, PluginError> {
        let refuse = |cause: &dyn fmt::Display| PluginError::refusal(redact(text), cause);
        let range = |range: &str| {
            range
                .parse()
                .map_err(|error| refuse(&format!("`{range}` is not a version range: {error}")))
        };
        let mut version = version.map(range).transpose()?;
        let sha256 =
            sha256.map(|hex| hex.trim().parse()).transpose().map_err(|error| refuse(&error))?;

        let (address, fragment) = text
            .split_once('#')
            .map_or((text, None), |(address, fragment)| (address, Some(fragment)));
        let names_dylib = [".so", ".dylib", ".dll"]
            .iter()
            .any(|suffix| address.split('?').next().unwrap_or(address).ends_with(suffix));
        let is_web = text.starts_with("https://") || text.starts_with("http://");
        let is_scp = address
            .split_once(':')
            .is_some_and(|(host, _)| host.contains('@') && !host.contains('/'));
        let path = text
            .strip_prefix("file://")
            .filter(|_| names_dylib)
            .map_or_else(|| base.join(text), PathBuf::from);
        let (name, written) =
            text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version)));

        let kind = if text.is_empty()
            || text.starts_with('-')
            || fragment.is_some_and(|reference| reference.starts_with('-'))
        {
            return Err(refuse(&"it is not a source"));
        } else if is_web && (names_dylib || sha256.is_some()) {
            if sha256.is_none() {
                return Err(refuse(&"a download needs the file's SHA-256")
                    .advising("get it from the plugin's author, and add `--sha256 HEX`"));
            }
            Kind::Download(text.into())
        } else if (text.contains("://") && !names_dylib) || is_scp {
            Kind::Git { url: address.into(), reference: fragment.map(Into::into) }
        } else if is_crate_name(name)
            && (written.is_some() || (version.is_some() && !path.exists()))
        {
            version = written.map(range).transpose()?.or(version);
            Kind::Crate(name.into())
        } else if path.is_dir() {
            Kind::Folder(fs_err::canonicalize(path)?)
        } else if path.exists() {
            Kind::Dylib(fs_err::canonicalize(path)?)
        } else {
            return Err(refuse(&"there is no such file or folder")
                .advising("give a dylib, a crate's folder, a URL, or CRATE@VERSION"));
        };

        let source = Self { kind, version, sha256, id: None };
        if source.sha256.is_some() && source.runs_code() {
            return Err(refuse(&"a SHA-256 is for a dylib, and this is a crate to build"));
        }
        Ok(source)
    }

    /// The source as `[policy] allowed-sources` names it.
    pub(super) fn location(&self) -> String {
        match &self.kind {
            Kind::Dylib(path) | Kind::Folder(path) => path.to_string_lossy().into_owned(),
            Kind::Download(url) | Kind::Git { url, .. } => url.clone(),
            Kind::Crate(name) => format!("crate:{name}"),
        }
    }

    /// The source as a manifest in `base` would name it.
    pub(super) fn written(&self, base: &Path) -> Result<String, PluginError> {
        match &self.kind {
            Kind::Dylib(path) | Kind::Folder(path) => {
                Ok(match path.strip_prefix(base.canonicalize().as_deref().unwrap_or(base)) {
                    Ok(inside) => format!("./{}", inside.display()).replace('\\', "/"),
                    Err(_) => path.display().to_string(),
                })
            }
            Kind::Download(url) | Kind::Git { url, .. } if redact(url) != *url => {
                Err(PluginError::refusal(self, "a URL with credentials is not saved")
                    .advising("let git's credential helper hold them"))
            }
            Kind::Crate(name) => Ok(name.clone()),
            Kind::Download(_) | Kind::Git { .. } => Ok(self.to_string()),
        }
    }
}

impl fmt::Display for PluginSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Dylib(path) | Kind::Folder(path) => path.display().fmt(formatter),
            Kind::Git { url, reference: Some(reference) } => {
                write!(formatter, "{}#{reference}", redact(url))
            }
            Kind::Download(url) | Kind::Git { url, .. } => redact(url).fmt(formatter),
            Kind::Crate(name) => write!(
                formatter,
                "{name}@{}",
                self.version.as_ref().map_or("*", VersionRange::as_str)
            ),
        }
    }
}

pub(super) fn is_crate_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}
