//! Everything that reaches the terminal. Results go to standard output and the rest to standard
//! error, and no text gets to either with its control characters live.

mod json;
mod messages;
mod span;
mod table;

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;
use skillhost::format::printable;

pub(crate) use self::messages::error;
pub(crate) use self::span::*;
pub(crate) use self::table::Table;
use crate::failure::{Failure, Result};

#[derive(Clone, Copy)]
pub(crate) struct Ui {
    pub(crate) json: bool,
    pub(crate) quiet: bool,
}

impl Ui {
    pub(crate) fn new(json: bool, quiet: bool) -> Self {
        Self { json, quiet }
    }

    /// Prints `value` under `--json`, and otherwise leaves it to `for_people`.
    pub(crate) fn result(
        &self,
        value: &impl Serialize,
        for_people: impl FnOnce() -> Result,
    ) -> Result {
        if self.json { write(|out| json::write(out, value)) } else { for_people() }
    }

    /// One line of the result.
    pub(crate) fn line(&self, spans: impl IntoIterator<Item = Span>) -> Result {
        write(|out| {
            spans.into_iter().try_for_each(|span| write!(out, "{span}"))?;
            writeln!(out)
        })
    }

    /// Any number of lines of the result.
    pub(crate) fn text(&self, text: &str) -> Result {
        write(|out| writeln!(out, "{}", printable(text.trim_end_matches(['\r', '\n']))))
    }

    /// A result that a pipe gets byte for byte, and a terminal as [`Self::text`].
    pub(crate) fn verbatim(&self, bytes: &[u8]) -> Result {
        if !io::stdout().is_terminal() {
            return write(|out| out.write_all(bytes));
        }
        let binary = |_| {
            Failure::new(format!("this is a binary file of {} bytes", bytes.len()))
                .hint("redirect the output to a file")
        };
        self.text(&skillhost::format::decode(bytes).map_err(binary)?)
    }

    pub(crate) fn table(&self, table: &Table) -> Result {
        write(|out| table.write(out, width()))
    }
}

/// A path as the user would type it from the current folder.
pub(crate) fn short_path(path: &Path) -> String {
    let below = |base: Option<std::path::PathBuf>| path.strip_prefix(base?).ok();
    match (below(std::env::current_dir().ok()), below(std::env::home_dir())) {
        (Some(here), _) if here.as_os_str().is_empty() => ".".to_owned(),
        (Some(relative), _) => relative.display().to_string(),
        (_, Some(in_home)) => Path::new("~").join(in_home).display().to_string(),
        _ => path.display().to_string(),
    }
}

/// "1 skill", "2 skills".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The columns that a table may fill. A pipe has no edge, unless `COLUMNS` gives it one.
fn width() -> Option<usize> {
    let of_terminal = || Some(console::Term::stdout().size_checked()?.1.into());
    of_terminal().or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
}

type Out<'a> = BufWriter<io::StdoutLock<'a>>;

fn write(content: impl FnOnce(&mut Out) -> io::Result<()>) -> Result {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        // The reader has all that it wants, and the exit code should still tell how the work went.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|error| Failure::new(format!("cannot print: {error}"))),
    }
}
