//! Results that are too long for one answer.

use insta::assert_snapshot;
use regex::Regex;
use serde_json::{Value, json};

use crate::common::{Mcp, TestEnv, read, write};

/// Every page of a JSON result.
fn pages(mcp: &Mcp, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = mcp.ok(tool, arguments.clone());
        arguments["offset"] = page["next_offset"].clone();
        pages.push(page);
        if arguments["offset"].is_null() {
            return pages;
        }
    }
}

#[test]
fn the_pages_of_a_list_add_up_to_it() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    (0..700).for_each(|n| write(&tree, format!("src/file-{n}.txt"), n.to_string()));
    let agent = env.agent(&tree);
    agent.ok("lazy_commit", json!({ "message": "Add files" }));
    let pages = pages(&agent, "lazy_diff", json!({}));
    let files: Value = pages
        .iter()
        .flat_map(|page| page["files"].as_array().unwrap().clone())
        .collect();
    assert_eq!(files, env.json(&["diff", "t"])["files"]);
    assert_snapshot!(format!("{} {} {}", pages.len(), pages[0]["more"], pages[1]["continues_at"]), @r#"7 "This is only part of the result. Repeat the call with \"offset\": 117 for more." "/files/114""#);
    assert_snapshot!(agent.refused("lazy_diff", json!({ "offset": 9999 })), @"The offset 9999 is past the end of the result. Give the one that the last page named, or leave it out to start again.");
}

#[test]
fn the_pages_of_a_long_text_add_up_to_it() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[]));
    let content = "é\u{1}\"\\ 日本語 🙂\n".repeat(4_000);
    agent.ok(
        "lazy_artifact_add",
        json!({ "name": "log", "content": content }),
    );
    let pages = pages(&agent, "lazy_artifact_get", json!({ "name": "log" }));
    assert!(pages.len() > 3);
    assert_eq!(
        pages
            .iter()
            .map(|page| page["content"].as_str().unwrap())
            .collect::<String>(),
        content
    );
}

#[test]
fn the_pages_of_a_patch_add_up_to_one_that_git_applies() {
    let env = TestEnv::new();
    let (many, long) = ("a line of text\n".repeat(3_000), "é".repeat(40_000) + "\n");
    let tree = env.task("t", &[("a.txt", &many), ("b.txt", &long)]);
    write(&tree, "scratch.txt", "x");
    let agent = env.agent(&tree);
    let more = Regex::new(r#"(?:# The patch|\n# That line) continues\. Repeat the call with "offset": ([0-9]+) for more\.\n$"#).unwrap();
    let (mut patch, mut offset) = (String::new(), Some("0".to_owned()));
    while let Some(at) = offset {
        let page = agent
            .call("lazy_diff", json!({ "full": true, "offset": at }))
            .unwrap();
        offset = more.captures(&page).map(|found| found[1].into());
        patch += &more.replace(&page, "");
    }
    assert!(patch.starts_with("# Uncommitted, and not in this patch: scratch.txt.\ndiff --git"));
    write(&env.root, "change.patch", patch);
    env.git(&["apply", "../change.patch"]);
    assert_eq!(
        (read(&env.repo, "a.txt"), read(&env.repo, "b.txt")),
        (many, long)
    );
    agent.refused("lazy_diff", json!({ "full": true, "offset": 9_999_999 }));
}

#[test]
fn feedback_is_delivered_only_with_the_page_that_ends_it() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "1\n")]));
    for message in ["Short.", &"Long. ".repeat(6_000), "Last."] {
        env.lazy(&["comment", "t", "--message", message]).success();
    }
    let statuses = || {
        let comments = env.json(&["show", "t"])["comments"].take();
        [0, 1, 2].map(|n| comments[n]["status"].as_str().unwrap().to_owned())
    };
    pages(&env.lead(), "lazy_show", json!({ "task_id": "t" }));
    assert_eq!(statuses(), ["queued"; 3]);
    let first = agent.ok("lazy_show", json!({}));
    assert_eq!(statuses(), ["delivered", "queued", "queued"]);
    let second = agent.ok("lazy_show", json!({ "offset": first["next_offset"] }));
    assert_eq!(second["continues_at"], "/comments/1/body");
    assert_eq!(statuses(), ["delivered"; 3]);
}

#[test]
fn a_long_refusal_keeps_its_cause_its_last_output_and_its_remedy() {
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = 'seq 100000; exit 2'\n");
    env.task_with("t", &["--reviewer", "agent"], &[("a.txt", "1\n")]);
    let refusal = env.lead().refused("lazy_accept", json!({ "task_id": "t" }));
    for kept in [
        "does not build",
        "bytes left out",
        "\n100000\n",
        "takes a human at a terminal.",
    ] {
        assert!(refusal.contains(kept), "{kept}");
    }
}
