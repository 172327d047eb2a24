//! What differs between agents: how each is started, and how it reports what it does.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use lazy_core::internal::adapter::{AgentName, AgentStep, Metered, Time, text};
use serde::Serialize;
use serde_json::Value;

use super::{acp, claude, codex, custom, presets};
use crate::adapters::process::Input;

/// How long an agent is to wait for a tool, such as an accept with its check.
pub const TOOL_SECONDS: u64 = 3600;

/// How an agent starts lazy's MCP server. It serializes as an entry of `mcpServers`.
#[derive(Clone, Debug, Serialize)]
pub struct McpServer {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<&'static str, String>,
    /// The file that `LAZY_MCP_CONFIG` names.
    #[serde(skip)]
    pub config: Utf8PathBuf,
}

/// What to run for a step.
#[derive(Debug, Default)]
pub struct Invocation {
    pub argv: Vec<String>,
    /// Variables to set.
    pub env: Vec<(&'static str, String)>,
    /// The extra settings that this agent needs in lazy's entry of the MCP config.
    pub server_settings: serde_json::Map<String, Value>,
    /// The initial input for the agent's stdin.
    pub input: Vec<Input>,
}

/// What has been parsed from an agent's output so far.
#[derive(Debug, Default)]
pub struct AgentOutput {
    pub conversation: Option<String>,
    pub message: Option<String>,
    pub usage: Option<Metered>,
    /// How the agent said that it ended. An error holds the agent's own message.
    pub verdict: Option<Verdict>,
    /// When the rate limit that the agent has hit ends, if it said so in an event.
    pub limit_resets_at: Option<Time>,
    pub used_tool: bool,
    /// Log lines that have not been written yet.
    pub said: Vec<String>,
    /// The agent's own words that have not been passed on yet, which may end in mid-sentence.
    pub spoken: String,
    /// Input for the agent that has not been sent yet.
    pub replies: Vec<Input>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Success,
    Error(String),
    /// An error that neither the agent's retries nor a new conversation would get past.
    Hopeless(String),
    ConversationLost,
    ConversationFull,
}

impl AgentOutput {
    pub fn say(&mut self, text: &str) {
        self.said
            .extend((!text.trim().is_empty()).then(|| text.into()));
    }

    /// Logs the use of a tool, with the most informative of its arguments.
    pub fn tool(&mut self, name: &str, arguments: &Value) {
        self.used_tool = true;
        let keys = [
            "command",
            "file_path",
            "file",
            "pattern",
            "title",
            "message",
        ];
        let detail = keys.iter().find_map(|key| arguments[key].as_str());
        let line = format!("> {name} {}", detail.unwrap_or_default());
        self.say(&text::shorten(text::first_line(&line), 200));
    }

    pub fn tool_failed(&mut self, error: &str) {
        self.say(&format!("  failed: {}", text::shorten(error.trim(), 600)));
    }
}

pub trait AgentProtocol {
    fn invocation(&mut self, step: &AgentStep<'_>, server: &McpServer) -> Invocation;

    /// Whether stdout is a line of JSON for each event. If not, all of it is the final message, and
    /// the exit status alone decides success.
    fn has_events(&self) -> bool {
        true
    }

    /// Whether the agent keeps running to wait for another request. If so, its verdict ends the
    /// step, not its exit.
    fn stays(&self) -> bool {
        false
    }

    /// How long the agent waits for one of lazy's tools, if that is known.
    fn tool_seconds(&self) -> Option<u64> {
        None
    }

    /// Another way to resume the conversation, after this one has lost it.
    fn second_try(&self) -> Option<Box<dyn AgentProtocol>> {
        None
    }

    /// Parses an event, which may have any shape.
    fn parse(&mut self, _event: &Value, _output: &mut AgentOutput) {}

    /// Whether an error message means that the conversation to be resumed is gone.
    fn is_lost(&self, _words: &str) -> bool {
        false
    }
}

pub fn of(agent: AgentName) -> Box<dyn AgentProtocol> {
    match (agent, presets::of(agent)) {
        (_, Some(preset)) => Box::new(acp::Acp::new(preset)),
        (AgentName::Claude, None) => Box::new(claude::Claude),
        (AgentName::Codex, None) => Box::new(codex::Codex),
        (_, None) => Box::new(custom::Custom),
    }
}

/// `prompt`, and then the end of stdin.
pub fn only(prompt: impl Into<String>) -> Vec<Input> {
    vec![Input::Text(prompt.into()), Input::End]
}

/// Splits a command line whose arguments contain no spaces.
pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(Into::into).collect()
}

/// A string field of an event, or an empty string if it has another type.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
