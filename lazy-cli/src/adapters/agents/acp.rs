//! The client's side of the Agent Client Protocol: open a session, send one prompt, and log what
//! the agent does.

use std::env;

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    self as acp, ContentBlock, EnvVariable, InitializeRequest, LoadSessionRequest, McpServerStdio,
    NewSessionRequest, NewSessionResponse, PermissionOptionKind, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, SessionNotification, SessionUpdate, StopReason, ToolCallContent,
    ToolCallId, ToolCallStatus,
};
use camino::Utf8PathBuf;
use lazy_core::internal::adapter::{AgentStep, MAX_TEXT_BYTES, Metered, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::protocol::{
    AgentOutput, AgentProtocol, Invocation, McpServer, Verdict, number, string, words,
};
use crate::adapters::process::Input;

/// The ids of lazy's three requests, in their order.
const INITIALIZE: u64 = 1;
const OPEN: u64 = 2;
const PROMPT: u64 = 3;

/// How to start one agent that speaks the protocol.
pub struct Preset {
    pub command: &'static str,
    pub model_flag: &'static str,
    /// Variables that the agent does not pass to its MCP servers, and that the agents of subtasks
    /// need.
    pub hidden_variables: &'static [&'static str],
}

pub struct Acp {
    preset: Preset,
    dir: Utf8PathBuf,
    servers: Vec<acp::McpServer>,
    resumed: Option<String>,
    /// Until the prompt is sent, the agent's updates are a replay of the conversation.
    prompt: Option<String>,
    /// What the agent has said since it last used a tool.
    words: String,
    /// The last tool call. One that needs permission is announced twice.
    call: Option<ToolCallId>,
}

impl AgentProtocol for Acp {
    fn invocation(&mut self, step: &AgentStep<'_>, server: &McpServer) -> Invocation {
        let hidden = self.preset.hidden_variables.iter();
        let hidden = hidden.filter_map(|&name| Some((name, env::var(name).ok()?)));
        let variables = hidden.chain(server.env.clone());
        let lazy = McpServerStdio::new("lazy", &server.command)
            .args(server.args.clone())
            .env(
                variables
                    .map(|(name, value)| EnvVariable::new(name, value))
                    .collect(),
            );
        self.servers = vec![acp::McpServer::Stdio(lazy)];
        self.dir = step.dir.into();
        self.resumed = (step.conversation.filter(|_| !step.step.is_read_only())).map(Into::into);
        self.prompt = Some(step.prompt.into());

        let (mut argv, flag) = (words(self.preset.command), self.preset.model_flag);
        argv.extend(step.model.map(|model| format!("{flag}={model}")));
        let hello = InitializeRequest::new(ProtocolVersion::V1);
        Invocation {
            argv,
            input: vec![request(INITIALIZE, "initialize", hello)],
            ..Invocation::default()
        }
    }

    // With an MCP server connected, Gemini CLI does not even exit at the end of its stdin.
    fn stays(&self) -> bool {
        true
    }

    fn parse(&mut self, message: &Value, output: &mut AgentOutput) {
        let (id, params) = (&message["id"], &message["params"]);
        let answer = match message["method"].as_str() {
            None => return self.answered(number(id), message, output),
            Some("session/update") => {
                // An update of a kind that is newer than the schema is left out of the log.
                if let (None, Ok(it)) = (&self.prompt, SessionNotification::deserialize(params)) {
                    self.update(it.update, output);
                }
                return;
            }
            Some("session/request_permission") => match Deserialize::deserialize(params) {
                Ok(request) => json!({ "id": id, "result": self.permit(request, output) }),
                Err(_) => json!({ "id": id, "error": acp::Error::invalid_params() }),
            },
            Some(_) if id.is_null() => return,
            Some(_) => json!({ "id": id, "error": acp::Error::method_not_found() }),
        };
        output.replies.push(send(answer));
    }
}

impl Acp {
    pub fn new(preset: Preset) -> Self {
        Self {
            preset,
            dir: Utf8PathBuf::new(),
            servers: Vec::new(),
            resumed: None,
            prompt: None,
            words: String::new(),
            call: None,
        }
    }

