//! What the commands and the MCP tools print fits the schemas in `docs/schemas/`.

use std::collections::BTreeMap;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use crate::common::agent::DILIGENT;
use crate::common::{Mcp, TestEnv, read, tool, write};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

/// Prints each sample that does not fit its schema. The schemas allow fields that they do not name,
/// so it looks for those itself.
const VALIDATE: &str = r#"
    const [ajv, docs, samples] = process.argv.slice(1);
    const load = (path) => JSON.parse(require("fs").readFileSync(path, "utf8"));
    const Ajv = require(`${ajv}/dist/2020`);
    const closed = (schema) => schema.type === "object" ? { ...schema, unevaluatedProperties: false } : schema;
    for (const [path, outputs] of Object.entries(load(samples))) {
        const schema = closed(load(`${docs}/${path}`));
        for (const name in schema.$defs) schema.$defs[name] = closed(schema.$defs[name]);
        const fits = new Ajv({ allowUnionTypes: true }).compile(schema);
        for (const output of outputs) {
            if (!fits(output)) console.log(path, JSON.stringify(fits.errors), JSON.stringify(output));
        }
    }
"#;

/// The schema that each section of a reference page links to, by the section's title. Only sections
/// that contain `marker` count, and each of them must have a link.
fn links(docs: &Path, page: &str, marker: &str) -> BTreeMap<String, String> {
    let link = Regex::new(r"\]\((schemas/[^)]+)\)").unwrap();
    let page = read(docs, page);
    let sections = page.split("\n##").skip(1);
    (sections.filter(|section| section.contains(marker)))
        .map(|section| {
            let title = section.lines().next().unwrap().trim_matches(['#', ' ']);
            let Some(found) = link.captures(section) else {
                panic!("{title} has no schema. Add it in commands/admin/generate/schemas.rs");
            };
            (title.into(), found[1].into())
        })
        .collect()
}

/// Real output, by the path of its schema.
struct Samples<'a> {
    env: &'a TestEnv,
    /// The path of the schema of each command and tool.
    schemas: BTreeMap<String, String>,
    outputs: BTreeMap<String, Vec<Value>>,
}

impl Samples<'_> {
    fn add(&mut self, name: &str, output: Value) {
        let path = self.schemas[name].clone();
        self.outputs.entry(path).or_default().push(output);
    }

    /// Runs `lazy COMMAND ARGS --json`.
    fn run(&mut self, command: &str, args: &[&str]) {
        let words: Vec<&str> = command.split(' ').chain(args.iter().copied()).collect();
        self.add(&format!("lazy {command}"), self.env.json(&words));
    }

    fn call(&mut self, client: &Mcp, name: &str, arguments: Value) {
        self.add(name, client.ok(name, arguments));
    }
}

#[test]
fn every_output_has_a_schema_and_fits_it() {
    let env = TestEnv::new();
    let fresh = env.root.join("docs");
    (env.lazy(&["generate", "docs", fresh.to_str().unwrap()])).success();
    let mut schemas = links(&fresh, "commands.md", "| `--json` |");
    schemas.extend(links(&fresh, "mcp.md", ""));
    schemas.insert("error".into(), "schemas/error.json".into());
    for form in ["create-from", "check-several"] {
        schemas.insert(form.into(), format!("schemas/commands/{form}.json"));
    }
    let mut samples = Samples {
        env: &env,
        schemas,
        outputs: BTreeMap::new(),
    };
    env.script_agent(
        DILIGENT,
        "[checks]\npost_turn = 'true'\n[permissions]\nprotected = ['b.txt']\n\
         [automation]\naccept_check = 'echo checked'\n\
         maintain = [{ title = 'changelog', pattern = 'CHANGELOG.md' }]\n",
    );
    samples.add("error", env.json(&["show", "missing"]));
    a_task_with_feedback(&mut samples);
    tasks_that_lazy_runs(&mut samples);
    the_other_commands(&mut samples);
    a_second_opinion(&mut samples);
    a_slow_call(&mut samples);

    let unsampled: Vec<_> = (samples.schemas.iter())
        .filter(|(_, path)| !samples.outputs.contains_key(*path))
        .collect();
    assert!(unsampled.is_empty(), "run these here: {unsampled:?}");

    let ajv = tool("schemas", "npm/node_modules/ajv");
    let Some((ajv, node)) = ajv.zip(tool("schemas", "node/bin/node")) else {
        return;
    };
    write(
        &env.root,
        "samples.json",
        json!(samples.outputs).to_string(),
    );
    let mut validate = env.command(node, &env.root);
    validate.args(["-e", VALIDATE]).arg(ajv);
    let misfits = env.run(validate.args([DOCS, "samples.json"])).success();
    assert_eq!(misfits.stdout, "", "Is `cargo xtask gen` due?");
}

fn a_second_opinion(samples: &mut Samples) {
    let env = samples.env;
    env.task("reviewed", &[("f", "one\n")]);
    let script = r#"call lazy_comment '{"file":"f","line":1,"body":"Hm.","severity":"low"}'
        [ $LAZY_STEP = ask ] || printf %s "$reply" >"$OUT/reply"; echo Said."#;
    let agent = env.script_agent(script, "");
    samples.run("review", &["reviewed", "--wait"]);
    samples.run("ask", &["reviewed", "Why?"]);
    samples.run("show", &["reviewed"]);
    let reply: Value = read(&agent.out, "reply").parse().unwrap();
    let result = reply["result"]["content"][0]["text"].as_str().unwrap();
    samples.add("lazy_comment", result.parse().unwrap());
}

