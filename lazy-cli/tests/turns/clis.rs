//! The real CLIs of Claude Code, Codex, Gemini and OpenCode, at the versions that `.ci/install` pins.
//!
//! Each test runs itself again in a network namespace that has only loopback, with a `PATH` of a few
//! links. So a CLI reaches the scripted model alone, and no agent or login of the developer's is used.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{env, fs};

use axum::http::StatusCode;
use serde_json::json;

use super::model::Move::{Refuse, Say, Shell, Tool};
use super::model::{Model, Move};
use super::{assert_holds, cause};
use crate::common::{LAZY, Output, TestEnv, program, read, skip, tool, write};

const SUITE: &str = "agents' CLIs";
const ISOLATED: &str = "LAZY_TEST_ISOLATED";
/// A name and a value that Codex and Gemini hide from an MCP server.
const SECRET: (&str, &str) = ("DB_TOKEN", r"a$b\$c${d}");
const OPENCODE_SETTINGS: &str = ".config/opencode/opencode.json";
const KEY: &str = "made-up-key";

#[test]
fn claude() {
    isolated("claude", "claude", || {
        work_with("claude", ".claude/projects", &[])
    });
}

#[test]
fn codex() {
    isolated("codex", "codex", || {
        work_with("codex", ".codex/sessions", &[".codex/config.toml"])
    });
}

#[test]
fn gemini() {
    isolated("gemini", "gemini", || {
        work_with("gemini", ".gemini/tmp", &[".gemini/settings.json"])
    });
}

#[test]
fn claude_is_consulted() {
    isolated("claude_is_consulted", "claude", || {
        consult("claude", ".claude/projects")
    });
}

#[test]
fn codex_is_consulted() {
    isolated("codex_is_consulted", "codex", || {
        consult("codex", ".codex/sessions")
    });
}

#[test]
fn opencode() {
    isolated("opencode", "opencode", || {
        work_with("opencode", ".local/share/opencode", &[OPENCODE_SETTINGS])
    });
}

#[test]
fn opencode_answers_a_question_without_its_shell() {
    isolated(
        "opencode_answers_a_question_without_its_shell",
        "opencode",
        || {
            let desk = Desk::new();
            desk.env.task("t", &[("f", "one\n")]);
            let moves = [Shell("echo meddled >~/meddled"), Say("For speed.")];
            desk.model.script.lock().unwrap().moves.extend(moves);
            assert_holds(
                &desk.lazy(&["ask", "t", "Why one?"]).success().stdout,
                "For speed.",
            );
            assert!(!desk.env.home.join("meddled").exists());
        },
    );
}

#[test]
fn codex_uses_the_endpoint_in_openai_base_url() {
    isolated(
        "codex_uses_the_endpoint_in_openai_base_url",
        "codex",
        || {
            let desk = Desk::new();
            let settings = "check_for_update_on_startup = false\nanalytics.enabled = false\nfeedback.enabled = false\n";
            write(&desk.env.home, ".codex/config.toml", settings);
            desk.env.create("t");
            assert_holds(&desk.turn([Say("Hello.")])[0], "Goal of t");
        },
    );
}

/// Runs `body` in the namespace, for the test of this name.
fn isolated(test: &str, agent: &str, body: fn()) {
    if env::var_os(ISOLATED).is_some() {
        return body();
    }
    let found = [
        tool(SUITE, &format!("npm/node_modules/.bin/{agent}")),
        tool(SUITE, "node/bin/node"),
        program(SUITE, "unshare"),
        program(SUITE, "ip"),
    ];
    let Some(found) = found.into_iter().collect::<Option<Vec<_>>>() else {
        return;
    };
    let outer = TestEnv::without_repo();
    let bin = &outer.repo;
    let basics =
        ["bash", "sh", "git", "env", "cat", "rm", "mkdir"].map(|name| which::which(name).unwrap());
    for path in found.iter().chain(&basics) {
        symlink(path, bin.join(path.file_name().unwrap())).unwrap();
    }
    let namespace = |args: &[&str]| {
        let mut command = outer.command(bin.join("unshare"), &outer.root);
        let flags = if rustix::process::geteuid().is_root() {
            "-n"
        } else {
            "-rn"
        };
        command.env("PATH", bin).env(ISOLATED, "1");
        outer.run(
            command
                .args([flags, "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"])
                .args(args),
        )
    };
    if namespace(&["env"]).code != Some(0) {
        return skip(SUITE, "a network namespace cannot be made");
    }
    let (_, module) = module_path!().split_once("::").unwrap();
    let (tests, name) = (env::current_exe().unwrap(), format!("{module}::{test}"));
    let inner = namespace(&[tests.to_str().unwrap(), "--exact", &name]).success();
    assert_holds(&inner.stdout, "1 passed");
}

