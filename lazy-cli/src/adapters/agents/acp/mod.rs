//! The client's side of the Agent Client Protocol: open a session, set it up, and send one prompt.
//! `updates` follows what the agent then does.

mod updates;

use std::collections::VecDeque;
use std::env;

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    self as acp, AuthenticateRequest, EnvVariable, InitializeRequest, InitializeResponse,
    LoadSessionRequest, McpServerStdio, NewSessionRequest, NewSessionResponse, PromptRequest,
    PromptResponse, ResumeSessionRequest, SessionNotification, SetSessionConfigOptionRequest,
    SetSessionModeRequest, StopReason,
};
use camino::Utf8PathBuf;
use lazy_core::internal::adapter::{AgentStep, Metered, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::presets::{ModelBy, Preset};
use super::protocol::{
    AgentOutput, AgentProtocol, Invocation, McpServer, Verdict, items, number, string, words,
};
use crate::adapters::process::Input;
use updates::Updates;

/// The ids of lazy's requests. One request is open at a time.
const INITIALIZE: u64 = 1;
const OPEN: u64 = 2;
const PROMPT: u64 = 3;
const AUTHENTICATE: u64 = 4;
const SET_MODEL: u64 = 5;
const SET_MODE: u64 = 6;

/// The ids that agents give to a mode in which they only read.
const READ_ONLY_MODES: [&str; 2] = ["read-only", "ask"];

const AUTH_REQUIRED: i32 = -32000;

pub struct Acp {
    preset: Preset,
    dir: Utf8PathBuf,
    servers: Vec<acp::McpServer>,
    resumed: Option<String>,
    /// The model that is to be chosen in the session.
    model: Option<String>,
    read_only: bool,
    prompt: String,
    /// Whether the agent can resume a session in a later step.
    resumes: bool,
    /// The requests that follow the open one.
    queued: VecDeque<Input>,
    /// `None` until the prompt is sent. Before that, the agent's updates are a replay.
    updates: Option<Updates>,
    /// Whether the agent wanted a login before it would load the session.
    load_was_refused: bool,
    /// Whether this run has the preset's `to_load` variable.
    is_second_try: bool,
}

impl AgentProtocol for Acp {
    fn invocation(&mut self, step: &AgentStep<'_>, server: &McpServer) -> Invocation {
        let preset = self.preset;
        self.dir = step.dir.into();
        self.read_only = step.step.is_read_only();
        // No session is forked: OpenCode runs a fork's tools in the original's directory.
        self.resumed = (step.conversation.filter(|_| !self.read_only)).map(Into::into);
        self.prompt = step.prompt.into();

        let hello = InitializeRequest::new(ProtocolVersion::V1);
        let mut invocation = Invocation {
            argv: match preset.command {
                "" => step.command.to_vec(),
                command => words(command),
            },
            input: vec![request(INITIALIZE, "initialize", hello)],
            ..Invocation::default()
        };
        match (step.model, preset.model) {
            (Some(model), ModelBy::Flag) => invocation.argv.push(format!("--model={model}")),
            (Some(model), ModelBy::Variable(name)) => invocation.env.push((name, model.into())),
            (model, _) => self.model = model.map(Into::into),
        }
        let variables = [
            preset.read_only.filter(|_| self.read_only),
            preset.to_load.filter(|_| self.is_second_try),
        ];
        let variables = variables.into_iter().flatten();
        (invocation.env).extend(variables.map(|(name, value)| (name, value.into())));
        match preset.mcp_flag {
            Some(flag) => {
                invocation
                    .argv
                    .extend([flag.into(), format!("@{}", server.config)]);
                invocation.server_settings = Map::from_iter([
                    ("type".into(), json!("local")),
                    ("tools".into(), json!(["*"])),
                ]);
            }
            None => self.servers = vec![stdio_server(preset, step, server)],
        }
        invocation
    }

    fn tool_seconds(&self) -> Option<u64> {
        self.preset.tool_seconds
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
                if let (Some(updates), Ok(it)) =
                    (&mut self.updates, SessionNotification::deserialize(params))
                {
                    updates.update(it.update, output);
                }
                return;
            }
            Some("session/request_permission") => match Deserialize::deserialize(params) {
                Ok(request) => {
                    let mut before_prompt = Updates::default();
                    let updates = self.updates.as_mut().unwrap_or(&mut before_prompt);
                    json!({ "id": id, "result": updates.permit(request, self.read_only, output) })
                }
                Err(_) => json!({ "id": id, "error": acp::Error::invalid_params() }),
            },
            Some(_) if id.is_null() => return,
            Some(_) => json!({ "id": id, "error": acp::Error::method_not_found() }),
        };
        output.replies.push(send(answer));
    }

    fn second_try(&self) -> Option<Box<dyn AgentProtocol>> {
        let (variable, _) = self.preset.to_load?;
        let is_unset = env::var_os(variable).is_none_or(|value| value.is_empty());
        (self.load_was_refused && is_unset && !self.is_second_try).then(|| {
            let again = Self {
                is_second_try: true,
                ..Self::new(self.preset)
            };
            Box::new(again) as Box<dyn AgentProtocol>
        })
    }
}