    /// Handles the response to one of lazy's requests.
    fn answered(&mut self, id: u64, answer: &Value, output: &mut AgentOutput) {
        let (result, error) = (&answer["result"], &answer["error"]);
        let verdict = match id {
            // If the cause is something else, such as a missing login, the new session fails with
            // the same error.
            OPEN if error.is_object() && self.resumed.is_some() => Ok(Verdict::ConversationLost),
            INITIALIZE..=PROMPT if error.is_object() => {
                Deserialize::deserialize(error).map(failure)
            }
            INITIALIZE => return output.replies.push(self.open()),
            OPEN => match self.session_id(result) {
                Ok(id) => return self.ask(id, output),
                Err(error) => Err(error),
            },
            PROMPT => Deserialize::deserialize(result).map(|it| self.finish(it, output)),
            _ => return,
        };
        let unreadable =
            |error| Verdict::Error(format!("Its answer does not follow the protocol: {error}"));
        output.verdict = Some(verdict.unwrap_or_else(unreadable));
    }

    fn open(&self) -> Input {
        let (dir, servers) = (self.dir.clone(), self.servers.clone());
        match self.resumed.clone() {
            Some(id) => request(
                OPEN,
                "session/load",
                LoadSessionRequest::new(id, dir).mcp_servers(servers),
            ),
            None => request(
                OPEN,
                "session/new",
                NewSessionRequest::new(dir).mcp_servers(servers),
            ),
        }
    }

    fn session_id(&self, opened: &Value) -> serde_json::Result<String> {
        let new = || {
            Ok(NewSessionResponse::deserialize(opened)?
                .session_id
                .to_string())
        };
        self.resumed.clone().map_or_else(new, Ok)
    }

    fn ask(&mut self, session: String, output: &mut AgentOutput) {
        if let Some(text) = self.prompt.take() {
            output.conversation = Some(session.clone());
            let prompt = PromptRequest::new(session, vec![text.into()]);
            output
                .replies
                .push(request(PROMPT, "session/prompt", prompt));
        }
    }

    fn update(&mut self, update: SessionUpdate, output: &mut AgentOutput) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) if self.words.len() < MAX_TEXT_BYTES => {
                self.words += text_of(&chunk.content);
                output.spoken += text_of(&chunk.content);
            }
            SessionUpdate::ToolCall(call) => self.announce(call.tool_call_id, &call.title, output),
            SessionUpdate::ToolCallUpdate(call)
                if call.fields.status == Some(ToolCallStatus::Failed) =>
            {
                output.tool_failed(match call.fields.content.as_deref() {
                    Some([ToolCallContent::Content(first), ..]) => text_of(&first.content),
                    _ => "",
                });
            }
            _ => {}
        }
    }

    fn announce(&mut self, call: ToolCallId, title: &str, output: &mut AgentOutput) {
        output.say(&std::mem::take(&mut self.words));
        if self.call.replace(call) != self.call {
            output.tool(title, &Value::Null);
        }
    }

    /// Allows a tool this once: a lasting permission would be written to the user's settings.
    fn permit(
        &mut self,
        request: RequestPermissionRequest,
        output: &mut AgentOutput,
    ) -> RequestPermissionResponse {
        let title = request.tool_call.fields.title.unwrap_or_default();
        self.announce(request.tool_call.tool_call_id, &title, output);
        let mut options = request.options.into_iter();
        let once = options.find(|option| option.kind == PermissionOptionKind::AllowOnce);
        RequestPermissionResponse::new(match once {
            Some(once) => {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(once.option_id))
            }
            None => RequestPermissionOutcome::Cancelled,
        })
    }

    fn finish(&mut self, response: PromptResponse, output: &mut AgentOutput) -> Verdict {
        output.say(&self.words);
        output.message = Some(std::mem::take(&mut self.words));
        output.usage = response.usage.map(|usage| {
            Metered::Step(Usage {
                input_tokens: usage.input_tokens,
                cached_tokens: usage.cached_read_tokens.unwrap_or_default(),
                output_tokens: usage.output_tokens,
                cost_micros: None,
            })
        });
        match response.stop_reason {
            StopReason::EndTurn => Verdict::Success,
            reason => Verdict::Error(format!(
                "The agent stopped early: {}",
                string(&json!(reason))
            )),
        }
    }
}

fn text_of(block: &ContentBlock) -> &str {
    match block {
        ContentBlock::Text(content) => &content.text,
        _ => "",
    }
}

fn failure(error: acp::Error) -> Verdict {
    let (code, data) = (i32::from(error.code), error.data.unwrap_or_default());
    Verdict::Error(format!(
        "{} (code {code}) {}",
        error.message,
        string(&data["details"])
    ))
}

fn request(id: u64, method: &str, params: impl Serialize) -> Input {
    send(json!({ "id": id, "method": method, "params": params }))
}

fn send(mut message: Value) -> Input {
    message["jsonrpc"] = "2.0".into();
    Input::Text(format!("{message}\n"))
}