fn a_task_with_feedback(samples: &mut Samples) {
    let env = samples.env;
    let tree = env.task("t", &[("b.txt", "changed\n")]);
    let agent = env.agent(&tree);
    write(&tree, "greet.rs", "fn greet() {}\n");
    let reason = json!({ "file": "b.txt", "reason": "It must change." });
    let report = json!({
        "sections": [{ "kind": "implementation", "body": "`greet` is new." }],
        "raised_item_ids": ["r1"],
        "presentation": {
            "groups": [{ "title": "Greeting", "tier": "core", "items": [{ "kind": "file", "file": "greet.rs" }] }],
        },
    });
    let comment = [
        "comment",
        "t",
        "--file",
        "b.txt",
        "--line",
        "1",
        "--message",
        "Why?",
    ];
    env.lazy(&comment).success();
    for (tool, arguments) in [
        ("lazy_commit", json!({ "message": "Greet" })),
        ("lazy_commit", json!({ "message": "Nothing" })),
        ("lazy_sync", json!({})),
        ("lazy_raise", json!({ "blocking": false, "title": "More?" })),
        ("lazy_reply", json!({ "comment_id": "c1", "body": "So." })),
        ("lazy_justify_protected", reason),
        (
            "lazy_justify_maintain",
            json!({ "group": "changelog", "reason": "No need." }),
        ),
        (
            "lazy_artifact_add",
            json!({ "name": "a.log", "content": "text" }),
        ),
        (
            "lazy_artifact_add",
            json!({ "name": "a.bin", "content_base64": "/w==" }),
        ),
        ("lazy_artifact_get", json!({ "name": "a.log" })),
        ("lazy_artifact_get", json!({ "name": "a.bin" })),
        ("lazy_artifact_list", json!({})),
        ("lazy_report", report),
        ("lazy_final", json!({})),
        ("lazy_list", json!({})),
        ("lazy_show", json!({})),
        ("lazy_regions", json!({})),
        ("lazy_diff", json!({})),
    ] {
        samples.call(&agent, tool, arguments);
    }
    for command in [
        "check",
        "show",
        "diff",
        "regions",
        "alerts",
        "comments",
        "raised",
        "path",
        "accept",
        "artifact list",
    ] {
        samples.run(command, &["t"]);
    }
    samples.run("artifact get", &["t", "a.log"]);
    env.commit(&env.repo, &[("c.txt", "new\n")]);
    samples.call(&agent, "lazy_sync", json!({}));
    env.commit(&env.repo, &[("b.txt", "conflict\n")]);
    samples.call(&agent, "lazy_sync", json!({}));
}

fn tasks_that_lazy_runs(samples: &mut Samples) {
    let lead = samples
        .env
        .mcp(&samples.env.repo, &["--lead", "--accept-any"]);
    for (tool, arguments) in [
        ("lazy_create", json!({ "goal": "Add", "code": "u" })),
        ("lazy_start", json!({ "task_id": "u" })),
        ("lazy_wait", json!({ "task_id": "u" })),
        (
            "lazy_unblock",
            json!({ "task_id": "u", "feedback": "More." }),
        ),
        ("lazy_wait", json!({ "task_id": "u" })),
        ("lazy_accept", json!({ "task_id": "u" })),
        ("lazy_revert", json!({ "task_id": "u" })),
        ("lazy_close", json!({ "task_id": "revert-u" })),
        ("lazy_create", json!({ "goal": "Drop", "code": "v" })),
        ("lazy_close", json!({ "task_id": "v" })),
    ] {
        samples.call(&lead, tool, arguments);
    }
    for command in ["revert", "wait", "log", "show"] {
        samples.run(command, &["u"]);
    }
}

fn a_slow_call(samples: &mut Samples) {
    let env = samples.env;
    let task = env.task("slow", &[("slow.txt", "")]);
    crate::common::write(&env.repo, ".git/hooks/pre-commit", "#!/bin/sh\nsleep 600\n");
    let hook = env.repo.join(".git/hooks/pre-commit");
    std::fs::set_permissions(&hook, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    crate::common::write(&task, "slow.txt", "more");
    let agent = env.mcp(&task, &["--client-timeout", "1"]);
    agent.ok("lazy_commit", json!({ "message": "Wait" }));
    samples.call(&agent, "lazy_result", json!({ "call_id": 1 }));
    std::fs::remove_file(hook).unwrap();
}

fn the_other_commands(samples: &mut Samples) {
    samples.run("pull", &[]);
    let forged = crate::forge::Forged::new(crate::forge::Kind::Gitlab).unwrap();
    forged.env.task("t", &[("a.txt", "one\n")]);
    samples.add("lazy publish", forged.env.json(&["publish", "t"]));
    forged.status(&forged.pull(1).head, "test", "failure");
    samples.add("lazy pull", forged.env.json(&["pull"]));
    samples.add("lazy show", forged.env.json(&["show", "t"]));
    samples.add("lazy list", forged.env.json(&["list"]));
    samples.env.git(&["branch", "side"]);
    samples.env.lazy(&["member", "add", "reader"]).success();
    samples.run("create", &["--goal", "Later"]);
    write(&samples.env.repo, "list.md", "- One\n");
    samples.add(
        "create-from",
        samples.env.json(&["create", "--from", "list.md"]),
    );
    samples.add("check-several", samples.env.json(&["check", "t", "one"]));
    samples.run("gc", &["--dry-run"]);
    samples.run("link", &["side"]);
    samples.run("list", &["--all"]);
    samples.run("member list", &[]);
    samples.run("doctor", &[]);
    samples.env.task("queued", &[("queued.txt", "")]);
    samples.run("accept", &["--queue", "queued"]);
    samples.run("queue", &[]);
    crate::queue::result(samples.env, "queued");
    samples.run("queue", &[]);
}
