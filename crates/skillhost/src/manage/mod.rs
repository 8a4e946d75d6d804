//! The operations of a workspace that change what is installed in it.

mod packs;
#[cfg(feature = "plugins")]
pub(crate) mod plugins;
