//! Gemini CLI. The Agent Client Protocol is the only way to give it an MCP server that leaves the
//! user's settings and login alone.

use super::acp::Preset;

pub const PRESET: Preset = Preset {
    // Trusting the folder by flag, unlike by variable, does not start the worktree's own MCP
    // servers.
    command: "gemini --acp --skip-trust --allowed-mcp-server-names lazy",
    model_flag: "--model",
    hidden_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
};
