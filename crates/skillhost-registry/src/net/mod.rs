//! The network, reached as the user's own git would reach it.

mod client;
mod credentials;
mod git_config;
mod http;
mod tls;

pub(crate) use self::credentials::token_for;
pub(crate) use self::http::{Net, Response};