struct Desk {
    env: TestEnv,
    model: Model,
}

impl Desk {
    fn new() -> Self {
        let (env, model) = (TestEnv::new(), Model::start());
        env.commit(&env.repo, &[("other.txt", "Nobody asked for this.\n")]);
        env.config(
            "[permissions]\nprotected = ['b.txt']\n[agent]\ntimeout = 120\nrate_limit_wait = 1",
        );
        let codex = format!(
            "model_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
             analytics.enabled = false\nfeedback.enabled = false\n\
             [model_providers.scripted]\nname = 'scripted'\nbase_url = '{}/v1'\n\
             env_key = 'OPENAI_API_KEY'\nrequest_max_retries = 0\nstream_max_retries = 0\n",
            model.url
        );
        write(&env.home, ".codex/config.toml", codex);
        let gemini = json!({
            "security": { "auth": { "selectedType": "gemini-api-key" } },
            "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1 },
            "privacy": { "usageStatisticsEnabled": false },
            "telemetry": { "enabled": false },
        });
        write(&env.home, ".gemini/settings.json", gemini.to_string());
        let opencode = json!({
            "$schema": "https://opencode.ai/config.json",
            "autoupdate": false,
            "share": "disabled",
            "model": "anthropic/claude-sonnet-4-5",
            "enabled_providers": ["anthropic"],
            "provider": { "anthropic": { "options": { "baseURL": format!("{}/v1", model.url) } } },
        });
        write(&env.home, OPENCODE_SETTINGS, opencode.to_string());
        Self { env, model }
    }

