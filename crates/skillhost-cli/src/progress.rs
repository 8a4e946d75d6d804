//! The line on standard error that shows fetches at work.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};
use skillhost::Progress;
use skillhost::format::printable;

use crate::output::Ui;

const TEMPLATE: &str = "{spinner:.cyan} {prefix:.bold} {wide_msg} {bytes:.dim} {elapsed:.dim}";

/// A callback for a fetcher. Warnings are printed, and in a terminal so is a live line.
///
/// The line is there only while an exchange is under way, so nothing needs to clear it.
pub(crate) fn reporter(ui: Ui) -> impl Fn(&Progress) + Send + Sync + 'static {
    let line = Mutex::new(Line::default());
    move |event| {
        if !ui.quiet {
            line.lock().unwrap_or_else(PoisonError::into_inner).show(event, ui);
        }
    }
}

#[derive(Default)]
struct Line {
    /// The URL of each exchange under way, oldest first.
    active: Vec<String>,
    received: u64,
    bar: Option<ProgressBar>,
    /// One source may be read several times in a command.
    warned: Vec<String>,
}

impl Line {
    fn show(&mut self, event: &Progress, ui: Ui) {
        match *event {
            Progress::Started { url, .. } => {
                self.active.push(url.to_owned());
                self.redraw();
            }
            Progress::Finished { url, .. } => {
                if let Some(index) = self.active.iter().position(|active| active == url) {
                    self.active.remove(index);
                }
                self.redraw();
            }
            Progress::Received { bytes, .. } => {
                self.received += bytes;
                self.bar.iter().for_each(|bar| bar.inc(bytes));
            }
            Progress::Waiting => ui.status("Waiting", "for another skillhost to finish"),
            Progress::Warning { message, .. } if !self.warned.iter().any(|old| old == message) => {
                self.warned.push(message.to_owned());
                let print = || ui.warn(message);
                self.bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
            }
            _ => {}
        }
    }

    fn redraw(&mut self) {
        let Some((oldest, others)) = self.active.split_first() else {
            self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
            return;
        };
        if Term::stderr().is_term() {
            // One source may have several exchanges under way.
            let others: HashSet<_> = others.iter().filter(|url| *url != oldest).collect();
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            let bar = self.bar.get_or_insert_with(|| spinner(self.received));
            bar.set_message(format!("{}{more}", printable(oldest)));
        }
    }
}

/// A server does not say how large a git pack will be, so there is no end to draw.
fn spinner(received: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let bar = ProgressBar::new_spinner()
        .with_style(style)
        .with_prefix("Fetching")
        .with_position(received);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
