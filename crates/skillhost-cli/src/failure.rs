//! How a command ends badly: what failed, where, and what to type next.

use std::path::PathBuf;
use std::process::ExitCode;

use skillhost::Hint;

use crate::output;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

pub(crate) struct Failure {
    /// `None` when all has been said.
    message: Option<String>,
    hint: Option<String>,
    location: Option<(PathBuf, usize)>,
    code: u8,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::exit(1) }
    }

    /// Ends with this exit code and no further word.
    pub(crate) fn exit(code: u8) -> Self {
        Self { message: None, hint: None, location: None, code }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(crate) fn report(self) -> ExitCode {
        if let Some(message) = &self.message {
            let location = self.location.as_ref().map(|(path, line)| (path.as_path(), *line));
            output::error(message, location, self.hint.as_deref());
        }
        self.code.into()
    }
}

impl<E: Hint> From<E> for Failure {
    fn from(error: E) -> Self {
        let location = error.location().map(|(path, line)| (path.to_owned(), line));
        Self { hint: error.hint(), location, ..Self::new(error.to_string()) }
    }
}
