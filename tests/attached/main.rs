//! Inside agents: Claude Code, Codex, Gemini CLI and Pi, run against a mock model.
#![cfg(target_os = "linux")]
#![allow(dead_code, unused_imports)]

mod rig;
mod user;