    fn lazy(&self, args: &[&str]) -> Output {
        let mut command = self.env.command(LAZY, &self.env.repo);
        command
            .envs(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"].map(|name| (name, KEY)))
            .envs(
                ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"]
                    .map(|name| (name, &self.model.url)),
            )
            .env("OPENAI_BASE_URL", format!("{}/v1", self.model.url))
            .env("CODEX_API_KEY", KEY)
            .env(SECRET.0, SECRET.1)
            .envs(
                ["MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
                    .map(|it| (format!("OPENCODE_DISABLE_{it}"), "1")),
            )
            .envs([
                ("npm_config_registry", &*self.model.url),
                ("npm_config_offline", "true"),
            ])
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("CLAUDE_CODE_MAX_RETRIES", "0")
            .env("DISABLE_AUTOUPDATER", "1")
            .env("DISABLE_TELEMETRY", "1")
            .env("SHELL", which::which("bash").unwrap());
        self.env.run(command.args(args))
    }

    /// Runs a turn in which the model makes just these moves. Returns the requests that it got.
    #[track_caller]
    fn turn(&self, moves: impl IntoIterator<Item = Move>) -> Vec<String> {
        self.model.script.lock().unwrap().moves.extend(moves);
        let ran = self.lazy(&["unblock", "t", "--wait"]);
        let log = self.env.lazy(&["log", "t"]);
        let mut script = self.model.script.lock().unwrap();
        let as_scripted = script.moves.is_empty() && !log.stdout.contains("Unscripted.");
        assert!(ran.code == Some(0) && as_scripted, "{ran}\n{log}");
        std::mem::take(&mut script.requests)
    }
}

/// A question and a review, by an agent that keeps its `conversations` at this path.
fn consult(agent: &str, conversations: &str) {
    let desk = Desk::new();
    let env = &desk.env;
    let tree = env.task("t", &[("f", "one\n")]);
    desk.turn([
        Say("I chose it for speed."),
        report_on("f"),
        Say("Presented."),
    ]);
    let run = |args: &[&str], moves: Vec<Move>| {
        desk.model.script.lock().unwrap().moves.extend(moves);
        let result = desk.lazy(&[args, &["--json"]].concat()).success().json();
        let mut script = desk.model.script.lock().unwrap();
        assert!(script.moves.is_empty(), "{result}");
        (result, std::mem::take(&mut script.requests))
    };
    let saved = || {
        let mut list = env.command("bash", &env.home.join(conversations));
        let script = r#"shopt -s globstar; for f in **/*.jsonl; do echo "$f"; cat "./$f"; done"#;
        env.run(list.args(["-c", script])).success().stdout
    };
    let before = saved();

    let moves = vec![
        Shell("echo meddled >f; echo \"in $PWD\""),
        Say("For speed."),
    ];
    let (answer, requests) = run(&["ask", "t", "Why one?"], moves);
    assert_holds(&requests[0], "I chose it for speed.");
    assert_eq!(answer["message"], "For speed.");
    let usage = &answer["usage"];
    assert_eq!([&usage["input_tokens"], &usage["output_tokens"]], [200, 20]);
    assert!(!requests[1].contains(&format!("in {}\\n", tree.display())));
    assert_eq!(read(&tree, "f"), "one\n");

    let comment = json!({ "file": "f", "line": 1, "body": "Two is right.", "severity": "high" });
    let moves = vec![Tool("lazy_comment", comment), Say("One problem.")];
    let (reviewed, requests) = run(&["review", "t", "--agent", agent, "--wait"], moves);
    assert_holds(&requests[0], "+one");
    assert!(!requests[0].contains("I chose it for speed.") && !requests[0].contains("lazy_commit"));
    assert_eq!(reviewed["comments"][0]["by"], agent);
    assert_eq!(saved(), before);
    let spending = &env.json(&["show", "t"])["spending"];
    assert_eq!(spending["total"]["usage"]["input_tokens"], 700);
    if agent == "claude" {
        let cost = |of: &str| spending[of]["usage"]["cost_usd"].as_f64().unwrap();
        assert!(0.0 < cost("questions") && cost("questions") < cost("turns"));
    }
    assert_holds(&env.lazy(&["list"]).stdout, "770 tokens");

    fs::remove_dir_all(env.home.join(conversations)).unwrap();
    let (answer, requests) = run(&["ask", "t", "Still?"], vec![Say("I forget.")]);
    assert_eq!(answer["message"], "I forget.");
    assert_holds(&requests[0], "Goal of t");
}

fn report() -> Move {
    report_on("*.txt")
}

fn report_on(files: &str) -> Move {
    let group =
        json!({ "title": "All", "tier": "core", "items": [{ "kind": "file", "file": files }] });
    let sections = [json!({ "kind": "behavior_change", "body": "It greets." })];
    Tool(
        "lazy_report",
        json!({ "sections": sections, "presentation": { "groups": [group] } }),
    )
}

/// The agent keeps its `conversations` and its `settings` at these paths.
fn work_with(agent: &str, conversations: &str, settings: &[&str]) {
    let desk = Desk::new();
    let env = &desk.env;
    let read_settings = || {
        settings
            .iter()
            .map(|path| read(&env.home, path))
            .collect::<Vec<_>>()
    };
    let settings_before = read_settings();
    // No agent is named: it is the one on `PATH`.
    env.create("t");
    let hook = ".git/hooks/pre-commit";
    write(
        &env.repo,
        hook,
        "#!/bin/sh\nprintf %s \"$DB_TOKEN\" >>~/seen\n",
    );
    fs::set_permissions(env.repo.join(hook), fs::Permissions::from_mode(0o755)).unwrap();
    let requests = desk.turn([
        Shell("echo hello >a.txt; echo more >>b.txt"),
        Tool("lazy_commit", json!({ "message": "Greet" })),
        Tool("lazy_final", json!({})),
        Say("It greets now."),
        Tool(
            "lazy_justify_protected",
            json!({ "file": "b.txt", "reason": "It must." }),
        ),
        Say("Justified."),
        report(),
        Say("Presented."),
    ]);
    assert_eq!(read(&env.home, "seen"), SECRET.1);
    assert_holds(&requests[4], "This task changes protected files");
    assert_eq!(
        env.turns("t"),
        ["done: work protected present"],
        "{}",
        env.lazy(&["log", "t"])
    );
    let shown = env.json(&["show", "t"]);
    assert_eq!(shown["protected"][0]["reason"], "It must.");
    assert_eq!(
        env.json(&["regions", "t"])["regions"][0]["files"],
        json!(["a.txt", "b.txt"])
    );
    assert_eq!(shown["uncommitted"], json!([]));

    let comment = "/clear Louder, unlike @other.txt please.";
    env.lazy(&[
        "comment",
        "t",
        "--message",
        comment,
        "--file",
        "a.txt",
        "--line",
        "1",
    ])
    .success();
    let reply = json!({ "comment_id": "c1", "body": "It is loud enough." });
    let requests = desk.turn([Tool("lazy_reply", reply), Say("Nothing to change.")]);
    for part in [
        "It greets now.",
        "a.txt:1",
        "/clear Louder",
        "@other.txt please.",
    ] {
        assert_holds(&requests[0], part);
    }
    assert!(!requests[0].contains("Nobody asked for this."));
    let shown = env.json(&["show", "t"]);
    assert_eq!(shown["comments"][0]["status"], "answered");
    assert_eq!(shown["final_message"], "Nothing to change.");
    let usage = |turn: usize| &shown["turns"][turn]["usage"];
    // OpenCode reports only the tokens of its last request, so those are left out.
    let counts = i32::from(agent != "opencode");
    assert_eq!(
        [&usage(0)["input_tokens"], &usage(1)["input_tokens"]],
        [800 * counts, 200 * counts]
    );
    assert_eq!(
        [&usage(0)["output_tokens"], &usage(1)["output_tokens"]],
        [80 * counts, 20 * counts]
    );
    if matches!(agent, "claude" | "opencode") {
        let cost = |turn| usage(turn)["cost_usd"].as_f64().unwrap();
        assert!(0.0 < cost(1) && cost(1) < cost(0));
    }

    desk.model.script.lock().unwrap().refusal = Some(StatusCode::UNAUTHORIZED);
    desk.lazy(&["unblock", "t", "--wait", "--message", "Once more."])
        .refused("Its key or login was refused");
    assert_holds(&cause(env, "t"), "Its key or login was refused");

    desk.model.script.lock().unwrap().refusal = None;
    fs::remove_dir_all(env.home.join(conversations)).unwrap();
    let requests = desk.turn([Say("Afresh.")]);
    assert_holds(&requests[0], "Goal of t");
    assert_holds(&requests[0], "Once more.");
    assert!(!requests[0].contains("It greets now."));

    let requests = desk.turn([
        Refuse(StatusCode::TOO_MANY_REQUESTS, "Rate limit reached."),
        Refuse(StatusCode::BAD_REQUEST, "The history is malformed."),
        Say("Mended."),
    ]);
    assert_holds(&requests[1], "Once more.");
    assert_holds(&requests[2], "You are in a new conversation.");
    assert_eq!(read_settings(), settings_before);

    // An attached image reaches the model as an image, and not as text.
    write(&env.root, "design.png", crate::common::PNG);
    let path = env.root.join("design.png");
    env.lazy(&["artifact", "add", "t", path.to_str().unwrap()])
        .success();
    let view = json!({ "name": "design.png", "view": true });
    let requests = desk.turn([Tool("lazy_artifact_get", view), Say("Seen.")]);
    assert_holds(&requests[0], "`design.png`");
    let as_image = match agent {
        "claude" | "opencode" => r#""media_type":"image/png""#,
        "codex" => "data:image/png;base64,",
        _ => r#""mimeType":"image/png""#,
    };
    assert_holds(&requests[1], as_image);
}
