//! What the end-to-end tests share.

mod corpus;
pub mod plugins;
mod programs;
pub mod remote;
mod world;

pub use corpus::{Corpus, corpus};
pub use programs::{binary, cargo, checkout, program};
pub use world::{Run, World};
