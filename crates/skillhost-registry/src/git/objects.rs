//! The ids of git's objects, and what to ask a server for.

use git2::Oid;

/// What to fetch.
#[derive(Clone, Copy)]
pub(super) enum Want<'a> {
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

/// `Oid::from_str` also takes a short id, and pads it with zeros to the id of another object.
pub(crate) fn full_id(text: &str) -> Option<Oid> {
    Oid::from_str(text).ok().filter(|_| text.len() == 40)
}

pub(crate) fn is_commit_id(text: &str) -> bool {
    (4..=40).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
