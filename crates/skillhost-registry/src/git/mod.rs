//! Git repositories: their refs, and their objects on this machine.
//!
//! A local repository is read where it lies. Of a remote one, the cache keeps packs and nothing
//! else: no refs and no history, and only the blobs that were asked for.

mod config;
mod pack;
mod packets;
mod program;
mod refs;
mod remote;
mod route;
mod smart_http;

use git2::Oid;

pub(crate) use self::config::GitConfig;
pub(crate) use self::program::Git;
pub(crate) use self::refs::Refs;
pub(crate) use self::remote::Remote;
pub(crate) use self::route::Route;

/// What to fetch.
#[derive(Clone, Copy)]
enum Want<'a> {
    /// A commit and its trees. A server that cannot leave the blobs out sends them too.
    Trees(Oid),
    /// A commit with all its files.
    Snapshot(Oid),
    Blobs(&'a [Oid]),
    /// Everything that the branches and tags lead to.
    History {
        blobs: bool,
    },
}

/// `Oid::from_str` would pad a short id with zeros.
pub(crate) fn full_id(text: &str) -> Option<Oid> {
    Oid::from_str(text).ok().filter(|_| text.len() == 40)
}

pub(crate) fn is_commit_id(text: &str) -> bool {
    (4..=40).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
