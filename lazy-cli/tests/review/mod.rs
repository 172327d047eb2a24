//! Reading a task: regions, sign-offs, read marks, comments, and what is shown first.

mod by_hand;
mod comments;
mod diff_findings;
mod findings;
mod inbox;
mod links;
mod read_marks;
mod regions;
mod rounds;
mod show;
mod shown;
mod threads;
mod unseen;

use std::path::Path;

use serde_json::{Value, json};

use crate::common::TestEnv;

/// The lines `line 1` to `line 60`, with those in `edits` replaced.
pub fn numbered(edits: &[(usize, &str)]) -> String {
    let line = |n| {
        edits
            .iter()
            .find(|(at, _)| *at == n)
            .map_or(format!("line {n}"), |(_, text)| (*text).into())
    };
    (1..=60).map(|n| line(n) + "\n").collect()
}

/// A repository whose `main` has `one.txt` and `two.txt`, both [`numbered`].
fn with_two_files() -> TestEnv {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[("one.txt", &numbered(&[])), ("two.txt", &numbered(&[]))],
    );
    env
}

/// Files a walkthrough with a group for each id and its claims.
fn walk(env: &TestEnv, worktree: &Path, groups: &[(&str, &[&str])]) {
    let group = |(id, files): &(&str, &[&str])| {
        let items: Vec<Value> = files
            .iter()
            .map(|file| json!({"kind": "file", "file": file}))
            .collect();
        json!({"id": id, "title": format!("Group {id}"), "tier": "core", "items": items})
    };
    let sections = json!([{"kind": "behavior_change", "body": "It behaves better."}]);
    let groups: Vec<Value> = groups.iter().map(group).collect();
    env.agent(worktree).ok(
        "lazy_report",
        json!({"sections": sections, "presentation": {"groups": groups}}),
    );
}

/// One field of each item of a JSON list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

/// How many hunks of each file are unread.
fn unread(env: &TestEnv, task: &str) -> Value {
    column(&env.json(&["diff", task])["files"], "unread")
}
