//! Whole packs: what a Claude-style plugin carries beside its skills, and what agents get of it.

mod commands;
mod downloads;
mod launch;
mod manifest;
mod parts;
mod servers;
mod view;

pub use self::commands::{as_codex_skills, as_gemini_commands};
pub use self::launch::{Launch, LaunchKind};
pub use self::manifest::{ENTRY_FILE, PLUGIN_FILE, PluginManifest, entry_of, inner_path};
pub use self::parts::Parts;
pub use self::view::view_of;
