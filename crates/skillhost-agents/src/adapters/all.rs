//! The list of adapters.

use super::adapter::Adapter;

pub(crate) static ADAPTERS: &[&dyn Adapter] =
    &[&super::claude_code::ClaudeCode, &super::codex::Codex, &super::gemini_cli::GeminiCli];

pub(crate) fn adapter_for(id: &str) -> Option<&'static dyn Adapter> {
    ADAPTERS.iter().copied().find(|adapter| adapter.id() == id)
}

pub(crate) fn ids() -> Vec<&'static str> {
    ADAPTERS.iter().map(|adapter| adapter.id()).collect()
}
