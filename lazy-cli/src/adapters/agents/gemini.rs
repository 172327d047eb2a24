//! Gemini CLI, through the Agent Client Protocol: the one way to give it an MCP server that leaves
//! the user's settings and login alone.

use std::env;

use lazy_core::internal::adapter::{AgentStep, MAX_TEXT_BYTES, Metered, Usage};
use serde_json::{Value, json};

use super::protocol::{
    AgentOutput, AgentProtocol, Invocation, McpServer, Verdict, items, number, string, words,
};
use crate::adapters::process::Input;

/// Trust by flag, unlike trust by variable, starts none of the worktree's own MCP servers.
const COMMAND: &str = "gemini --acp --skip-trust --allowed-mcp-server-names lazy";

/// The ids of lazy's three requests, in their order.
const INITIALIZE: u64 = 1;
const OPEN: u64 = 2;
const PROMPT: u64 = 3;

#[derive(Default)]
pub struct Gemini {
    /// The parameters with which the session is opened.
    session: Value,
    resumed: Option<String>,
    /// Until it is sent, what the agent says is a replay of the conversation.
    prompt: Option<String>,
    /// What the agent has said since it last used a tool.
    words: String,
    /// The last tool call. One that needs permission is announced twice.
    call: Value,
}

impl AgentProtocol for Gemini {
    fn invocation(&mut self, step: &AgentStep<'_>, server: &McpServer) -> Invocation {
        // Gemini keeps its key from a server, and the agents of subtasks need it.
        let keys = ["GEMINI_API_KEY", "GOOGLE_API_KEY"].into_iter();
        let keys = keys.filter_map(|name| Some((name, env::var(name).ok()?)));
        let variables = keys.chain(server.env.clone());
        let env: Value = variables
            .map(|(name, value)| json!({ "name": name, "value": value }))
            .collect();
        let lazy =
            json!({ "name": "lazy", "command": server.command, "args": server.args, "env": env });
        self.session = json!({ "cwd": step.dir, "mcpServers": [lazy] });
        self.resumed = step.conversation.map(Into::into);
        self.prompt = Some(step.prompt.into());

        let mut argv = words(COMMAND);
        argv.extend(step.model.map(|model| format!("--model={model}")));
        let hello = json!({ "protocolVersion": 1, "clientCapabilities": {} });
        Invocation {
            argv,
            input: vec![request(INITIALIZE, "initialize", &hello)],
            ..Invocation::default()
        }
    }

    // With an MCP server connected, not even the end of its stdin makes it exit.
    fn stays(&self) -> bool {
        true
    }

    fn parse(&mut self, message: &Value, parsed: &mut AgentOutput) {
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            None => self.answered(number(id), message, parsed),
            Some("session/update") if self.prompt.is_none() => {
                self.update(&params["update"], parsed)
            }
            Some("session/request_permission") => {
                self.announce(&params["toolCall"], parsed);
                parsed
                    .replies
                    .push(send(json!({ "id": id, "result": permit(params) })));
            }
            Some(_) if !id.is_null() => {
                let error = json!({ "code": -32601, "message": "Method not found" });
                parsed
                    .replies
                    .push(send(json!({ "id": id, "error": error })));
            }
            Some(_) => {}
        }
    }
}

impl Gemini {
    /// Goes on from the answer to one of lazy's requests.
    fn answered(&mut self, id: u64, answer: &Value, parsed: &mut AgentOutput) {
        let (result, error) = (&answer["result"], &answer["error"]);
        let verdict = match id {
            // If the cause is another, such as a missing login, the new session fails with it.
            OPEN if error.is_object() && self.resumed.is_some() => Verdict::ConversationLost,
            INITIALIZE..=PROMPT if error.is_object() => Verdict::Error(describe(error)),
            INITIALIZE => return parsed.replies.push(self.open()),
            OPEN => return self.ask(result, parsed),
            PROMPT => self.finish(result, parsed),
            _ => return,
        };
        parsed.verdict = Some(verdict);
    }

    fn open(&self) -> Input {
        let mut params = self.session.clone();
        let Some(id) = &self.resumed else {
            return request(OPEN, "session/new", &params);
        };
        params["sessionId"] = json!(id);
        request(OPEN, "session/load", &params)
    }

    fn ask(&mut self, opened: &Value, parsed: &mut AgentOutput) {
        let Some(text) = self.prompt.take() else {
            return;
        };
        let id = self
            .resumed
            .as_deref()
            .unwrap_or(string(&opened["sessionId"]));
        let params = json!({ "sessionId": id, "prompt": [{ "type": "text", "text": text }] });
        parsed.conversation = Some(id.into());
        parsed
            .replies
            .push(request(PROMPT, "session/prompt", &params));
    }

    fn update(&mut self, update: &Value, parsed: &mut AgentOutput) {
        match string(&update["sessionUpdate"]) {
            "agent_message_chunk" if self.words.len() < MAX_TEXT_BYTES => {
                self.words += string(&update["content"]["text"]);
            }
            "tool_call" => self.announce(update, parsed),
            "tool_call_update" if update["status"] == "failed" => {
                parsed.tool_failed(string(&update["content"][0]["content"]["text"]));
            }
            _ => {}
        }
    }

    fn announce(&mut self, call: &Value, parsed: &mut AgentOutput) {
        parsed.say(&std::mem::take(&mut self.words));
        if self.call != call["toolCallId"] {
            self.call = call["toolCallId"].clone();
            parsed.tool(string(&call["title"]), &Value::Null);
        }
    }

    fn finish(&mut self, result: &Value, parsed: &mut AgentOutput) -> Verdict {
        parsed.say(&self.words);
        parsed.message = Some(std::mem::take(&mut self.words));
        let tokens = |name: &str| number(&result["usage"][name]);
        parsed.usage = result["usage"].is_object().then(|| {
            Metered::Step(Usage {
                input_tokens: tokens("inputTokens"),
                cached_tokens: tokens("cachedReadTokens"),
                output_tokens: tokens("outputTokens"),
                cost_micros: None,
            })
        });
        match string(&result["stopReason"]) {
            "end_turn" => Verdict::Success,
            reason => Verdict::Error(format!("The agent stopped early: {reason}")),
        }
    }
}

/// Allows a tool for this once: a lasting permission would be written to the user's settings.
fn permit(request: &Value) -> Value {
    let once = items(&request["options"]).find(|option| option["kind"] == "allow_once");
    let outcome = match once {
        Some(option) => json!({ "outcome": "selected", "optionId": option["optionId"] }),
        None => json!({ "outcome": "cancelled" }),
    };
    json!({ "outcome": outcome })
}

fn describe(error: &Value) -> String {
    let (message, details) = (string(&error["message"]), string(&error["data"]["details"]));
    format!("{message} (code {}) {details}", error["code"])
}

fn request(id: u64, method: &str, params: &Value) -> Input {
    send(json!({ "id": id, "method": method, "params": params }))
}

fn send(mut message: Value) -> Input {
    message["jsonrpc"] = "2.0".into();
    Input::Text(format!("{message}\n"))
}
