//! Codex, through `codex exec --json`.

use std::env;

use lazy_core::internal::adapter::{AgentStep, Metered, Usage};
use serde_json::{Value, json};

use super::protocol::{
    AgentOutput, AgentProtocol, Invocation, McpServer, TOOL_SECONDS, Verdict, items, number, only,
    string, words,
};

const COMMAND: &str = "codex exec";
const FLAGS: &str = "--json -c approval_policy=never";

/// Codex ignores `OPENAI_BASE_URL`, and would send a private endpoint's key and the code to OpenAI.
/// So its value is passed as the setting `openai_base_url`.
fn command(in_container: bool) -> Vec<String> {
    if in_container {
        // In a container the variable may also come from the image or from `run_args`.
        let script = format!(
            r#"exec {COMMAND} ${{OPENAI_BASE_URL:+"--config=openai_base_url=$OPENAI_BASE_URL"}} "$@""#
        );
        return ["sh", "-c", &script, "sh"].map(Into::into).into();
    }
    let url = env::var("OPENAI_BASE_URL")
        .ok()
        .filter(|url| !url.is_empty());
    let mut argv = words(COMMAND);
    argv.extend(url.map(|url| format!("--config=openai_base_url={url}")));
    argv
}

pub struct Codex;

impl AgentProtocol for Codex {
    fn invocation(&mut self, step: &AgentStep<'_>, server: &McpServer) -> Invocation {
        // Codex passes almost no variables to an MCP server, and the agents of subtasks inherit the
        // server's environment.
        let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let settings = [
            ("command", json!(server.command)),
            ("args", json!(server.args)),
            ("env_vars", inherited.collect()),
            ("required", json!(true)),
            ("default_tools_approval_mode", json!("approve")),
            // Otherwise the model is not shown the tools, or their descriptions.
            ("omit_tools_from", json!(["deferred", "code_mode"])),
            ("tool_input_schema_max_bytes", json!(50_000)),
            ("tool_timeout_sec", json!(TOOL_SECONDS)),
        ];
        // These values are the same in JSON as in TOML.
        let settings = settings.iter().map(|(key, value)| format!("{key}={value}"));
        let variables =
            (server.env.iter()).map(|(name, value)| format!("env.{name}={}", json!(value)));

        // The sandbox keeps git's directory read-only, so commits go through lazy. A container does
        // the same, and denies the privileges that the sandbox needs.
        let is_read_only = step.step.is_read_only();
        let sandbox = match (step.container, is_read_only) {
            (Some(_), _) => "danger-full-access",
            (None, true) => "read-only",
            (None, false) => "workspace-write",
        };
        let mut argv = command(step.container.is_some());
        argv.extend(words(&format!("{FLAGS} -s {sandbox}")));
        // The user's rules could let a command out of the sandbox.
        argv.extend(words(if is_read_only {
            "--ephemeral --ignore-rules"
        } else {
            ""
        }));
        let verb = if is_read_only { "fork" } else { "resume" };
        for setting in settings.chain(variables) {
            argv.extend(["-c".into(), format!("mcp_servers.lazy.{setting}")]);
        }
        argv.extend(step.model.map(|model| format!("--model={model}")));
        argv.extend(
            step.conversation
                .iter()
                .flat_map(|&id| [verb.into(), id.into()]),
        );
        argv.push("-".into());
        Invocation {
            argv,
            input: only(step.prompt),
            ..Invocation::default()
        }
    }

    fn parse(&mut self, event: &Value, parsed: &mut AgentOutput) {
        let item = &event["item"];
        match (string(&event["type"]), string(&item["type"])) {
            ("thread.started", _) => parsed.conversation = Some(string(&event["thread_id"]).into()),
            ("item.started", "command_execution") => parsed.tool("shell", item),
            ("item.started", "mcp_tool_call") => {
                parsed.tool(string(&item["tool"]), &item["arguments"])
            }
            ("item.completed", "mcp_tool_call") if item["status"] == "failed" => {
                let refusal = string(&item["result"]["content"][0]["text"]);
                parsed.tool_failed(item["error"]["message"].as_str().unwrap_or(refusal));
            }
            ("item.completed", "file_change") => {
                for change in items(&item["changes"]) {
                    parsed.tool("edit", &json!({ "file": change["path"] }));
                }
            }
            ("item.completed", "agent_message") => {
                parsed.say(string(&item["text"]));
                parsed.spoken += &format!("\n\n{}", string(&item["text"]));
                parsed.message = Some(string(&item["text"]).into());
            }
            // This error announces a retry, and does not end the step.
            ("error", _) => parsed.say(string(&event["message"])),
            ("turn.failed", _) => {
                parsed.verdict = Some(Verdict::Error(string(&event["error"]["message"]).into()));
            }
            ("turn.completed", _) => {
                let tokens = |name: &str| number(&event["usage"][name]);
                parsed.usage = Some(Metered::Conversation(Usage {
                    input_tokens: tokens("input_tokens"),
                    cached_tokens: tokens("cached_input_tokens"),
                    output_tokens: tokens("output_tokens"),
                    cost_micros: None,
                }));
                parsed.verdict = Some(Verdict::Success);
            }
            _ => {}
        }
    }

    fn tool_seconds(&self) -> Option<u64> {
        Some(TOOL_SECONDS)
    }

    fn is_lost(&self, words: &str) -> bool {
        words.contains("no rollout found") || words.contains(" is archived")
    }
}
