//! What `install` and `check` share: asking before code runs, and passing on what Cargo says.

use std::io::{self, IsTerminal};

use crate::failure::{Failure, Result};
use crate::output::{Ui, plain};

pub(super) fn ask(warning: String) -> Result {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Err(Failure::new("needs-consent", warning).hint("if you trust it, add `--yes`"));
    }
    let question = dialoguer::Confirm::new().default(false);
    match question.with_prompt(format!("{}. Go on?", plain(warning))).interact() {
        Ok(true) => Ok(()),
        Ok(false) | Err(_) => Err(Failure::new("declined", "nothing was built or run")),
    }
}

/// Cargo's steps line up with ours, and the compiler's messages are indented below them.
pub(super) fn relay(ui: &Ui, line: &str) {
    let is_verb = |word: &str| line.starts_with(' ') && word.starts_with(char::is_uppercase);
    match line.trim_start().split_once(' ') {
        Some((verb, rest)) if is_verb(verb) => ui.status(&plain(verb).to_string(), rest),
        _ => ui.status("", line),
    }
}
