//! Git repositories: their refs, and their objects on this machine.
//!
//! A local repository is read where it lies. Of a remote one, the cache keeps packs and nothing
//! else: no refs and no history, and only the blobs that were asked for.

mod checkout;
mod client;
mod failure;
mod objects;
mod pack;
mod packets;
mod program;
mod refs;
mod remote;
mod smart_http;
mod work_tree;

pub use self::checkout::Checkout;
pub(crate) use self::client::Git;
pub(crate) use self::objects::{full_id, is_commit_id};
pub(crate) use self::program::GitProgram;
pub(crate) use self::refs::Refs;
pub(crate) use self::remote::Remote;
pub(crate) use self::work_tree::check_out;
