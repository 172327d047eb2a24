//! Agents that speak the Agent Client Protocol, played by a script.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{assert_holds, cause};
use crate::common::{LAZY, Output, TestEnv, read, write};

/// The script stands in for each of these, ahead of any real one on `PATH`.
const PROGRAMS: [&str; 6] = ["speaker", "gemini", "opencode", "goose", "copilot", "agent"];

/// A project with the task `t`, whose agent is `acp.sh` followed by a test's script.
pub struct Speaker {
    pub env: TestEnv,
    pub out: PathBuf,
}

impl Speaker {
    /// `toml` follows the keys of `[agent]`.
    pub fn new(script: &str, toml: &str) -> Self {
        let env = TestEnv::new();
        let out = env.root.join("speaker");
        let common = include_str!("../common/agent.sh");
        let (calls, protocol) = (
            &common[common.find("# call TOOL").unwrap()..],
            include_str!("acp.sh"),
        );
        let dir = out.display();
        let script =
            format!("OUT='{dir}' LAZY='{LAZY}'\n{calls}{protocol}{script}\nserve \"$@\"\n");
        write(&out, "script.sh", script);
        for program in PROGRAMS {
            write(&out, program, format!("#!/bin/sh\n. '{dir}/script.sh'\n"));
            fs::set_permissions(out.join(program), fs::Permissions::from_mode(0o755)).unwrap();
        }
        env.config(&format!(
            "[agent]\nname = 'acp'\ncommand = ['{dir}/speaker']\n{toml}"
        ));
        env.create("t");
        Self { env, out }
    }

    /// `lazy unblock t --wait`, with more arguments.
    pub fn turn(&self, args: &[&str]) -> Output {
        let path = format!("{}:{}", self.out.display(), std::env::var("PATH").unwrap());
        let mut command = self.env.command(LAZY, &self.env.repo);
        command.env("PATH", path).env("DB_TOKEN", "a$b");
        self.env
            .run(command.args(["unblock", "t", "--wait"]).args(args))
    }

    fn wire(&self) -> Vec<Value> {
        let wire = read(&self.out, "wire");
        wire.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The parameters of each request with this method.
    pub fn sent(&self, method: &str) -> Vec<Value> {
        let sent = self.wire().into_iter().filter(|it| it["method"] == method);
        sent.map(|it| it["params"].clone()).collect()
    }

    /// The session of each prompt.
    pub fn sessions(&self) -> Vec<String> {
        let prompts = self.sent("session/prompt").into_iter();
        prompts
            .map(|it| it["sessionId"].as_str().unwrap().into())
            .collect()
    }

    /// The text of a prompt, counted from 1.
    pub fn prompt(&self, number: usize) -> String {
        let prompts = self.sent("session/prompt");
        prompts[number - 1]["prompt"][0]["text"]
            .as_str()
            .unwrap()
            .into()
    }
}

#[test]
fn a_session_is_resumed_or_loaded_and_its_replay_is_not_the_answer() {
    for (can, method) in [
        (r#"{"loadSession":true}"#, "session/load"),
        (
            r#"{"loadSession":true,"sessionCapabilities":{"resume":{}}}"#,
            "session/resume",
        ),
    ] {
        let speaker = Speaker::new(&format!("CAN='{can}'"), "");
        speaker.turn(&[]).success();
        speaker.turn(&[]).success();
        assert_eq!(speaker.sessions(), ["s:1", "s:1"]);
        assert_eq!(speaker.sent(method)[0]["mcpServers"][0]["name"], "lazy");
        assert_eq!(
            speaker.env.json(&["show", "t"])["final_message"],
            "Answer 2."
        );
    }
}

#[test]
fn an_agent_that_cannot_load_a_session_gets_whole_prompts() {
    let script = "CAN='{}'
        on_prompt() {
            case $LAZY_STEP in
                work) echo $N >a.txt; call lazy_final; say 'It greets now.' ;;
                present) present ;;
            esac
            finish
        }";
    let speaker = Speaker::new(script, "");
    speaker.turn(&[]).success();
    assert_eq!(speaker.env.turns("t"), ["done: work present"]);
    assert_eq!(speaker.sessions(), ["s:1", "s:2"]);
    assert_eq!(speaker.sent("initialize").len(), 2);
    for part in ["Goal of t", "It greets now.", "Present it to them"] {
        assert_holds(&speaker.prompt(2), part);
    }
}

