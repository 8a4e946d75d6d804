//! What a page's function takes and returns, apart from how it travels.

mod input;
mod reply;

pub(crate) use self::input::Input;
pub(crate) use self::reply::{Answer, Beside, Done, Problem};
