//! Ship agent skills in a Rust crate, as a skillhost plugin.
