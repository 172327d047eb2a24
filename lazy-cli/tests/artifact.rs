//! A task's attached files, through `lazy artifact` and the MCP tools.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use insta::assert_snapshot;
use lazy_core::Actor;
use serde_json::json;

use crate::common::{LAZY, PNG, TestEnv, write};

#[test]
fn a_person_adds_lists_gets_and_removes_artifacts() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    write(&env.root, "design.png", PNG);
    write(&env.root, "notes", "Some notes.\n");
    assert_snapshot!(env.lazy(&["artifact", "add", "t", "../design.png"]), @"Attached design.png (70 B).");
    let mut piped = env.command(LAZY, &tree);
    piped
        .args(["artifact", "add", "-", "--name", "docs/notes.txt"])
        .stdin(File::open(env.root.join("notes")).unwrap());
    env.run(&mut piped).success();
    assert_snapshot!(env.lazy_in(&tree, &["artifact", "list"]), @"
    70 B  design.png
    12 B  docs/notes.txt
    ");
    assert_snapshot!(env.json(&["artifact", "list", "t"]), @r#"{"artifacts":[{"name":"design.png","size":70,"image":"image/png"},{"name":"docs/notes.txt","size":12,"image":null}]}"#);

    assert_eq!(
        env.lazy(&["artifact", "get", "t", "design.png"])
            .stdout_bytes,
        PNG
    );
    env.lazy(&["artifact", "get", "t", "design.png", "-o", "../copy"])
        .success();
    assert_eq!(fs::read(env.root.join("copy")).unwrap(), PNG);
    assert_eq!(
        env.json(&["artifact", "get", "t", "docs/notes.txt"])["content"],
        "Some notes.\n"
    );

    env.lazy(&["artifact", "rm", "t", "design.png"]).success();
    assert_snapshot!(env.lazy(&["artifact", "get", "t", "design.png"]), @"
    ------- stderr -------
    error: Task t has no artifact `design.png`. It has: docs/notes.txt.
    [exit status: 1]
    ");
    assert_snapshot!(env.lazy(&["artifact", "add", "t", "missing.png"]), @"
    ------- stderr -------
    error: Cannot read missing.png: No such file or directory (os error 2). Check the path and its permissions.
    [exit status: 1]
    ");
    assert_eq!(env.git_in(&tree, &["status", "--porcelain"]), "");
}

#[test]
fn an_agent_attaches_a_path_text_or_base64_and_gets_each_back() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    write(&tree, "shots/a.png", PNG);
    assert_snapshot!(agent.ok("lazy_artifact_add", json!({ "path": tree.join("shots/a.png") })), @r#"{"name":"shots/a.png","size":70,"image":"image/png","task":"t"}"#);
    let encoded = STANDARD.encode(PNG);
    let wrapped = format!(
        "data:image/png;base64,{}\r\n{}",
        &encoded[..20],
        encoded[20..].trim_end_matches('=')
    );
    agent.ok(
        "lazy_artifact_add",
        json!({ "name": "b.png", "content_base64": wrapped, "path": "", "content": null }),
    );
    for name in ["shots/a.png", "b.png"] {
        assert_eq!(
            agent.ok("lazy_artifact_get", json!({ "name": name }))["content_base64"],
            encoded
        );
    }

    let lead = env.lead();
    for content in ["First.", "Second."] {
        lead.ok(
            "lazy_artifact_add",
            json!({ "task_id": "t", "name": "brief.md", "content": content }),
        );
    }
    assert_eq!(
        agent.ok("lazy_artifact_get", json!({ "name": "brief.md" }))["content"],
        "Second."
    );
    assert_eq!(
        agent.ok("lazy_artifact_list", json!({})),
        env.json(&["artifact", "list", "t"])
    );
}

#[test]
fn what_cannot_be_attached_is_refused_with_its_cause() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    write(&env.root, "outside.txt", "not the task's");
    write(&tree, "dir/inside.txt", "the task's");
    symlink(env.root.join("outside.txt"), tree.join("out")).unwrap();
    symlink("dir/inside.txt", tree.join("in")).unwrap();
    let refusals = [
        json!({}),
        json!({ "path": "a.txt", "content": "x" }),
        json!({ "content": "x" }),
        json!({ "name": "a", "content_base64": "not base64!" }),
        json!({ "name": "../a", "content": "x" }),
        json!({ "path": "missing.txt" }),
        json!({ "path": "dir" }),
        json!({ "path": "out" }),
        json!({ "path": env.root.join("outside.txt") }),
    ]
    .map(|arguments| agent.refused("lazy_artifact_add", arguments));
    assert_snapshot!(refusals.join("\n"), @"
    Give exactly one of `path`, `content` and `content_base64`, and not an empty one.
    Give exactly one of `path`, `content` and `content_base64`, and not an empty one.
    Content needs a `name`, such as `shots/settings.png`. Add one.
    `content_base64` is not base64 (Invalid symbol 33, offset 9). Encode the file again, or give its `path`.
    `../a` is not a valid artifact name. Use a relative name of up to 255 bytes with no `..`, such as `shots/settings.png`.
    `missing.txt` does not exist. Give a file inside the task's worktree, or send its content.
    `dir` is not a regular file. Give a file inside the task's worktree, or send its content.
    `out` is outside the task's worktree, once links are resolved. Give a file inside the task's worktree, or send its content.
    `$ROOT/outside.txt` is outside the task's worktree, once links are resolved. Give a file inside the task's worktree, or send its content.
    ");
    assert_eq!(
        agent.ok("lazy_artifact_list", json!({})),
        json!({ "artifacts": [] })
    );
    assert_eq!(
        agent.ok("lazy_artifact_add", json!({ "path": "in" }))["size"],
        10
    );
}

#[test]
fn an_artifact_is_limited_to_16_mib_and_a_task_to_256_mib() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    let resize = |bytes| {
        File::create(tree.join("big"))
            .unwrap()
            .set_len(bytes)
            .unwrap()
    };
    resize((16 << 20) + 1);
    assert_snapshot!(agent.refused("lazy_artifact_add", json!({ "path": "big" })), @"An artifact may have at most 16 MiB, and `big` has more. Attach a smaller file.");
    env.lazy_in(&tree, &["artifact", "add", "big"])
        .refused("at most 16 MiB");
    let sent = json!({ "name": "big", "content": "x".repeat((16 << 20) + 1) });
    assert!(
        agent
            .refused("lazy_artifact_add", sent)
            .contains("at most 16 MiB")
    );

    resize(16 << 20);
    for n in 0..16 {
        agent.ok("lazy_artifact_add", json!({ "path": "big", "name": n }));
    }
    assert_snapshot!(agent.refused("lazy_artifact_add", json!({ "name": "more", "content": "x" })), @"A task's artifacts may have at most 256 MiB together. Replace or remove a large one.");
}

#[test]
fn a_task_may_have_256_artifacts() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[]));
    let (project, task) = (lazy_cli::open(&env.repo).unwrap(), "t".parse().unwrap());
    for n in 1..256 {
        project
            .tasks()
            .attach(&Actor::Lead, &task, &n.to_string(), b"x")
            .unwrap();
    }
    agent.ok(
        "lazy_artifact_add",
        json!({ "name": "last", "content": "x" }),
    );
    assert_snapshot!(agent.refused("lazy_artifact_add", json!({ "name": "more", "content": "x" })), @"A task may have at most 256 artifacts. Replace one by using its name, or remove one.");
    agent.ok(
        "lazy_artifact_add",
        json!({ "name": "last", "content": "replaced" }),
    );
}
