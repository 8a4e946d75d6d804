//! Everything that reaches the terminal. Results go to standard output and the rest to standard
//! error, and no text gets to either with its control characters live.

mod ending;
mod json;
mod messages;
mod span;
mod table;
mod ui;
mod words;

pub(crate) use self::span::{Span, bold, cyan, dim, green, plain, red, yellow};
pub(crate) use self::table::Table;
pub(crate) use self::ui::Ui;
pub(crate) use self::words::{count, short_path};
