//! What goes to standard error: progress, warnings, errors and hints.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::Path;

use console::{Style, truncate_str};
use skillhost::format::{decode, printable};
use skillhost::{Diagnostic, Limits};

use super::span::plain;
use super::ui::Ui;
use super::words::{count, short_path};

/// More than this would push the result off the screen.
const MOST_DIAGNOSTICS: usize = 10;

impl Ui {
    /// A step of the work, as Cargo words them: `Installed starter 1.1.0`.
    pub(crate) fn status(&self, verb: &str, what: impl Display) {
        self.say(&format!("{verb:>12}"), Style::new().green(), what);
    }

    pub(crate) fn warn(&self, message: impl Display) {
        self.say("warning:", Style::new().yellow(), message);
    }

    /// What to try next.
    pub(crate) fn hint(&self, hint: impl Display) {
        self.say("hint:", Style::new().cyan(), hint);
    }

    /// The first few, errors first, with a count of the rest.
    pub(crate) fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|d| d.is_error());
        for diagnostic in errors.into_iter().chain(warnings).take(MOST_DIAGNOSTICS) {
            self.diagnostic(diagnostic);
        }
        if diagnostics.len() > MOST_DIAGNOSTICS {
            let rest = count(diagnostics.len() - MOST_DIAGNOSTICS, "more problem");
            self.hint(format!("`skillhost doctor` shows {rest}"));
        }
    }

    pub(crate) fn diagnostic(&self, diagnostic: &Diagnostic) {
        let mut shown = diagnostic.clone();
        shown.path = diagnostic.path.as_deref().map(|path| short_path(path).into());
        if diagnostic.is_error() {
            say("error:", Style::new().red(), plain(shown));
        } else {
            self.warn(plain(shown));
        }
    }

    /// A diagnostic with the line that it is about.
    pub(crate) fn finding(&self, diagnostic: &Diagnostic) {
        self.diagnostic(diagnostic);
        if let Some((path, line)) = diagnostic.path.as_deref().zip(diagnostic.line)
            && (diagnostic.is_error() || !self.quiet)
        {
            quote_line(path, line);
        }
    }

    fn say(&self, label: &str, style: Style, message: impl Display) {
        if !self.quiet {
            say(label, style, message);
        }
    }
}

pub(super) fn error(message: &str, location: Option<(&Path, usize)>, hint: Option<&str>) {
    say("error:", Style::new().red(), message);
    if let Some((path, line)) = location {
        quote_line(path, line);
    }
    if let Some(hint) = hint {
        say("hint:", Style::new().cyan(), hint);
    }
}

fn quote_line(path: &Path, number: usize) {
    let read_line = || {
        let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
        let mut bytes = Vec::new();
        file.take(Limits::default().skill_md_bytes).read_to_end(&mut bytes).ok()?;
        Some(plain(decode(&bytes).ok()?.lines().nth(number.checked_sub(1)?)?).text)
    };
    if let Some(line) = read_line() {
        say(&format!("{number:>5} |"), Style::new().blue(), truncate_str(&line, 110, "…"));
    }
}

/// Later lines are indented, so that quoted text cannot pose as a message of ours.
fn say(label: &str, style: Style, message: impl Display) {
    let message = printable(&message.to_string()).replace('\n', "\n  ");
    let line = format!("{} {message}\n", style.bold().for_stderr().apply_to(label));
    // With standard error gone, there is nowhere left to complain.
    let _ = io::stderr().write_all(line.as_bytes());
}