#[test]
fn each_preset_is_started_in_its_own_way() {
    let speaker = Speaker::new(r#"OFFERS='[{"id":"llm","category":"model"}]'"#, "");
    let arguments = |agent: &str| {
        speaker.turn(&["--agent", agent, "--model", "m"]).success();
        read(&speaker.out, "arguments").trim().to_owned()
    };
    assert_eq!(arguments("goose"), "acp m");
    let copilot = arguments("copilot");
    let config = copilot
        .strip_prefix("--acp --model=m --additional-mcp-config @")
        .unwrap();
    let config: Value = serde_json::from_str(&fs::read_to_string(config).unwrap()).unwrap();
    assert_eq!(config["mcpServers"]["lazy"]["tools"], json!(["*"]));
    assert!(speaker.sent("authenticate").is_empty());
    assert_eq!(arguments("cursor"), "acp");
    assert_eq!(
        speaker.sent("authenticate"),
        [json!({ "methodId": "cursor_login" })]
    );
    let chosen = json!({ "sessionId": "s:3", "configId": "llm", "value": "m" });
    assert_eq!(speaker.sent("session/set_config_option"), [chosen]);
}

#[test]
fn a_model_that_cannot_be_chosen_fails_the_turn_until_it_is_unset() {
    let speaker = Speaker::new("", "");
    speaker
        .turn(&["--model", "m"])
        .refused("no choice of model");
    assert!(speaker.sessions().is_empty());
    speaker.turn(&["--model", ""]).success();
    speaker.turn(&["--model", "a\nb"]).refused("one line");
    assert_eq!(speaker.env.turns("t").len(), 2);
}

#[test]
fn gemini_with_only_a_key_keeps_its_conversation_and_passes_on_every_variable() {
    let script = r#"on_load() {
        if [ "$GOOGLE_GEMINI_BASE_URL" ]; then result '{}'; else refuse -32000 'Authentication required'; fi
    }"#;
    let speaker = Speaker::new(script, "");
    speaker.turn(&["--agent", "gemini"]).success();
    speaker.turn(&[]).success();
    assert_eq!(speaker.sessions(), ["s:1", "s:1"]);
    let server = &speaker.sent("session/new")[0]["mcpServers"][0];
    let variables = server["env"].as_array().unwrap();
    assert!(variables.contains(&json!({ "name": "DB_TOKEN", "value": "a\\$b" })));
    assert!(!variables.iter().any(|it| it["name"] == "GIT_DIR"));
}

#[test]
fn a_running_cost_is_counted_once() {
    let script = r#"on_prompt() {
        update '{"sessionUpdate":"usage_update","used":1,"size":9,"cost":{"amount":'$((N * N))',"currency":"USD"}}'
        finish
    }"#;
    let speaker = Speaker::new(script, "");
    speaker.turn(&[]).success();
    speaker.turn(&[]).success();
    let usage = &speaker.env.json(&["show", "t"])["turns"][1]["usage"];
    assert_eq!(
        [&usage["cost_usd"], &usage["input_tokens"]],
        [&json!(3.0), &json!(10)]
    );
}

#[test]
fn an_agent_that_is_too_old_starts_no_turn_and_one_that_passed_is_not_asked_again() {
    let speaker = Speaker::new(
        r#"on_version() { echo >>"$OUT/asked"; cat "$OUT/version"; }"#,
        "",
    );
    write(&speaker.out, "version", "0.39.0");
    let refusal = speaker.turn(&["--agent", "gemini", "--message", "Go."]);
    refusal.refused("`gemini` is version 0.39.0, and lazy needs 0.39.1 or newer");
    assert!(speaker.env.turns("t").is_empty());
    write(&speaker.out, "version", "0.39.1");
    speaker.turn(&["--agent", "gemini"]).success();
    speaker.turn(&[]).success();
    assert_eq!(read(&speaker.out, "asked").len(), 2);
}

#[test]
fn a_missing_login_is_named() {
    let speaker = Speaker::new(
        "on_prompt() { refuse -32000 'Authentication required'; }",
        "",
    );
    speaker.turn(&[]).refused("Authentication required");
    assert_holds(&cause(&speaker.env, "t"), "Its key or login was refused");
}

#[test]
fn a_question_gets_a_new_session_in_which_writing_is_refused() {
    let script = r#"OFFERS='[{"id":"mode","category":"mode","options":[{"value":"agent"},{"value":"ask"}]}]'
    permit() {
        update '{"sessionUpdate":"tool_call","toolCallId":"'$1'","title":"Tool","kind":"'$1'"}'
        echo '{"jsonrpc":"2.0","id":"p","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"'$1'"},"options":[{"optionId":"always","name":"A","kind":"allow_always"},{"optionId":"yes","name":"Y","kind":"allow_once"},{"optionId":"no","name":"N","kind":"reject_once"}]}}'
        read -r answer; answer=${answer#*optionId\":\"}; say "$1:${answer%%\"*} "
        said="$said$1:${answer%%\"*} "
    }
    on_prompt() { permit read; permit edit; permit execute; echo "$said" >"$OUT/said"; finish; }"#;
    let speaker = Speaker::new(script, "");
    speaker.turn(&[]).success();
    assert_eq!(
        read(&speaker.out, "said"),
        "read:yes edit:yes execute:yes \n"
    );
    assert!(speaker.sent("session/set_config_option").is_empty());
    speaker.env.lazy(&["ask", "t", "Why?"]).success();
    assert_eq!(read(&speaker.out, "said"), "read:yes edit:no execute:no \n");
    assert_eq!(speaker.sessions(), ["s:1", "s:2"]);
    assert_eq!(speaker.sent("session/set_config_option")[0]["value"], "ask");
}
