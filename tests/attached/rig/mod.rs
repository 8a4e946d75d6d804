//! Runs a real coding agent against a mock model, and returns what the model was told.
//!
//! ```ignore
//! isolated(|| {
//!     let world = user();
//!     let call = Agent::Codex.read(world.path("notes.md"));
//!     Agent::Codex.ask(&world, "Hello").calls([call]).run().has("what the notes say");
//! });
//! ```

mod agent;
mod isolation;
mod model;

pub use agent::Agent;
pub use isolation::isolated;
pub use model::{Call, Told};
