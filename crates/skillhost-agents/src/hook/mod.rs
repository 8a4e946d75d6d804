//! What the hooks do: at a chat's `start`, for each prompt (`offer`), and when a skill is loaded.

mod always;
mod call;
mod chat;
mod dispatch;
mod loads;
mod offer;
mod start;

pub use dispatch::hook;
