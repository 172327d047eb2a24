//! The wire: handshakes, schemas, broken messages, progress and cancellation.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use insta::assert_snapshot;
use lazy_mcp::Role;
use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use crate::common::{LAZY, TestEnv, read, tool, wait_until, write};

/// A lead's server, spoken to in bytes, for what no client library would send.
struct Wire {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Wire {
    fn open(env: &TestEnv) -> Self {
        let mut command = env.command(LAZY, &env.repo);
        command
            .args(["mcp", "--lead", "--accept-any"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut wire = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
        };
        let client = json!({ "name": "test", "version": "1" });
        let params =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        wire.send(json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }));
        assert_eq!(
            wire.reply()["result"]["instructions"],
            Role::Lead.instructions()
        );
        wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        wire
    }

    fn write(&mut self, bytes: &[u8]) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(bytes)
            .unwrap();
    }

    fn send(&mut self, message: impl std::fmt::Display) {
        self.write(format!("{message}\n").as_bytes());
    }

    fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn start_accept(&mut self) {
        let params = json!({ "name": "lazy_accept", "arguments": { "task_id": "t" }, "_meta": { "progressToken": "p" } });
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
    }

    fn assert_alive(&mut self) {
        self.send(json!({ "jsonrpc": "2.0", "id": "alive", "method": "ping" }));
        while self.reply()["id"] != "alive" {}
    }

    fn hang_up(mut self) {
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn both_handshakes_lead_to_the_same_tools() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let mut command = env.command(LAZY, &tree);
    command.arg("mcp");
    let (initialized, discovered) = (
        env.connect(command, ClientLifecycleMode::Initialize),
        env.agent(&tree),
    );
    assert_eq!(initialized.listing(), discovered.listing());
    assert_eq!(
        initialized.ok("lazy_show", json!({})),
        discovered.ok("lazy_show", json!({}))
    );
}

#[test]
fn every_schema_and_description_suits_every_client() {
    fn assert_plain(schema: &Value) {
        assert!(schema.is_object(), "{schema}");
        assert!(
            ["$ref", "format", "anyOf", "allOf"]
                .iter()
                .all(|key| schema.get(key).is_none()),
            "{schema}"
        );
        let properties = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.values());
        let variants = schema["oneOf"].as_array().into_iter().flatten();
        properties
            .chain(variants)
            .chain(schema.get("items"))
            .for_each(assert_plain);
    }

    let env = TestEnv::new();
    for tool in [env.agent(&env.repo).listing(), env.lead().listing()].concat() {
        let (name, schema) = (&tool.name, tool.schema_as_json_value());
        assert_eq!(
            (&schema["type"], schema.get("oneOf")),
            (&json!("object"), None),
            "{name}"
        );
        assert_plain(&schema);
        assert!(schema.to_string().len() < 5_000, "{name}");
        assert!(
            (1..2_000).contains(&tool.description.unwrap().len()),
            "{name}"
        );
    }
    assert!(
        [Role::Agent(None), Role::Lead]
            .iter()
            .all(|role| role.instructions().len() < 2_000)
    );
}

#[test]
fn outside_a_repository_it_lists_its_tools_and_says_why_they_fail() {
    let env = TestEnv::without_repo();
    let agent = env.agent(&env.repo);
    assert!(agent.tools().contains(&"lazy_report".into()));
    assert_snapshot!(agent.refused("lazy_list", json!({})), @"$ROOT/repo is not in a git repository. Run lazy inside one, or `git init` first. Then restart this MCP server.");
}

#[test]
fn a_client_that_says_nothing_ends_it_quietly() {
    assert_eq!(TestEnv::new().lazy(&["mcp"]).to_string(), "");
}

