//! Input far past each limit is refused by a `lazy` that has too little memory to hold it.
//!
//! Only Linux enforces the cap. A check's output and the bytes of an MCP message have tests of
//! their own, which measure the peak.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use crate::common::accepting::{sh, show};
use crate::common::{LAZY, Mcp, Output, TestEnv, write};
use crate::web::Dashboard;

const CAP_MIB: u64 = 224;

/// `lazy`, which dies if it allocates more than the cap.
fn capped(env: &TestEnv, dir: &Path) -> Command {
    let script = format!(r#"ulimit -d {} && exec "$0" "$@""#, CAP_MIB << 10);
    let mut command = env.command("sh", dir);
    // Each thread's stack counts, and there would be a thread for each core.
    command
        .args(["-c", &script, LAZY])
        .env("TOKIO_WORKER_THREADS", "2");
    command
}

fn lazy(env: &TestEnv, words: &str) -> Output {
    env.run(capped(env, &env.repo).args(words.split(' ')))
}

fn agent(env: &TestEnv, tree: &Path) -> Mcp {
    let mut command = capped(env, tree);
    command.arg("mcp");
    env.connect(command, ClientLifecycleMode::Initialize)
}

/// A file of NULs that takes no room on disk.
fn hollow(path: PathBuf, bytes: u64) {
    File::create(path).unwrap().set_len(bytes).unwrap();
}

fn with_task() -> (TestEnv, PathBuf) {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "new\n")]);
    (env, tree)
}

#[test]
fn a_file_is_not_read_past_its_limit() {
    let (env, tree) = with_task();
    lazy(&env, "create --goal Goal --prompt-file /dev/zero").refused("limit of 1 MiB");
    lazy(&env, "artifact add t /dev/zero --name big").refused("at most 16 MiB");
    hollow(tree.join("big"), 8 << 30);
    let refusal = agent(&env, &tree).refused("lazy_artifact_add", json!({ "path": "big" }));
    assert!(refusal.contains("at most 16 MiB"), "{refusal}");
    sh(&env, &tree, "mv big ~/../repo/lazy.toml");
    lazy(&env, "accept t").refused("limit of 256 KiB");
}

#[test]
fn a_tool_refuses_the_most_that_a_message_can_hold_and_stores_nothing() {
    let (env, tree) = with_task();
    env.lazy(&["comment", "t", "--message", "Why?"]).success();
    let (agent, before) = (agent(&env, &tree), show(&env, "t"));
    let long = "x".repeat(31 << 20);
    let sections = |body: &str| json!([{ "kind": "commentary", "body": body }]);
    let shots = json!({ "screenshots": vec![json!({ "artifact": "a.png" }); 20_000] });
    let items = format!("[{}1]", "1,".repeat(15 << 20));
    for (tool, arguments, limit) in [
        (
            "lazy_report",
            json!({ "sections": sections(&long) }),
            "1 MiB",
        ),
        (
            "lazy_reply",
            json!({ "comment_id": "c1", "body": long }),
            "1 MiB",
        ),
        (
            "lazy_artifact_add",
            json!({ "name": "big", "content": long }),
            "16 MiB",
        ),
        (
            "lazy_report",
            json!({ "sections": sections("Look."), "presentation": shots }),
            "the limit is 32",
        ),
        (
            "lazy_report",
            json!({ "sections": items }),
            "100,000 values",
        ),
    ] {
        let refusal = agent.refused(tool, arguments);
        assert!(refusal.contains(limit), "{refusal}");
    }
    assert_eq!(show(&env, "t"), before);
}

