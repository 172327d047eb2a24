//! A scripted model on loopback, behind the APIs of Anthropic, OpenAI and Google.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

/// What the model answers a request with. Each uses 100 tokens of input and 10 of output.
pub enum Move {
    Shell(&'static str),
    /// A call of one of lazy's tools.
    Tool(&'static str, Value),
    Say(&'static str),
    /// An error, with its status and its message.
    Refuse(StatusCode, &'static str),
}

#[derive(Default)]
pub struct Script {
    pub moves: VecDeque<Move>,
    /// The body of each request that a move has answered.
    pub requests: Vec<String>,
    /// The status with which every request is refused.
    pub refusal: Option<StatusCode>,
}

pub struct Model {
    pub url: String,
    pub script: Arc<Mutex<Script>>,
    _runtime: Runtime,
}

impl Model {
    pub fn start() -> Self {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        let handler =
            async move |uri: Uri, body: String| shared.lock().unwrap().answer(uri.path(), body);
        runtime.spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
        Self {
            url,
            script,
            _runtime: runtime,
        }
    }
}

impl Script {
    fn answer(&mut self, path: &str, body: String) -> Response {
        if let Some(status) = self.refusal {
            return refuse(status, "Invalid API key.");
        }
        let api = match path {
            _ if path.ends_with("/messages") && body.contains("lazy_lazy_") => {
                anthropic_for_opencode
            }
            _ if path.ends_with("/messages") => anthropic_for_claude,
            // Codex first asks its built-in provider for a WebSocket.
            _ if path.ends_with("/responses") && body.is_empty() => {
                return StatusCode::UPGRADE_REQUIRED.into_response();
            }
            _ if path.ends_with("/responses") => openai,
            _ if path.ends_with(":streamGenerateContent") => google,
            // Gemini asks which model to use.
            _ if path.ends_with(":generateContent") => {
                let choice = Move::Say(r#"{"complexity_reasoning":"Easy.","complexity_score":1}"#);
                return Json(google(&choice, 0).remove(0)).into_response();
            }
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        // A request that does not offer lazy's tools is internal to the CLI.
        let mut next = None;
        if body.contains("lazy_artifact_get") {
            self.requests.push(body);
            next = self.moves.pop_front();
        }
        if let Some(Move::Refuse(status, message)) = next {
            return refuse(status, message);
        }
        let events = api(
            &next.unwrap_or(Move::Say("Unscripted.")),
            self.requests.len(),
        );
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        let stream: String = events.iter().map(frame).collect();
        ([(header::CONTENT_TYPE, "text/event-stream")], stream).into_response()
    }
}

fn refuse(status: StatusCode, message: &str) -> Response {
    let error = json!({ "code": status.as_u16(), "type": "error", "message": message });
    (status, Json(json!({ "type": "error", "error": error }))).into_response()
}

fn anthropic_for_claude(next: &Move, id: usize) -> Vec<Value> {
    anthropic(next, id, "Bash", "mcp__lazy__")
}

fn anthropic_for_opencode(next: &Move, id: usize) -> Vec<Value> {
    anthropic(next, id, "bash", "lazy_")
}

/// `shell` and `prefix` are how the agent names its shell and lazy's tools.
fn anthropic(next: &Move, id: usize, shell: &str, prefix: &str) -> Vec<Value> {
    let call = |name: &str, input: &Value| {
        let block =
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} });
        (
            block,
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        )
    };
    let (block, delta, stop) = match next {
        Move::Shell(command) => call(
            shell,
            &json!({ "command": command, "description": "Run it" }),
        ),
        Move::Tool(name, input) => call(&format!("{prefix}{name}"), input),
        Move::Say(text) | Move::Refuse(_, text) => {
            let delta = json!({ "type": "text_delta", "text": text });
            (json!({ "type": "text", "text": "" }), delta, "end_turn")
        }
    };
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "content": [],
        "model": "claude-sonnet-4-5", "usage": { "input_tokens": 100, "output_tokens": 0 },
    });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": 10 } }),
        json!({ "type": "message_stop" }),
    ]
}

fn openai(next: &Move, id: usize) -> Vec<Value> {
    let call = format!("call_{id}");
    let item = match next {
        // The default model reaches its shell through JavaScript.
        Move::Shell(command) => json!({
            "type": "custom_tool_call", "call_id": call, "name": "exec",
            "input": format!("text(await tools.exec_command({}));", json!({ "cmd": command, "login": false })),
        }),
        Move::Tool(name, arguments) => json!({
            "type": "function_call", "call_id": call, "namespace": "mcp__lazy", "name": name,
            "arguments": arguments.to_string(),
        }),
        Move::Say(text) | Move::Refuse(_, text) => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{id}"),
            "content": [{ "type": "output_text", "text": text }],
        }),
    };
    let usage = json!({ "input_tokens": 100, "output_tokens": 10, "total_tokens": 110 });
    let response = json!({ "id": format!("resp_{id}"), "usage": usage });
    vec![
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}

fn google(next: &Move, _: usize) -> Vec<Value> {
    let call = |name: &str, args: &Value| json!({ "functionCall": { "name": name, "args": args } });
    let part = match next {
        Move::Shell(command) => call("run_shell_command", &json!({ "command": command })),
        Move::Tool(name, args) => call(&format!("mcp_lazy_{name}"), args),
        Move::Say(text) | Move::Refuse(_, text) => json!({ "text": text }),
    };
    vec![json!({
        "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110 },
    })]
}
