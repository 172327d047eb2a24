//! Claude Code, through `claude -p` and its `stream-json` events.

use camino::Utf8Path;
use lazy_core::internal::adapter::{AgentStep, Metered, Time, Usage};
use serde_json::{Map, Value};

use super::protocol::{
    AgentOutput, AgentProtocol, Invocation, McpServer, TOOL_SECONDS, Verdict, items, number, only,
    string, words,
};

/// Anything that would need a person's permission is denied.
/// Hooks are off, since the worktree's hooks would run without having been trusted.
const COMMAND: &str = r#"claude -p --output-format stream-json --verbose --strict-mcp-config
    --permission-mode dontAsk --permission-prompts none --settings {"disableAllHooks":true}"#;

/// Edits stay inside the worktree.
const WORKING: &str = "--tools Bash,Read,Edit,Write --allowedTools Edit(./**),Bash,mcp__lazy";

/// No shell, since even `git diff --output` writes. The conversation is not saved.
const READING: &str = "--tools Read,Grep,Glob --allowedTools mcp__lazy --no-session-persistence
    --include-partial-messages";

/// An expired login is renewed by the first retry. After this many retries, the key is assumed to
/// be bad.
const KEY_RETRIES: u64 = 3;

pub struct Claude;

impl AgentProtocol for Claude {
    fn invocation(&mut self, step: &AgentStep<'_>, server: &McpServer) -> Invocation {
        let mut argv = words(COMMAND);
        let is_read_only = step.step.is_read_only();
        argv.extend(words(if is_read_only { READING } else { WORKING }));
        argv.extend((is_read_only && step.conversation.is_some()).then(|| "--fork-session".into()));
        argv.push(format!("--mcp-config={}", server.config));
        argv.extend(step.model.map(|model| format!("--model={model}")));
        argv.extend(step.conversation.map(|id| format!("--resume={id}")));
        Invocation {
            argv,
            env: Vec::new(),
            // Otherwise the model gets the tools' names, and has to search for their schemas.
            server_settings: Map::from_iter([
                ("alwaysLoad".into(), true.into()),
                ("timeout".into(), (TOOL_SECONDS * 1000).into()),
            ]),
            input: only(without_mentions(step.prompt, step.dir)),
        }
    }

    fn parse(&mut self, event: &Value, parsed: &mut AgentOutput) {
        let blocks = items(&event["message"]["content"]);
        match (string(&event["type"]), string(&event["subtype"])) {
            ("system", "init") => parsed.conversation = Some(string(&event["session_id"]).into()),
            ("system", "api_retry") => {
                let error = format!(
                    "{} (status {})",
                    string(&event["error"]),
                    event["error_status"]
                );
                parsed.say(&format!("Retrying after {error}"));
                if event["error"] == "authentication_failed"
                    && number(&event["attempt"]) >= KEY_RETRIES
                {
                    parsed.verdict = Some(Verdict::Hopeless(error));
                }
            }
            ("stream_event", _) => {
                let part = &event["event"];
                parsed.spoken += match string(&part["content_block"]["type"]) {
                    "text" => "\n\n",
                    _ => string(&part["delta"]["text"]),
                };
            }
            ("assistant", _) => blocks.for_each(|block| match string(&block["type"]) {
                "text" => parsed.say(string(&block["text"])),
                "tool_use" => parsed.tool(string(&block["name"]), &block["input"]),
                _ => {}
            }),
            ("user", _) => {
                for failed in blocks.filter(|block| block["is_error"] == true) {
                    let content = &failed["content"];
                    parsed.tool_failed(content.as_str().unwrap_or(string(&content[0]["text"])));
                }
            }
            ("rate_limit_event", _) => {
                let limit = &event["rate_limit_info"];
                let seconds = limit["resetsAt"]
                    .as_u64()
                    .filter(|_| limit["status"] == "rejected");
                parsed.limit_resets_at = seconds.map(|it| Time(it.saturating_mul(1000)));
            }
            ("result", _) => finish(event, parsed),
            _ => {}
        }
    }

    fn tool_seconds(&self) -> Option<u64> {
        Some(TOOL_SECONDS)
    }

    fn is_lost(&self, words: &str) -> bool {
        words.contains("No conversation found")
    }
}

fn finish(result: &Value, parsed: &mut AgentOutput) {
    parsed.usage = Some(Metered::Step(usage(result)));
    // The subtype of a refused request is "success" too.
    parsed.verdict = Some(if result["is_error"] == false {
        parsed.message = Some(string(&result["result"]).into());
        Verdict::Success
    } else if matches!(
        string(&result["terminal_reason"]),
        "prompt_too_long" | "blocking_limit"
    ) {
        Verdict::ConversationFull
    } else {
        let errors = items(&result["errors"]).chain([&result["result"]]);
        let mut words: Vec<String> = errors.filter_map(Value::as_str).map(Into::into).collect();
        let status = result["api_error_status"].as_u64();
        words.extend(status.map(|status| format!("(status {status})")));
        Verdict::Error(words.join(" "))
    });
}

fn usage(result: &Value) -> Usage {
    let tokens = |name: &str| number(&result["usage"][name]);
    let cached_tokens = tokens("cache_read_input_tokens");
    let fresh = tokens("input_tokens").saturating_add(tokens("cache_creation_input_tokens"));
    // If this run reports its own usage separately, the total covers the whole conversation.
    let dollars = match result["model_usage_since_last_result"].as_object() {
        Some(models) => models.values().map(|model| model["costUSD"].as_f64()).sum(),
        None => result["total_cost_usd"].as_f64(),
    };
    Usage {
        input_tokens: fresh.saturating_add(cached_tokens),
        cached_tokens,
        output_tokens: tokens("output_tokens"),
        cost_micros: dollars.map(|dollars| (dollars * 1e6).round() as u64),
    }
}

/// Escapes each `@path` for which Claude Code would attach a file. A decorator or a handle is left
/// unchanged.
pub(super) fn without_mentions(prompt: &str, dir: &Utf8Path) -> String {
    let names_file = |word: &str| {
        let path = word.split('#').next().unwrap_or_default();
        let bare = path.trim_end_matches(|c: char| !c.is_alphanumeric());
        let exists = |path: &str| !path.is_empty() && dir.join(path).exists();
        path.starts_with(['"', '~']) || exists(path) || exists(bare)
    };
    let mut escaped = String::with_capacity(prompt.len());
    for word in prompt.split_inclusive(char::is_whitespace) {
        if word.trim_end().strip_prefix('@').is_some_and(names_file) {
            escaped.push('\\');
        }
        escaped.push_str(word);
    }
    escaped
}
