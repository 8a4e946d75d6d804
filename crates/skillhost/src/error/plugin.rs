//! Why a plugin cannot be found, changed or used.

use std::io;
use std::path::PathBuf;

use skillhost_format::{Hint, PluginKind};

use crate::text::quoted;

/// Why something could not be done with a plugin.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PluginError {
    /// No plugin has this id.
    #[error("there is no plugin `{id}`")]
    #[non_exhaustive]
    Unknown {
        /// What was asked for.
        id: String,
        /// The command that installs it, if the manifest names its source.
        install: Option<String>,
        /// Ids that are spelled much like it.
        nearest: Vec<String>,
    },
    /// The plugin declares no skill of this name.
    #[error("plugin `{id}` has no skill `{skill}`")]
    #[non_exhaustive]
    UnknownSkill {
        /// The plugin.
        id: String,
        /// What was asked for.
        skill: String,
        /// The skills that it has.
        declared: Vec<String>,
    },
    /// Different files claim one id, and approving the wrong one would run the wrong code.
    #[error("{} files claim to be plugin `{id}`", paths.len())]
    #[non_exhaustive]
    Ambiguous {
        /// The id.
        id: String,
        /// The files.
        paths: Vec<PathBuf>,
    },
    /// The plugin is part of the program, so it has no file to replace or remove.
    #[error("plugin `{id}` is linked into this program")]
    #[non_exhaustive]
    Linked {
        /// The plugin.
        id: String,
    },
    /// A file is no plugin, or not one that this host can load.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The plugin was asked for a skill, and did not give it.
    #[error("plugin `{id}` cannot give the skill `{skill}`: {cause}")]
    #[non_exhaustive]
    Faulty {
        /// The plugin.
        id: String,
        /// The skill.
        skill: String,
        /// What the plugin did instead.
        cause: String,
    },
    /// A plugin could not be fetched, built, created or changed as asked.
    #[error("`{what}`: {cause}")]
    #[non_exhaustive]
    Refused {
        /// The source or name that was given.
        what: String,
        /// What went wrong.
        cause: String,
        /// What to do about it.
        advice: Option<String>,
    },
    /// The user's approvals cannot be read. Until they can, nothing counts as approved.
    #[error("cannot read the plugin approvals in {}: {cause}", path.display())]
    #[non_exhaustive]
    Approvals {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read or written. The message names it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The plugin declares no tool, command, prompt, guard or hook of this name.
    #[error("plugin `{id}` has no {kind} `{name}`")]
    #[non_exhaustive]
    UnknownPart {
        /// The plugin.
        id: String,
        /// The kind that was asked for.
        kind: PluginKind,
        /// The name that was asked for.
        name: String,
        /// Those of that kind that it has.
        declared: Vec<String>,
    },
}

#[cfg(feature = "registry")]
impl PluginError {
    pub(crate) fn refusal(what: impl ToString, cause: impl ToString) -> Self {
        Self::Refused { what: what.to_string(), cause: cause.to_string(), advice: None }
    }

    pub(crate) fn advising(mut self, text: impl Into<String>) -> Self {
        if let Self::Refused { advice, .. } = &mut self {
            *advice = Some(text.into());
        }
        self
    }
}

impl Hint for PluginError {
    fn code(&self) -> &'static str {
        match self {
            Self::Unknown { .. } => "unknown-plugin",
            Self::UnknownSkill { .. } => "unknown-plugin-skill",
            Self::UnknownPart { .. } => "unknown-part",
            Self::Ambiguous { .. } => "plugin-ambiguous",
            Self::Linked { .. } => "plugin-linked",
            Self::Unusable { .. } => "plugin-unusable",
            Self::Faulty { .. } => "plugin-faulty",
            Self::Refused { .. } => "plugin-refused",
            Self::Approvals { .. } => "plugin-approvals",
            Self::Io(cause) => cause.code(),
        }
    }

    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Unknown { install: Some(command), .. } => format!("install it with `{command}`"),
            Self::Unknown { nearest, .. } if !nearest.is_empty() => {
                format!("did you mean `{}`?", nearest.join("`, `"))
            }
            Self::Unknown { .. } => "`skillhost plugin list` shows the Rust plugins here, and `skillhost approve` the Claude-style ones".into(),
            Self::UnknownSkill { declared, .. } => {
                format!("its skills are: {}", declared.join(", "))
            }
            Self::UnknownPart { id, declared, .. } if declared.is_empty() => {
                format!("`skillhost plugin inspect {id}` shows what it has")
            }
            Self::UnknownPart { kind, declared, .. } => {
                format!("its {kind}s are: {}", declared.join(", "))
            }
            Self::Ambiguous { id, paths } => {
                paths.iter().fold("name the one that you trust:".into(), |hint: String, path| {
                    format!(
                        "{hint}\n  skillhost plugin enable {id} --file {}",
                        quoted(&path.to_string_lossy())
                    )
                })
            }
            Self::Linked { id } => format!("to hide it, run `skillhost plugin disable {id}`"),
            Self::Faulty { id, .. } => {
                format!("tell its author, or hide it with `skillhost plugin disable {id}`")
            }
            Self::Refused { advice, .. } => advice.clone()?,
            Self::Approvals { .. } => {
                "upgrade skillhost, or delete the file and enable your plugins again".into()
            }
            Self::Unusable { .. } | Self::Io(_) => return None,
        })
    }
}
