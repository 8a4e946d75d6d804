//! `-v`: the libraries' `tracing` events, on standard error.

use std::io::{self, Write};

use skillhost::format::printable;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

/// Without `-v` nothing is set up, and each event costs one comparison.
pub(crate) fn start(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    };
    // Other crates log whole requests, which may hold a token or a prompt.
    let ours = Targets::new().with_target("skillhost", level);
    let lines = fmt::layer().with_timer(fmt::time::uptime()).with_writer(|| Line(Vec::new()));
    tracing_subscriber::registry().with(lines).with(ours).try_init().ok();
}

/// One event, printed when it is dropped. Events quote untrusted names and paths, which must
/// neither control the terminal nor start a line of their own.
struct Line(Vec<u8>);

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        let line = printable(String::from_utf8_lossy(&self.0).trim()).replace('\n', "\\n") + "\n";
        // With standard error gone, there is nowhere left to complain.
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