impl Acp {
    pub fn new(preset: Preset) -> Self {
        Self {
            preset,
            dir: Utf8PathBuf::new(),
            servers: Vec::new(),
            resumed: None,
            model: None,
            read_only: false,
            prompt: String::new(),
            resumes: false,
            queued: VecDeque::new(),
            updates: None,
            load_was_refused: false,
            is_second_try: false,
        }
    }

    /// Handles the response to one of lazy's requests, and sends the next request.
    fn answered(&mut self, id: u64, answer: &Value, output: &mut AgentOutput) {
        let (result, error) = (&answer["result"], &answer["error"]);
        let verdict = match id {
            INITIALIZE..=SET_MODE if error.is_object() => {
                Deserialize::deserialize(error).map(|error| Some(self.refused(id, error)))
            }
            INITIALIZE => Deserialize::deserialize(result).map(|it| self.open(it)),
            OPEN => self
                .session_id(result)
                .map(|id| self.set_up(id, result, output)),
            PROMPT => Deserialize::deserialize(result).map(|it| Some(self.finish(it, output))),
            AUTHENTICATE | SET_MODEL | SET_MODE => Ok(None),
            _ => return,
        };
        let unreadable = |error| {
            Some(Verdict::Error(format!(
                "Its answer does not follow the protocol: {error}"
            )))
        };
        match verdict.unwrap_or_else(unreadable) {
            Some(verdict) => {
                self.updates
                    .iter_mut()
                    .for_each(|updates| updates.flush(output));
                output.verdict = Some(verdict);
            }
            None => {
                output.replies.extend(self.queued.pop_front());
                if self.queued.is_empty() && !matches!(id, INITIALIZE | AUTHENTICATE) {
                    self.updates.get_or_insert_default();
                }
            }
        }
    }

    fn refused(&mut self, id: u64, error: acp::Error) -> Verdict {
        let (code, data) = (i32::from(error.code), error.data.unwrap_or_default());
        let details = data.as_str().unwrap_or(string(&data["details"]));
        let words = format!("{} (code {code}) {details}", error.message);
        match id {
            // If the cause is something else, such as a missing login, a new session fails alike.
            OPEN if self.resumed.is_some() => {
                self.load_was_refused = code == AUTH_REQUIRED;
                Verdict::ConversationLost
            }
            OPEN | PROMPT => Verdict::Error(words),
            _ => Verdict::Hopeless(words),
        }
    }

    /// Queues the requests that open the session.
    fn open(&mut self, agent: InitializeResponse) -> Option<Verdict> {
        if agent.protocol_version != ProtocolVersion::V1 {
            let version = json!(agent.protocol_version);
            let words = format!("It speaks version {version} of the protocol, and lazy speaks 1.");
            return Some(Verdict::Hopeless(words));
        }
        let can = agent.agent_capabilities;
        let can_resume = can.session_capabilities.resume.is_some();
        self.resumes = can_resume || can.load_session;
        let (dir, servers) = (self.dir.clone(), self.servers.clone());
        let open = match self.resumed.clone() {
            None => request(
                OPEN,
                "session/new",
                NewSessionRequest::new(dir).mcp_servers(servers),
            ),
            Some(id) if can_resume => {
                let resume = ResumeSessionRequest::new(id, dir).mcp_servers(servers);
                request(OPEN, "session/resume", resume)
            }
            Some(id) if can.load_session => request(
                OPEN,
                "session/load",
                LoadSessionRequest::new(id, dir).mcp_servers(servers),
            ),
            Some(_) => return Some(Verdict::ConversationLost),
        };
        let login = self.preset.login.map(AuthenticateRequest::new);
        self.queued
            .extend(login.map(|login| request(AUTHENTICATE, "authenticate", login)));
        self.queued.push_back(open);
        None
    }

