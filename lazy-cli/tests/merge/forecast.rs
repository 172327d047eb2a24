//! Conflicts between open tasks, before either has landed.

use std::fs;

use serde_json::{Value, json};

use crate::common::accepting::*;
use crate::common::{LAZY, TestEnv};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

fn edited(line: &str, to: &str) -> String {
    LINES.replace(line, to)
}

/// What `lazy list` says that `task` conflicts with. `lazy show` must say the same.
#[track_caller]
fn conflicts_with(env: &TestEnv, task: &str) -> Value {
    let listed = env.json(&["list"]);
    let mut tasks = listed["tasks"].as_array().unwrap().iter();
    let found = &tasks.find(|it| it["code"] == task).unwrap()["conflicts_with"];
    assert_eq!(*found, show(env, task)["conflicts_with"]);
    found.clone()
}

/// The git commands that `lazy list` runs.
fn git_commands(env: &TestEnv) -> Vec<String> {
    let trace = env.root.join("trace");
    fs::write(&trace, "").unwrap();
    let git = which::which("git").unwrap();
    let script = format!(
        "mkdir -p bin; printf '#!/bin/sh\\necho \"$*\" >> {}\\nexec {} \"$@\"\\n' > bin/git; chmod +x bin/git",
        trace.display(),
        git.display()
    );
    sh(env, &env.root, &script);
    let path = format!(
        "{}/bin:{}",
        env.root.display(),
        std::env::var("PATH").unwrap()
    );
    env.run(env.command(LAZY, &env.repo).arg("list").env("PATH", path))
        .success();
    fs::read_to_string(trace)
        .unwrap()
        .lines()
        .map(Into::into)
        .collect()
}

#[test]
fn tasks_that_share_a_file_conflict_only_if_their_merge_does() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("f", LINES), ("NEWS", "0\n")]);
    env.task("a", &[("f", &edited("1", "a")), ("NEWS", "0\na\n")]);
    let b = env.task("b", &[("f", &edited("1", "b")), ("NEWS", "0\nb\n")]);
    env.task("c", &[("f", &edited("7", "c")), ("NEWS", "0\nc\n")]);
    env.git(&["branch", "next"]);
    env.task_with("elsewhere", &["--parent", "next"], &[("f", "x\n")]);
    assert_eq!(
        conflicts_with(&env, "a"),
        json!([{"task": "b", "files": ["f"]}])
    );
    assert_eq!(
        conflicts_with(&env, "b"),
        json!([{"task": "a", "files": ["f"]}])
    );
    assert_eq!(conflicts_with(&env, "c"), json!([]));
    let listed = env.lazy(&["list"]).success().stdout.replace('\u{a0}', " ");
    assert!(listed.contains("will conflict with b in f"), "{listed}");
    let shown = env.lazy(&["show", "b"]).success().stdout;
    assert!(shown.contains("Will conflict with"), "{shown}");

    // The forecast comes true, and a conflict with the target is not repeated for each task.
    lands(&env, &["a"]);
    blocked(&env, "b", "conflict");
    assert_eq!(conflicts_with(&env, "c"), json!([]));
    env.commit(&b, &[("f", &edited("7", "b"))]);
    env.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(
        conflicts_with(&env, "c"),
        json!([{"task": "b", "files": ["f"]}])
    );
    env.lazy(&["close", "b"]).success();
    assert_eq!(conflicts_with(&env, "c"), json!([]));
}

#[test]
fn the_forecast_follows_the_targets_attributes() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("NEWS", "0\n")]);
    env.task("a", &[("a.txt", "a\n1\n"), ("NEWS", "0\na\n")]);
    env.task("b", &[("a.txt", "a\n2\n"), ("NEWS", "0\nb\n")]);
    assert_eq!(conflicts_with(&env, "a")[0]["files"], json!(["a.txt"]));
    env.commit(&env.repo, &[(".gitattributes", "a.txt merge=union\n")]);
    assert_eq!(conflicts_with(&env, "a"), json!([]));
    env.commit(
        &env.repo,
        &[(".gitattributes", "a.txt merge=union\nNEWS -merge\n")],
    );
    assert_eq!(conflicts_with(&env, "a")[0]["files"], json!(["NEWS"]));
}

#[test]
fn a_task_does_not_conflict_with_one_that_it_builds_on() {
    let env = TestEnv::new();
    env.task("first", &[("a.txt", "1\n")]);
    let second = env.task("second", &[]);
    env.git_in(&second, &["merge", "-q", "lazy/first"]);
    env.commit(&second, &[("a.txt", "2\n")]);
    assert_eq!(conflicts_with(&env, "first"), json!([]));
}

#[test]
fn all_pairs_take_one_merge_process_and_a_warm_list_takes_none() {
    let env = TestEnv::new();
    for code in ["a", "b", "c", "d"] {
        env.task(code, &[("a.txt", &format!("{code}{code}\n"))]);
    }
    let pair_merges = || {
        // Only a merge of two tasks needs a commit for each.
        let is_pair_merge = |it: &String| it.contains("hash-object -w -t commit");
        git_commands(&env).into_iter().filter(is_pair_merge).count()
    };
    assert_eq!(pair_merges(), 1);
    assert_eq!(git_commands(&env), [""; 0]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    assert_eq!(pair_merges(), 0);
    assert_eq!(conflicts_with(&env, "d").as_array().unwrap().len(), 3);
}

#[test]
fn a_moved_target_starts_as_many_git_processes_for_many_tasks_as_for_few() {
    let env = TestEnv::new();
    let attributes = (".gitattributes", "*.gen linguist-generated\n");
    env.commit(&env.repo, &[("f", LINES), ("doc/NEWS", "0\n"), attributes]);
    let (mut news, mut tasks) = ("0\n".to_owned(), 0..);
    let mut processes_with_more = |count: usize| {
        for code in tasks.by_ref().take(count).map(|task| format!("t{task}")) {
            let (line, entry) = (edited("1", &code), format!("{news}{code}\n"));
            env.task(&code, &[("f", &line), ("doc/NEWS", &entry)]);
        }
        // The second move finds the pairs known, whatever their number.
        let moves = [1, 2].map(|_| {
            news += "main\n";
            env.commit(&env.repo, &[("doc/NEWS", &news)]);
            git_commands(&env).len()
        });
        moves[1]
    };
    // Reading blobs takes a process for each core once there are enough of them.
    let (few, many) = (processes_with_more(2), processes_with_more(10));
    let cores = std::thread::available_parallelism().unwrap().get();
    assert!(many <= few + 2 * cores.min(4), "{few} and {many}");
    assert_eq!(conflicts_with(&env, "t0").as_array().unwrap().len(), 11);
}
