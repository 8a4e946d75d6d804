//! A piece of one line, in one style.

use std::fmt::{self, Display};

use console::Style;
use skillhost::format::printable;

/// Its text has no line break and no live control character, wherever it came from.
#[derive(Clone)]
pub(crate) struct Span {
    pub(super) text: String,
    pub(super) style: Style,
}

impl Span {
    fn new(text: impl Display, style: Style) -> Self {
        Self { text: printable(&text.to_string()).replace(['\n', '\t'], " "), style }
    }
}

impl Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.style.apply_to(&self.text).fmt(f)
    }
}

pub(crate) fn plain(text: impl Display) -> Span {
    Span::new(text, Style::new())
}

pub(crate) fn bold(text: impl Display) -> Span {
    Span::new(text, Style::new().bold())
}

pub(crate) fn dim(text: impl Display) -> Span {
    Span::new(text, Style::new().dim())
}

pub(crate) fn cyan(text: impl Display) -> Span {
    Span::new(text, Style::new().cyan())
}

pub(crate) fn green(text: impl Display) -> Span {
    Span::new(text, Style::new().green())
}

pub(crate) fn yellow(text: impl Display) -> Span {
    Span::new(text, Style::new().yellow())
}

pub(crate) fn red(text: impl Display) -> Span {
    Span::new(text, Style::new().red())
}
