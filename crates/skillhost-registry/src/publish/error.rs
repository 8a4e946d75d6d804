//! What can go wrong in writing to a registry.

use std::path::PathBuf;

use semver::Version;
use skillhost_format::{Diagnostic, Hint};

use crate::error::SourceError;

pub(super) type Result<T, E = PublishError> = std::result::Result<T, E>;

/// A registry was not changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum PublishError {
    /// The manifest describes no pack that can be published.
    #[error("{}: {problem}", .manifest.display())]
    #[non_exhaustive]
    Manifest { manifest: PathBuf, problem: String },
    /// The pack is not in a git repository with a commit.
    #[error("{} is not in a git repository with a commit: {cause}", .folder.display())]
    #[non_exhaustive]
    NoRepository { folder: PathBuf, cause: String },
    /// The pack's folder differs from its last commit.
    #[error("there is uncommitted work: {}", .paths.join(", "))]
    #[non_exhaustive]
    Uncommitted { paths: Vec<String> },
    /// Others could not fetch the commit.
    #[error("commit {commit} is not pushed to {}", .url.as_deref().unwrap_or("any remote"))]
    #[non_exhaustive]
    Unpushed { commit: String, url: Option<String> },
    /// A skill has errors.
    #[error("the pack has errors:{}", .diagnostics.iter().map(|error| format!("\n  {error}")).collect::<String>())]
    #[non_exhaustive]
    Lint { diagnostics: Vec<Diagnostic> },
    /// What the pack requires is not there, or does not go together.
    #[error("nobody could install `{pack}` yet: {cause}")]
    #[non_exhaustive]
    Unmet { pack: String, cause: String },
    /// A skill still has the text that `skillhost new` gave it.
    #[error("{} still has the {part} of the template", .file.display())]
    #[non_exhaustive]
    Template { file: PathBuf, part: &'static str },
    /// Published versions never change.
    #[error("{name} {version} already exists in {registry}")]
    #[non_exhaustive]
    Exists { name: String, version: Version, registry: String },
    /// Nor do those of a plugin.
    #[error("the plugin {id} {version} already exists in {registry}")]
    #[non_exhaustive]
    PluginExists { id: String, version: Version, registry: String },
    /// `add NAME` would stop meaning what it means now.
    #[error("the pack `{pack}` would be named like a skill of the pack `{owner}`")]
    #[non_exhaustive]
    NameClash { pack: String, owner: String },
    /// The built-in registry is part of the program.
    #[error("the built-in `community` registry cannot be written to")]
    BuiltIn,
    /// The folder holds a registry already.
    #[error("{} is a registry already", .folder.display())]
    #[non_exhaustive]
    AlreadyRegistry { folder: PathBuf },
    /// Reading or pushing failed.
    #[error(transparent)]
    Source(#[from] SourceError),
}

impl From<std::io::Error> for PublishError {
    fn from(error: std::io::Error) -> Self {
        Self::Source(error.into())
    }
}

impl Hint for PublishError {
    fn code(&self) -> &'static str {
        match self {
            Self::Manifest { .. } => "not-a-pack",
            Self::NoRepository { .. } => "no-repository",
            Self::Uncommitted { .. } => "uncommitted",
            Self::Unpushed { .. } => "unpushed",
            Self::Lint { .. } => "lint-errors",
            Self::Unmet { .. } => "unmet-requirement",
            Self::Template { .. } => "unwritten-skill",
            Self::Exists { .. } | Self::PluginExists { .. } => "version-exists",
            Self::NameClash { .. } => "name-clash",
            Self::BuiltIn => "built-in-registry",
            Self::AlreadyRegistry { .. } => "already-a-registry",
            Self::Source(cause) => cause.code(),
        }
    }

    fn hint(&self) -> Option<String> {
        let fixed = match self {
            Self::Manifest { .. } => {
                "a pack needs a [pack] table with `name` and `version`, and at least one committed skill"
            }
            Self::NoRepository { .. } | Self::Uncommitted { .. } => {
                "commit the pack, push it, and publish again"
            }
            Self::Unpushed { url: Some(_), .. } => "run `git push`, and publish again",
            Self::Unpushed { .. } => {
                "push it to a remote, or keep the files in the registry with `--embed`"
            }
            Self::Lint { .. } => "`skillhost check` shows each in its file",
            Self::Unmet { .. } => {
                "publish what it requires first; of two packs that need each other, publish one \
                 with `--allow-unmet`"
            }
            Self::Template { .. } => "write the skill, or leave it out with `skills` under [pack]",
            Self::Exists { .. } => {
                "raise `version` under [pack]; `skillhost yank` withdraws a bad version"
            }
            Self::PluginExists { .. } => {
                "raise the crate's version, and publish the files of all platforms together"
            }
            Self::NameClash { .. } => "rename your pack, or your skill of that name",
            Self::BuiltIn => {
                "name a registry of your own, or give its git URL; `skillhost registry init` makes a registry"
            }
            Self::AlreadyRegistry { .. } => "`skillhost registry check` validates it",
            Self::Source(SourceError::Git { message, .. }) if message.contains("rejected") => {
                "if the registry takes pull requests, push to a branch with `--branch NAME`"
            }
            Self::Source(error) => return error.hint(),
        };
        Some(fixed.to_owned())
    }
}
