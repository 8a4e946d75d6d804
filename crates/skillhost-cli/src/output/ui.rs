//! What goes to standard output: a command's result.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;
use skillhost::format::printable;

use super::json;
use super::span::Span;
use super::table::Table;
use crate::failure::{Failure, Result};

/// A script reads one JSON value from standard output, so an error is printed there only if
/// nothing else was.
static IS_STDOUT_USED: AtomicBool = AtomicBool::new(false);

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
            Failure::new("not-text", format!("this is a binary file of {} bytes", bytes.len()))
                .hint("redirect the output to a file")
        };
        self.text(&skillhost::format::decode(bytes).map_err(binary)?)
    }

    /// Says that something else, such as an MCP server, writes to standard output from now on.
    pub(crate) fn hand_over_stdout(&self) {
        IS_STDOUT_USED.store(true, Relaxed);
    }

    pub(super) fn is_stdout_used(&self) -> bool {
        IS_STDOUT_USED.load(Relaxed)
    }

    pub(crate) fn table(&self, table: &Table) -> Result {
        write(|out| table.write(out, width()))
    }
}

/// The columns that a table may fill. A pipe has no edge, unless `COLUMNS` gives it one.
fn width() -> Option<usize> {
    let of_terminal = || Some(console::Term::stdout().size_checked()?.1.into());
    of_terminal().or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
}

type Out<'a> = BufWriter<io::StdoutLock<'a>>;

fn write(content: impl FnOnce(&mut Out) -> io::Result<()>) -> Result {
    IS_STDOUT_USED.store(true, Relaxed);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        // The reader has all that it wants, and the exit code should still tell how the work went.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|error| Failure::new("io", format!("cannot print: {error}"))),
    }
}
