//! The `guide` plugin, whose one skill teaches an agent the `skillhost` command.
//!
//! It is linked into the command, and hidden until `skillhost plugin enable guide`. To link it into
//! another host, write `use skillhost_guide as _;`.

skillhost_plugin::plugin!();