#[test]
fn a_walkthrough_far_past_a_cap_is_refused_for_it() {
    let (env, tree) = with_task();
    let agent = agent(&env, &tree);
    let group = |items: Vec<Value>| json!({ "title": "All", "tier": "core", "items": items });
    let file = json!({ "kind": "file", "file": "**" });
    let prose = json!({ "kind": "prose", "body": "Words." });
    for (groups, cap) in [
        (vec![group(vec![file.clone()]); 10_000], 32),
        (vec![group(vec![file; 30_000])], 512),
        (vec![group(vec![prose; 30_000])], 64),
    ] {
        let sections = json!([{ "kind": "commentary", "body": "Much." }]);
        let report = json!({ "sections": sections, "presentation": { "groups": groups } });
        let refusal = agent.refused("lazy_report", report);
        assert!(
            refusal.contains(&format!("over the cap of {cap}.")),
            "{refusal}"
        );
    }
}

#[test]
fn a_message_of_millions_of_values_is_refused_before_they_are_parsed() {
    let env = TestEnv::new();
    let ones = "1,".repeat(15 << 20);
    let message =
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"x":[{ones}1]}}}}"#);
    write(&env.root, "message", message + "\n");
    let message = File::open(env.root.join("message")).unwrap();
    let output = env.run(capped(&env, &env.repo).arg("mcp").stdin(message));
    insta::assert_snapshot!(output, @r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32600,"message":"A message may have at most 100,000 values, and this one has more. Nothing was done. Send less: one directory or glob claims many files."}}"#);
}

#[test]
fn a_tasks_artifacts_are_counted_without_being_loaded() {
    let (env, tree) = with_task();
    let agent = agent(&env, &tree);
    hollow(tree.join("big"), 16 << 20);
    for n in 0..16 {
        agent.ok("lazy_artifact_add", json!({ "path": "big", "name": n }));
    }
    lazy(&env, "artifact add t a.txt").refused("at most 256 MiB together");
}

#[test]
fn a_file_too_large_to_diff_is_listed_without_being_loaded() {
    let (env, tree) = with_task();
    hollow(tree.join("huge"), (CAP_MIB + 1) << 20);
    sh(
        &env,
        &tree,
        "git -c core.looseCompression=1 add huge; git commit -qm Add",
    );
    for (words, said) in [
        ("diff t", "over 8 MiB, not shown (225 MiB)"),
        ("show t", "over 8 MiB, not shown (225 MiB)"),
        ("diff t --full", "Binary files /dev/null and b/huge differ"),
    ] {
        let output = lazy(&env, words).success();
        assert!(output.stdout.contains(said), "{output}");
    }
}

#[test]
fn an_endless_http_body_is_refused_and_the_dashboard_lives_on() {
    let (env, _) = with_task();
    let dashboard = Dashboard::start_from(&env, capped(&env, &env.repo), &["--port", "0"]);
    let owner = dashboard.client();
    let answer = |cookie: &str| {
        let mut socket = TcpStream::connect(&dashboard.address).unwrap();
        let head = format!(
            "POST /tasks/t/comment HTTP/1.1\r\nhost: {}\r\ncookie: {cookie}\r\nx-lazy-token: {}\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n",
            dashboard.address,
            owner.sends("x-lazy-token"),
            1_u64 << 40
        );
        socket.write_all(head.as_bytes()).unwrap();
        io::copy(&mut io::repeat(b' '), &mut socket).unwrap_err();
        // The connection has been reset, which Linux reports after what had arrived.
        let mut answer = String::new();
        let _ = socket.read_to_string(&mut answer);
        answer
    };
    let refusal = answer(owner.sends("cookie"));
    assert!(
        refusal.starts_with("HTTP/1.1 413") && refusal.contains("limit of 32 MiB"),
        "{refusal}"
    );
    assert!(answer("none").starts_with("HTTP/1.1 401"));

    let comment = json!({ "body": "x".repeat(31 << 20) });
    assert!(
        owner
            .post("/tasks/t/comment", comment)
            .text
            .contains("limit of 1 MiB")
    );
    let padded = format!(
        r#"{{"body": " ", "padding": [{}0]}}"#,
        "0,".repeat(15 << 20)
    );
    assert_eq!(owner.send("POST", "/tasks/t/comment", &padded).status, 422);
    assert_eq!(show(&env, "t")["comments"], json!([]));
}