    fn session_id(&self, opened: &Value) -> serde_json::Result<String> {
        let new = || {
            Ok(NewSessionResponse::deserialize(opened)?
                .session_id
                .to_string())
        };
        self.resumed.clone().map_or_else(new, Ok)
    }

    /// Queues the requests that choose the model and the mode, and then the prompt.
    fn set_up(
        &mut self,
        session: String,
        opened: &Value,
        output: &mut AgentOutput,
    ) -> Option<Verdict> {
        output.conversation = self.resumes.then(|| session.clone());
        let option =
            |category: &str| items(&opened["configOptions"]).find(|it| it["category"] == category);
        let set = |id, option: &Value, value: &str| {
            let option = string(&option["id"]).to_owned();
            let set = SetSessionConfigOptionRequest::new(session.clone(), option, value);
            request(id, "session/set_config_option", set)
        };
        if let Some(model) = &self.model {
            let Some(option) = option("model") else {
                let words = "It offers no choice of model. Set the model in its own settings, and \
                             hand the task to it with an empty model.";
                return Some(Verdict::Hopeless(words.into()));
            };
            self.queued.push_back(set(SET_MODEL, option, model));
        }
        if self.read_only {
            let offered = |modes: &Value, key: &str| {
                (READ_ONLY_MODES.into_iter()).find(|id| items(modes).any(|mode| mode[key] == *id))
            };
            let by_option = option("mode")
                .and_then(|it| Some(set(SET_MODE, it, offered(&it["options"], "value")?)));
            self.queued.extend(by_option.or_else(|| {
                let mode = offered(&opened["modes"]["availableModes"], "id")?;
                let set = SetSessionModeRequest::new(session.clone(), mode);
                Some(request(SET_MODE, "session/set_mode", set))
            }));
        }
        let prompt = PromptRequest::new(session, vec![self.prompt.clone().into()]);
        self.queued
            .push_back(request(PROMPT, "session/prompt", prompt));
        None
    }

    fn finish(&mut self, response: PromptResponse, output: &mut AgentOutput) -> Verdict {
        let updates = self.updates.get_or_insert_default();
        output.message = Some(updates.words.clone());
        let tokens = response.usage.filter(|_| self.preset.counts_tokens);
        let tokens = tokens.map(|usage| Usage {
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_read_tokens.unwrap_or_default(),
            output_tokens: usage.output_tokens,
            cost_micros: None,
        });
        let cost_micros = updates.cost_micros;
        let usage = cost_micros.map(|_| Usage {
            cost_micros,
            ..tokens.unwrap_or_default()
        });
        output.usage = match (usage, &self.resumed) {
            (Some(usage), Some(_)) => Some(Metered::RunningCost(usage)),
            _ => usage.or(tokens).map(Metered::Step),
        };
        match response.stop_reason {
            StopReason::EndTurn => Verdict::Success,
            StopReason::MaxTokens => Verdict::ConversationFull,
            reason => Verdict::Error(format!(
                "The agent stopped early: {}",
                string(&json!(reason))
            )),
        }
    }
}

fn stdio_server(preset: Preset, step: &AgentStep<'_>, server: &McpServer) -> acp::McpServer {
    let mut variables = std::collections::BTreeMap::new();
    // A contained agent must not see these, and its server runs outside, where it has them all.
    if preset.hides_variables && step.container.is_none() {
        variables.extend(super::step::inherited_variables());
    }
    variables.extend(
        server
            .env
            .iter()
            .map(|(name, value)| (name.to_string(), value.clone())),
    );
    let variables = variables
        .into_iter()
        .map(|(name, value)| match preset.hides_variables {
            true => EnvVariable::new(name, value.replace('$', "\\$")),
            false => EnvVariable::new(name, value),
        });
    let stdio = McpServerStdio::new("lazy", &server.command).args(server.args.clone());
    acp::McpServer::Stdio(stdio.env(variables.collect()))
}

fn request(id: u64, method: &str, params: impl Serialize) -> Input {
    send(json!({ "id": id, "method": method, "params": params }))
}

fn send(mut message: Value) -> Input {
    message["jsonrpc"] = "2.0".into();
    Input::Text(format!("{message}\n"))
}
