//! Registries: git repositories that list packs, with one file for each and one line per version.

mod descriptions;
mod layout;
mod marketplace;
mod names;
mod plugins;
mod registry;
mod release;

pub(crate) use self::descriptions::describe;
pub(crate) use self::layout::{
    MARKER, PACKS, PLUGINS, index_file, index_files, is_pack_file, lines, pack_file, pack_of,
    plugin_file,
};
pub(crate) use self::marketplace::MARKETPLACE_FILE;
pub use self::marketplace::{Listing, Marketplace};
pub use self::plugins::PluginRelease;
pub(crate) use self::plugins::{Place, Prebuilt};
pub use self::registry::{COMMUNITY, Registry};
pub(crate) use self::release::{Location, SCHEMA, check_requirement};
pub use self::release::{Release, ReleasedSkill};
