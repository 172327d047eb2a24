//! `lazy accept --queue` and `lazy queue`.

mod batches;
mod commands;
mod gates;
mod leaving;
mod reporting;
mod worker;

use serde_json::Value;

use crate::common::accepting::set_check;
use crate::common::{TestEnv, codes, wait_until, write};

/// Logs the files that it runs on, waits while there is a `~/hold`, and fails on a file named `bad`.
const CHECK: &str = "echo $(ls) >> ~/runs; echo compiling; while test -e ~/hold; do sleep 0.02; done; test ! -e bad";

/// A project with [`CHECK`], and a task for each code that adds a file of that name.
fn project(more_config: &str, tasks: &[&str]) -> TestEnv {
    let env = TestEnv::new();
    set_check(&env, CHECK, more_config);
    for code in tasks {
        env.task(code, &[(code, "new\n")]);
    }
    env
}

/// The files of each tree that [`CHECK`] has run on, less those of the first commit.
fn runs(env: &TestEnv) -> Vec<String> {
    let log = std::fs::read_to_string(env.home.join("runs")).unwrap_or_default();
    let is_new = |file: &&str| !["a.txt", "b.txt"].contains(file);
    let new_files = |line: &str| Vec::from_iter(line.split(' ').filter(is_new)).join(" ");
    log.lines().map(new_files).collect()
}

/// Queues tasks, and waits for them. Returns each one's blockers, or `accepted`.
#[track_caller]
fn land(env: &TestEnv, args: &[&str]) -> Vec<String> {
    let output = env.lazy(&[&["accept", "--queue", "--wait", "--json"], args].concat());
    let printed = output.json();
    let results = printed["results"]
        .as_array()
        .unwrap_or_else(|| panic!("{output}"));
    results.iter().map(outcome).collect()
}

fn outcome(result: &Value) -> String {
    match result["accepted"] == true {
        true => "accepted".into(),
        false => codes(&result["blockers"]).join(" "),
    }
}

/// Queues tasks, and returns while their check is held.
#[track_caller]
fn hold(env: &TestEnv, args: &[&str]) {
    let before = runs(env).len();
    write(&env.home, "hold", "");
    env.lazy(&[&["accept", "--queue"], args].concat()).success();
    wait_until("the check runs", || runs(env).len() > before);
}

/// Lets the check go on, and returns the outcome of each of `tasks` once the queue has one.
#[track_caller]
fn release(env: &TestEnv, tasks: &[&str]) -> Vec<String> {
    std::fs::remove_file(env.home.join("hold")).unwrap();
    tasks
        .iter()
        .map(|task| outcome(&result(env, task)))
        .collect()
}

/// Waits until `task` has left the queue.
#[track_caller]
pub fn result(env: &TestEnv, task: &str) -> Value {
    let mut found = None;
    wait_until(&format!("{task} has left the queue"), || {
        let queue = env.json(&["queue"]);
        let mut results = queue["results"].as_array().unwrap().iter();
        found = results.find(|result| result["task"] == task).cloned();
        found.is_some()
    });
    found.unwrap()
}

/// How often `main` has moved since its first commit.
fn moves(env: &TestEnv) -> usize {
    env.git(&["reflog", "main"]).lines().count() - 1
}
