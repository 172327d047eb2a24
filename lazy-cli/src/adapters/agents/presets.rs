//! How to start each agent that speaks the Agent Client Protocol.

use lazy_core::internal::adapter::AgentName;

#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// Empty for the command in `lazy.toml`.
    pub command: &'static str,
    pub model: ModelBy,
    /// The method to pass to `authenticate` before a session is opened.
    pub login: Option<&'static str>,
    /// The flag that takes the MCP config's path, for an agent that ignores a session's servers.
    pub mcp_flag: Option<&'static str>,
    /// Whether it hides variables from its MCP servers, and expands `$` in those that it is given.
    pub hides_variables: bool,
    /// Whether the tokens that it reports cover the whole prompt.
    pub counts_tokens: bool,
    /// The variable that turns off its writing tools, for an agent that uses them without asking.
    pub read_only: Option<(&'static str, &'static str)>,
    /// The variable with which it loads a session that it has refused to load for lack of a login.
    pub to_load: Option<(&'static str, &'static str)>,
    /// How long it waits for one of lazy's tools, if that is known.
    pub tool_seconds: Option<u64>,
}

/// How an agent is told which model to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelBy {
    Flag,
    Variable(&'static str),
    /// The session's config option of the category `model`.
    Session,
}

const ANY: Preset = Preset {
    command: "",
    model: ModelBy::Session,
    login: None,
    mcp_flag: None,
    hides_variables: false,
    counts_tokens: true,
    read_only: None,
    to_load: None,
    tool_seconds: None,
};

/// `None` for an agent with another protocol.
pub fn of(agent: AgentName) -> Option<Preset> {
    Some(match agent {
        AgentName::Gemini => Preset {
            // Trusting the folder by flag, unlike by variable, does not start the worktree's own MCP
            // servers.
            command: "gemini --acp --skip-trust --allowed-mcp-server-names lazy",
            model: ModelBy::Flag,
            hides_variables: true,
            // With only an API key it opens a session, but loads one only if it has a base URL too.
            // This one is its default. `authenticate` would rewrite the user's settings.
            to_load: Some((
                "GOOGLE_GEMINI_BASE_URL",
                "https://generativelanguage.googleapis.com",
            )),
            tool_seconds: Some(600),
            ..ANY
        },
        AgentName::Opencode => Preset {
            command: "opencode acp",
            // It reports those of its last request.
            counts_tokens: false,
            // Its `plan` mode keeps the shell.
            read_only: Some(("OPENCODE_PERMISSION", r#"{"edit":"deny","bash":"deny"}"#)),
            ..ANY
        },
        AgentName::Goose => Preset {
            command: "goose acp",
            model: ModelBy::Variable("GOOSE_MODEL"),
            read_only: Some(("GOOSE_MODE", "approve")),
            ..ANY
        },
        AgentName::Copilot => Preset {
            command: "copilot --acp",
            model: ModelBy::Flag,
            mcp_flag: Some("--additional-mcp-config"),
            ..ANY
        },
        AgentName::Cursor => Preset {
            command: "agent acp",
            login: Some("cursor_login"),
            ..ANY
        },
        AgentName::Acp => ANY,
        AgentName::Claude | AgentName::Codex | AgentName::Custom => return None,
    })
}
