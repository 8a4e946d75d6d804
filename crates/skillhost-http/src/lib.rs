//! HTTP for skillhost's MCP server and its page, on which a slow or stalled client holds nothing
//! for long. It is released with them, and is no API for other programs.
//!
//! Only time spent waiting for the client counts. So a long call or a quiet event stream stays
//! open, and so does a slow transfer that keeps moving.

#![doc(hidden)]

mod body;
mod connections;

pub use body::keep_until_sent;
pub use connections::{CLIENT_TIMEOUT, Closing, serve};
