//! The network, reached as the user's own git would reach it.

mod client;
mod credentials;
mod git_config;
mod http;
mod include;
mod tls;

pub(crate) use self::client::DOWNGRADE;
pub(crate) use self::credentials::Secret;
pub(crate) use self::http::{Net, Response};
