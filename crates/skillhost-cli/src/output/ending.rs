//! How a failure is told: in words on standard error, and with `--json` also as JSON.

use std::io::ErrorKind;
use std::process::ExitCode;

use serde_json::json;

use super::messages;
use super::ui::Ui;
use crate::failure::{Failure, Reported};

impl Ui {
    pub(crate) fn failure(&self, failure: &Failure) -> ExitCode {
        if let Some(error) = &failure.error {
            let location = error.location.as_ref().map(|(path, line)| (path.as_path(), *line));
            messages::error(&error.message, location, error.hint.as_deref());
            self.error_as_json(error);
        }
        failure.exit_code.into()
    }

    /// The arguments cannot be parsed. clap also ends `--help` and `--version` this way.
    pub(crate) fn usage_error(&self, error: &clap::Error) -> ExitCode {
        let printed = error.print();
        if !error.use_stderr() {
            // A reader that has seen enough, as `head` has, closes the pipe.
            let Some(cause) = printed.err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe)
            else {
                return ExitCode::SUCCESS;
            };
            messages::error(&format!("cannot print: {cause}"), None, None);
            return ExitCode::FAILURE;
        }
        // clap writes the mistake first, then paragraphs with any tip and the usage.
        let text = error.render().to_string();
        let mistake = text.strip_prefix("error: ").and_then(|text| text.split("\n\n").next());
        let tip = text.lines().find_map(|line| line.trim().strip_prefix("tip: "));
        self.error_as_json(&Reported {
            code: "usage",
            message: mistake.unwrap_or("a subcommand or an argument is missing").trim_end().into(),
            hint: Some(tip.unwrap_or("`--help` shows what the command takes").into()),
            location: None,
        });
        ExitCode::from(2)
    }

    fn error_as_json(&self, error: &Reported) {
        if !self.is_stdout_used() {
            // The error is on standard error already, and a second one would only hide it.
            let _ = self.result(&json!({ "error": error }), || Ok(()));
        }
    }
}
