//! How much of what we send each coding agent passes on to its model.
//!
//! Agents cut long texts without telling the server, and the protocol has no way to ask. These
//! limits were measured on Claude Code 2.1, Codex 0.177 and Gemini CLI 0.72. Any other client is
//! sent everything whole.

use rmcp::model::Implementation;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Client {
    /// The most bytes of a tool's description that surely arrive.
    pub(super) description_bytes: Option<usize>,
    /// The most bytes of a tool's result that surely arrive.
    pub(super) result_bytes: Option<usize>,
    /// Whether its model sees only the first line of the instructions until it looks our tools up.
    pub(super) hides_tools: bool,
}

impl Client {
    pub(crate) fn of(info: Option<Implementation>) -> Self {
        match info.as_ref().map(|info| info.name.as_str()) {
            // It puts a result of more than 50,000 characters in a file, and shows only its start.
            Some("claude-code") => Self {
                description_bytes: Some(4096),
                result_bytes: Some(48_000),
                hides_tools: false,
            },
            // It cuts the middle out at 12,000 or 40,000 bytes, depending on the model, which the
            // protocol does not tell us.
            Some("codex-mcp-client") => {
                Self { description_bytes: None, result_bytes: Some(11_500), hides_tools: true }
            }
            // It cuts the middle out at 40,000 characters, its own wrapping included.
            Some("gemini-cli-mcp-client") => Self { result_bytes: Some(39_000), ..Self::default() },
            _ => Self::default(),
        }
    }
}
