//! Accepting tasks, and asserting on the result.

use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::Value;

use super::{LAZY, Output, TestEnv, codes};

/// Runs a script that must succeed, and returns its output without the last newline. In it `lazy`
/// is the program under test, and `save` commits every change.
#[track_caller]
pub fn sh(env: &TestEnv, dir: &Path, script: &str) -> String {
    let prelude = r#"lazy() { "$0" "$@"; }; save() { git add -A && git commit -qm Save; }"#;
    let mut command = env.command("sh", dir);
    command.args(["-ec", &format!("{prelude}\n{script}"), LAZY]);
    env.run(&mut command).success().stdout.trim_end().into()
}

/// Starts `lazy` in the main checkout.
pub fn spawn(env: &TestEnv, args: &[&str]) -> Child {
    let mut command = env.command(LAZY, &env.repo);
    command
        .args(args)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command.spawn().unwrap()
}

pub fn finish(env: &TestEnv, child: Child) -> Output {
    Output::new(child.wait_with_output().unwrap(), &env.root)
}

/// Sets the accept check. `more` follows it, in `[automation]` unless it opens another table.
pub fn set_check(env: &TestEnv, command: &str, more: &str) {
    // A JSON string is a TOML string too.
    env.config(&format!(
        "[automation]\naccept_check = {}\n{more}",
        Value::from(command)
    ));
}

/// The result of `lazy accept ARGS` for one task, which must land.
#[track_caller]
pub fn lands(env: &TestEnv, args: &[&str]) -> Value {
    let output = env.lazy(&[&["accept", "--json"], args].concat()).success();
    output.json()["results"][0].take()
}

/// Asserts that `lazy accept ARGS` is refused for `blocker` alone, and returns its message.
#[track_caller]
pub fn refuses(env: &TestEnv, args: &[&str], blocker: &str) -> String {
    let output = env.lazy(&[&["accept", "--json"], args].concat());
    let result = &output.json()["results"][0];
    assert!(
        output.code == Some(1) && result["accepted"] == false,
        "{output}"
    );
    assert_eq!(codes(&result["blockers"]), [blocker], "{output}");
    message(&result["blockers"], blocker)
}

/// Like [`refuses`], for a blocker that `lazy show` lists beforehand. No branch may move.
#[track_caller]
pub fn blocked(env: &TestEnv, task: &str, blocker: &str) -> String {
    let branches = || env.git(&["for-each-ref", "refs/heads"]);
    let (before, shown) = (branches(), show(env, task));
    assert_eq!(codes(&shown["blockers"]), [blocker], "{shown:#}");
    let message = refuses(env, &[task], blocker);
    assert_eq!(branches(), before);
    message
}

#[track_caller]
pub fn show(env: &TestEnv, task: &str) -> Value {
    env.lazy(&["show", task, "--json"]).success().json()
}

/// The message of the blocker or notice `code`.
#[track_caller]
pub fn message(list: &Value, code: &str) -> String {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["code"] == code);
    let found = found.unwrap_or_else(|| panic!("no {code} in {list:#}"));
    found["message"].as_str().unwrap().into()
}

/// The paths of a task's change, with a space between them.
#[track_caller]
pub fn changed(env: &TestEnv, task: &str) -> String {
    let diff = env.lazy(&["diff", task, "--json"]).success().json();
    let files = diff["files"].as_array().unwrap().iter();
    let paths: Vec<_> = files.map(|file| file["path"].as_str().unwrap()).collect();
    paths.join(" ")
}

/// The files of a commit, with a space between them.
#[track_caller]
pub fn files(env: &TestEnv, commit: &str) -> String {
    env.git(&["ls-tree", "-r", "--name-only", commit])
        .replace('\n', " ")
}

/// What `git status` says of the main checkout.
#[track_caller]
pub fn status(env: &TestEnv) -> String {
    env.git(&["status", "--porcelain", "-uall"])
}
