//! Why a skill or a profile cannot be written.

use std::path::PathBuf;

use skillhost_format::Hint;

/// Why a skill or a profile cannot be created, saved or removed. Nothing was changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum AuthoringError {
    /// Nothing is left of the name once it is normalised.
    #[error("a skill's name needs a letter or a digit")]
    NoName,

    /// The description is blank.
    #[error("a skill needs a description, by which a model chooses it")]
    NoDescription,

    /// An edit would give the skill another skill's name.
    #[error("another skill is named `{name}`")]
    #[non_exhaustive]
    Taken { name: String },

    /// Something else wrote the file after the text was read from it.
    #[error("`{}` has changed on disk since it was opened, and was not overwritten", path.display())]
    #[non_exhaustive]
    Changed { path: PathBuf },

    /// The skill comes from a plugin or from code.
    #[error("the skill `{name}` has no file of its own")]
    #[non_exhaustive]
    NoFile { name: String },

    /// A profile's name is blank.
    #[error("a profile needs a name")]
    NoProfileName,

    /// A new profile would replace another.
    #[error("a profile named `{name}` already exists")]
    #[non_exhaustive]
    ProfileTaken { name: String },

    /// A profile both needs a skill and hides it.
    #[error("`{skill}` cannot be always on, since this profile leaves it out")]
    #[non_exhaustive]
    AlwaysLeftOut { skill: String },
}

impl Hint for AuthoringError {
    fn code(&self) -> &'static str {
        match self {
            Self::NoName => "no-name",
            Self::NoDescription => "no-description",
            Self::Taken { .. } => "name-taken",
            Self::Changed { .. } => "changed-on-disk",
            Self::NoFile { .. } => "no-file",
            Self::NoProfileName => "no-profile-name",
            Self::ProfileTaken { .. } => "profile-taken",
            Self::AlwaysLeftOut { .. } => "always-left-out",
        }
    }

    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::NoName => "name it after its job, such as `release-notes`",
            Self::NoDescription => "say what it does and when to use it",
            Self::Taken { .. } | Self::ProfileTaken { .. } => "choose another name",
            Self::NoProfileName => "name it after the agent that it is for, such as `support`",
            Self::AlwaysLeftOut { .. } => "add it to the skills that the profile keeps",
            Self::Changed { .. } => "open it again, and repeat your edit",
            Self::NoFile { .. } => "change it in the plugin or program that it comes from",
        };
        Some(hint.to_owned())
    }
}