#[test]
fn a_broken_message_is_answered_and_the_server_lives_on() {
    let env = TestEnv::new();
    let mut wire = Wire::open(&env);
    let deep = format!(
        r#"{{"jsonrpc":"2.0","id":4,"method":"ping","params":{}"#,
        "[".repeat(10_000)
    );
    let broken: [&[u8]; 5] = [
        b"\r\nnot json",
        b"[1, 2]",
        br#"{"method":"tools/call","params":{"name":"\ud83d"},"jsonrpc":"2.0","id":"half"}"#,
        b"{\"jsonrpc\":\"2.0\",\"id\":3,\"method\":\"\xff\"}",
        deep.as_bytes(),
    ];
    let replies = broken.map(|line| {
        wire.write(&[line, b"\n"].concat());
        wire.reply().to_string()
    });
    assert_snapshot!(replies.join("\n"), @r#"
    {"jsonrpc":"2.0","error":{"code":-32700,"message":"The message is not valid JSON: expected ident at line 1 column 2. Nothing was done."}}
    {"jsonrpc":"2.0","error":{"code":-32600,"message":"That is not an MCP message. Send one JSON-RPC object per line."}}
    {"jsonrpc":"2.0","id":"half","error":{"code":-32700,"message":"The message is not valid JSON: unexpected end of hex escape at line 1 column 48. Nothing was done."}}
    {"jsonrpc":"2.0","id":3,"error":{"code":-32700,"message":"The message is not valid JSON: invalid unicode code point at line 1 column 35. Nothing was done."}}
    {"jsonrpc":"2.0","id":4,"error":{"code":-32700,"message":"The message is not valid JSON: recursion limit exceeded at line 1 column 176. Nothing was done."}}
    "#);
    wire.write("\u{feff}".as_bytes());
    wire.assert_alive();
    wire.hang_up();
}

#[test]
fn a_message_over_the_limit_is_refused_in_bounded_memory() {
    let env = TestEnv::new();
    let mut wire = Wire::open(&env);
    let (head, tail) = (
        r#"{"method":"ping","params":{"_meta":{"x":""#,
        r#""}},"jsonrpc":"2.0","id":7}"#,
    );
    let mut send = |bytes: usize| {
        wire.write(head.as_bytes());
        wire.write(&vec![b'x'; bytes - head.len() - tail.len()]);
        wire.send(tail);
        wire.reply()
    };
    let refusal = send((32 << 20) + 1);
    assert_snapshot!(refusal, @r#"{"jsonrpc":"2.0","id":7,"error":{"code":-32600,"message":"A message may have at most 32 MiB, and this one has more. Nothing was done. Send less, and attach a file by its path."}}"#);
    assert_eq!(send(160 << 20), refusal);
    // Only Linux tells a process's peak memory.
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", wire.server.id())) {
        let peak = status
            .split_once("VmHWM:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap();
        assert!(peak.parse::<usize>().unwrap() < 128 << 10, "{peak} kB");
    }
    let ping = r#"{"jsonrpc":"2.0","id":8,"method":"ping"}"#;
    wire.send(ping.to_owned() + &" ".repeat((32 << 20) - ping.len()));
    assert_eq!(wire.reply()["result"], json!({}));
    wire.hang_up();
}

/// A task `t` whose check writes its process id to `pid`, and then waits.
fn with_endless_check() -> TestEnv {
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = 'echo $$ > ~/new; mv ~/new ~/pid; exec sleep 600'\n");
    env.task("t", &[("a.txt", "1\n")]);
    env
}

fn check_runs(env: &TestEnv) -> bool {
    let probe = "test -f pid && kill -0 $(cat pid)";
    env.run(env.command("sh", &env.home).args(["-c", probe]))
        .code
        == Some(0)
}

#[test]
fn a_check_sends_progress_and_ends_when_the_request_is_cancelled() {
    let env = with_endless_check();
    let mut wire = Wire::open(&env);
    wire.start_accept();
    let progress = wire.reply();
    assert_eq!(
        [&progress["method"], &progress["params"]["progressToken"]],
        ["notifications/progress", "p"]
    );
    wait_until("the check runs", || check_runs(&env));
    wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    wait_until("the check has ended", || !check_runs(&env));
    wire.assert_alive();
    wire.hang_up();
    assert_eq!(env.json(&["show", "t"])["status"], "parked");
}

#[test]
fn a_check_ends_when_the_client_hangs_up() {
    let env = with_endless_check();
    let mut wire = Wire::open(&env);
    wire.start_accept();
    wait_until("the check runs", || check_runs(&env));
    wire.hang_up();
    assert!(!check_runs(&env));
    assert_eq!(read(&env.repo, "a.txt"), "a\n");
}

#[test]
fn the_official_sdk_files_a_report() {
    const SUITE: &str = "the official MCP client";
    const SCRIPT: &str = r#"
        const [sdk, command] = process.argv.slice(1);
        const { Client } = require(`${sdk}/dist/cjs/client/index.js`);
        const { StdioClientTransport } = require(`${sdk}/dist/cjs/client/stdio.js`);
        (async () => {
            const client = new Client({ name: "test", version: "1" });
            await client.connect(new StdioClientTransport({ command, args: ["mcp"] }));
            console.log((await client.listTools()).tools[0].name);
            const call = (name, args) => client.callTool({ name, arguments: args }).then(
                (result) => console.log(result.isError, result.content[0].text),
                (error) => console.log(error.message),
            );
            const group = { title: "Source", tier: "core", items: [{ kind: "file", file: "src/" }] };
            const sections = [{ kind: "behavior_change", body: "It is new." }];
            await call("lazy_artifact_add", { name: "big", content: "x".repeat(33 << 20) });
            await call("lazy_report", { sections, presentation: { groups: [group] } });
            await call("lazy_final", { notes: "Done." });
            await client.close();
        })();
    "#;
    let sdk = tool(SUITE, "npm/node_modules/@modelcontextprotocol/sdk");
    let Some((node, sdk)) = sdk.and_then(|sdk| Some((tool(SUITE, "node/bin/node")?, sdk))) else {
        return;
    };
    let env = TestEnv::new();
    let tree = env.task("t", &[("src/new.txt", "1\n")]);
    write(&tree, "a.txt", "uncommitted\n");
    let output = env.run(
        env.command(node, &tree)
            .args(["-e", SCRIPT])
            .args([&sdk, Path::new(LAZY)]),
    );
    assert_snapshot!(output, @r#"
    lazy_report
    MCP error -32600: A message may have at most 32 MiB, and this one has more. Nothing was done. Send less, and attach a file by its path.
    false {"turn":1,"groups":["source"],"notes":["Other changes holds 1 of 2 files, which no group names: a.txt."],"task":"t"}
    true The arguments were refused:
      - notes: there is no such argument. The nearest is `note`, of: note.

    Nothing was done. Fix all of these, and call again.
    "#);
    assert_eq!(
        env.json(&["regions", "t"])["regions"][0]["files"],
        json!(["src/new.txt"])
    );
}
