//! What can go wrong between a source and the cache.

use std::io;

use skillhost_format::Hint;

use crate::redact::redact;

pub(crate) type Result<T, E = SourceError> = std::result::Result<T, E>;

/// A source could not be understood, reached, read or published to.
///
/// No URL in an error holds a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum SourceError {
    /// The text names no source.
    #[error("{text:?} is not a source: {reason}")]
    #[non_exhaustive]
    Invalid { text: String, reason: String },
    /// The network is needed, and is switched off.
    #[error("{url} is needed and is not in the cache, and the network is off")]
    #[non_exhaustive]
    Offline { url: String },
    /// No connection could be made.
    #[error("cannot reach {url}: {cause}")]
    #[non_exhaustive]
    Unreachable { url: String, cause: String },
    /// The server's certificate is not trusted.
    #[error("cannot trust {url}: {cause}")]
    #[non_exhaustive]
    Certificate { url: String, cause: String },
    /// The server stopped answering, or sent only `bytes` in that time.
    #[error("{url} timed out: it {} {seconds} s, which is the limit `timeout-seconds`", match .bytes {
        0 => "was silent for".to_owned(),
        bytes => format!("sent only {bytes} bytes in"),
    })]
    #[non_exhaustive]
    Silent { url: String, seconds: u64, bytes: u64 },
    /// The answer ended early.
    #[error("the transfer from {url} was cut off: {cause}")]
    #[non_exhaustive]
    Interrupted { url: String, cause: String },
    /// The server wants credentials, or refused those that it was given, which `rejected` names.
    #[error("authentication failed for {url}: {cause}{}", .rejected.as_ref().map(|what| format!("; the server rejected {what}")).unwrap_or_default())]
    #[non_exhaustive]
    Unauthorized { url: String, cause: String, rejected: Option<String> },
    /// The server answered with an error.
    #[error("{url} answered {}", status_line(*.status))]
    #[non_exhaustive]
    Status { url: String, status: u16, retry_after_seconds: Option<u64> },
    /// The source is something other than it was taken for.
    #[error("{url} {problem}")]
    #[non_exhaustive]
    Unreadable { url: String, problem: String },
    /// A git server, or the `git` program, refused.
    #[error("git failed on {url}: {message}")]
    #[non_exhaustive]
    Git { url: String, message: String },
    /// Only the `git` program can do this, and there is none.
    #[error("{url} needs the `git` program, which is not on the PATH")]
    #[non_exhaustive]
    NoGit { url: String },
    /// The repository has no such branch, tag, commit or version.
    #[error("{url} has no {wanted}")]
    #[non_exhaustive]
    NoSuchReference { url: String, wanted: String, existing: Vec<String> },
    /// The source has no skill at that path.
    #[error("{url} has no {wanted}")]
    #[non_exhaustive]
    NotFound { url: String, wanted: String },
    /// The content is not what the lock or the index promises.
    #[error("{what} has the wrong digest: expected {expected}, found {found}")]
    #[non_exhaustive]
    WrongDigest { what: String, expected: String, found: String },
    /// A file that no skill may hold.
    #[error("refused {path:?} in {url}: {reason}")]
    #[non_exhaustive]
    Refused { url: String, path: String, reason: String },
    /// Input past a limit.
    #[error("{what} is past the limit `{key}` ({most})")]
    #[non_exhaustive]
    Limit { what: String, most: u64, key: &'static str },
    /// Git objects on this machine cannot be read.
    #[error("the git objects of {url} are damaged: {cause}")]
    #[non_exhaustive]
    Damaged { url: String, cause: String },
    /// The local file system failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl SourceError {
    pub(crate) fn invalid(text: &str, reason: impl ToString) -> Self {
        Self::Invalid { text: redact(text), reason: reason.to_string() }
    }

    pub(crate) fn unreadable(url: &str, problem: impl ToString) -> Self {
        Self::Unreadable { url: url.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn refused(url: &str, path: &str, reason: impl ToString) -> Self {
        Self::Refused { url: url.to_owned(), path: path.to_owned(), reason: reason.to_string() }
    }

    pub(crate) fn not_found(url: &str, wanted: impl ToString) -> Self {
        Self::NotFound { url: url.to_owned(), wanted: wanted.to_string() }
    }

    /// An error of ours that had to pass through a reader comes back wrapped.
    pub(crate) fn unwrapped(self) -> Self {
        match self {
            Self::Io(error) => error.downcast().map_or_else(Self::Io, Self::unwrapped),
            other => other,
        }
    }

    pub(crate) fn damaged(url: &str, cause: &git2::Error) -> Self {
        Self::Damaged { url: url.to_owned(), cause: cause.message().to_owned() }
    }
}

fn status_line(status: u16) -> String {
    reqwest::StatusCode::from_u16(status).map_or(status.to_string(), |code| code.to_string())
}

impl Hint for SourceError {
    fn code(&self) -> &'static str {
        match self {
            Self::Invalid { .. } => "invalid-source",
            Self::Offline { .. } => "offline",
            Self::Unreachable { .. } => "unreachable",
            Self::Certificate { .. } => "untrusted-certificate",
            Self::Silent { .. } => "timed-out",
            Self::Interrupted { .. } => "interrupted",
            Self::Unauthorized { .. } => "unauthorized",
            Self::Status { .. } => "http-status",
            Self::Unreadable { .. } => "unreadable-source",
            Self::Git { .. } => "git-failed",
            Self::NoGit { .. } => "no-git",
            Self::NoSuchReference { .. } => "unknown-reference",
            Self::NotFound { .. } => "not-in-source",
            Self::WrongDigest { .. } => "wrong-digest",
            Self::Refused { .. } => "refused-file",
            Self::Limit { .. } => "limit",
            Self::Damaged { .. } => "damaged-cache",
            Self::Io(cause) => cause.code(),
        }
    }

    fn hint(&self) -> Option<String> {
        let fixed = match self {
            Self::Invalid { .. } => {
                "give a name, `owner/repo`, a git URL, `./folder`, or the URL of an archive"
            }
            Self::Offline { .. } => "run it once without `--offline`",
            Self::Unreachable { .. } | Self::Silent { .. } => {
                "check the address, the network and HTTPS_PROXY; `--offline` uses the cache alone"
            }
            Self::Certificate { .. } => {
                "name your certificate authority with `git config --global http.sslCAInfo FILE`"
            }
            Self::Unauthorized { rejected: Some(what), .. } => {
                return Some(format!(
                    "check the address, and that {what} is current and has access to it"
                ));
            }
            Self::Unauthorized { .. } => {
                "make `git ls-remote URL` work without a prompt (a credential helper, or `ssh-add`), \
                 or set GITHUB_TOKEN or GITLAB_TOKEN"
            }
            Self::Status { retry_after_seconds: Some(seconds), .. } => {
                return Some(format!("the server asks you to try again in {seconds} s"));
            }
            Self::Status { status: 404, .. } => {
                "check the address; a private repository also needs credentials"
            }
            Self::Status { status: 407, .. } => "give the proxy's URL a user and a password",
            Self::Status { status: 429 | 500.., .. } | Self::Interrupted { .. } => {
                "try again later"
            }
            Self::NoGit { .. } => "install git",
            Self::Refused { .. } => "if the source has other skills, choose them with `--skill`",
            Self::NoSuchReference { existing, .. } if !existing.is_empty() => {
                return Some(format!("it has {}", existing.join(", ")));
            }
            Self::WrongDigest { .. } => {
                "the source no longer holds what was pinned; if you trust the change, take it with \
                 `skillhost update`"
            }
            Self::Limit { key, .. } => {
                return Some(format!("raise `{key}` under [limits] in your own config"));
            }
            Self::Damaged { .. } => "run `skillhost cache clean`, or `git fsck` if it is local",
            _ => return None,
        };
        Some(fixed.to_owned())
    }
}

pub(crate) fn within_limit(what: &str, amount: u64, key: &'static str, most: u64) -> Result<()> {
    if amount > most {
        Err(SourceError::Limit { what: what.to_owned(), most, key })
    } else {
        Ok(())
    }
}
