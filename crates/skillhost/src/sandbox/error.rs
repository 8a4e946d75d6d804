//! Why a command was not run.

use std::path::PathBuf;

use skillhost_format::Hint;

/// A refusal by the sandbox. The command has not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum SandboxError {
    /// The back end is missing, or does not work on this machine.
    #[error("there is no usable sandbox: {reason}")]
    Unusable { reason: String, remedy: String },

    /// The working folder would give away too much.
    #[error("`{}` cannot be the working folder: {reason}", path.display())]
    WorkingFolder { path: PathBuf, reason: String },

    /// A file or folder that was granted cannot be.
    #[error("`{}` cannot be granted: {reason}", path.display())]
    Grant { path: PathBuf, reason: String },

    /// A link that leads to skills or settings lies where a command could replace it.
    #[error("`{}` is a link, which the sandbox cannot keep a command from replacing", path.display())]
    Link { path: PathBuf },

    /// The command's words or variables cannot be given to any program.
    #[error("the command cannot be run: {reason}")]
    Command { reason: String },
}

impl Hint for SandboxError {
    fn hint(&self) -> Option<String> {
        match self {
            Self::Unusable { remedy, .. } => Some(remedy.clone()),
            Self::WorkingFolder { .. } => Some("choose another with `--workdir DIR`".into()),
            Self::Link { .. } => Some(
                "put the real file or folder in its place, or work in a subfolder with `--workdir DIR`"
                    .into(),
            ),
            Self::Grant { .. } | Self::Command { .. } => None,
        }
    }
}
