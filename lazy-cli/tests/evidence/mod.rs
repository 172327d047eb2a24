//! The findings that come from running the check, and what a reviewer does with an alert.

mod alerts;
mod background;
mod coverage;
mod following;
mod rewritten;
mod runs;
mod worktree;

use serde_json::Value;

use crate::common::accepting::{set_check, show};
use crate::common::{TestEnv, read};

/// Task `t` skips both tests of `test_a.py`, on lines 1 and 23, and no test runs line 2 of `lib.txt`.
pub fn skipping() -> (TestEnv, std::path::PathBuf) {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("test_a.py", &python("", ""))]);
    let agent = "[agent]\nname = 'custom'\ncommand = ['true']";
    set_check(
        &env,
        coverage::LCOV,
        &format!("{}\n{agent}", coverage::READ_IT),
    );
    let files = [
        ("test_a.py", &*python(SKIP, SKIP)),
        ("lib.txt", "hot\ncold\n"),
    ];
    let worktree = env.task("t", &files);
    (env, worktree)
}

const SKIP: &str = "@pytest.mark.skip\n";

/// Two tests that are a hunk apart, each below its decorators.
fn python(one: &str, two: &str) -> String {
    let gap: String = (0..19).map(|n| format!("# {n}\n")).collect();
    format!(
        "{one}def test_one():\n    assert f(1) == 1\n{gap}{two}def test_two():\n    assert g(2) == 2\n"
    )
}

/// Runs every test, and notes each run outside the repository.
const CHECK: &str = r#"echo >>"$HOME/runs"; for t in tests/*.sh; do sh "$t" || exit; done"#;

/// `limit` is 3, and a test says so.
const LIMIT_3: (&str, &str) = ("lib.sh", "limit=3\n");
const LIMIT_5: (&str, &str) = ("lib.sh", "limit=5\n");
const TEST_3: (&str, &str) = (
    "tests/limit.sh",
    ". ./lib.sh\n[ $limit = 3 ] || { echo \"FAIL limit is $limit\"; exit 1; }\n",
);
const TEST_5: (&str, &str) = (
    "tests/limit.sh",
    ". ./lib.sh\n[ $limit = 5 ] || { echo \"FAIL limit is $limit\"; exit 1; }\n",
);

fn project(toml: &str) -> TestEnv {
    let env = TestEnv::new();
    env.commit(&env.repo, &[LIMIT_3, TEST_3]);
    set_check(&env, CHECK, toml);
    env
}

fn runs(env: &TestEnv) -> usize {
    read(&env.home, "runs").len()
}

/// The finding of task `t` with this code, or null.
fn finding(env: &TestEnv, code: &str) -> Value {
    let shown = show(env, "t");
    let mut findings = shown["findings"].as_array().unwrap().iter();
    (findings.find(|found| found["code"] == code).cloned()).unwrap_or_default()
}

/// Runs `lazy check t`, and returns the titles of what it found.
#[track_caller]
fn check(env: &TestEnv) -> Vec<String> {
    let checked = env.lazy(&["check", "t", "--json"]).success().json();
    let findings = checked["findings"].as_array().unwrap().iter();
    (findings.map(|found| found["title"].as_str().unwrap().into())).collect()
}

const CHANGED_TO_PASS: &str =
    "The tests of `main` fail on the task's code. These tests were changed to pass";
const STILL_PASS: &str = "The tests of `main` still pass on the task's code";
const CIRCULAR: &str = "The task's tests fail without its change, but these are tests that it changed. That does not show that the change is right";
