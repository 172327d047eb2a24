//! The runs leave the worktree as it was, and give way to every other command.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Child;

use super::*;
use crate::common::accepting::{finish, lands, sh, spawn};
use crate::common::{wait_until, write};

/// What git and the disk say of a checkout.
fn state(env: &TestEnv, worktree: &Path) -> String {
    let script = "git symbolic-ref HEAD; git rev-parse HEAD; git status --porcelain --ignored -uall
        find . -type f | sort | xargs cksum";
    sh(env, worktree, script)
}

/// Stops in the run with the target's tests, for as long as the test lasts.
const HOLD: &str = r#"if grep -q 5 lib.sh && grep -q 3 tests/limit.sh; then
    : >"$HOME/held"; while [ -e "$HOME/held" ]; do sleep 0.05; done; fi; sh tests/limit.sh"#;

fn held() -> (TestEnv, PathBuf, String, Child) {
    let env = project("");
    set_check(&env, HOLD, "");
    let worktree = env.task("t", &[LIMIT_5, TEST_5]);
    let before = state(&env, &worktree);
    let child = spawn(&env, &["check", "t"]);
    wait_until("the run is held", || env.home.join("held").exists());
    (env, worktree, before, child)
}

#[test]
fn the_runs_use_ignored_dependencies_and_leave_nothing_behind() {
    let env = project("");
    env.commit(&env.repo, &[(".gitignore", "node_modules\nout\n")]);
    let command = "test -e node_modules/dep && cp lib.sh out && echo $(date -r lib.sh +%s) $(cat lib.sh) >>\"$HOME/seen\" \
        && { sh tests/limit.sh || { touch failed.log; false; }; }";
    set_check(&env, command, "");
    let worktree = env.task("t", &[LIMIT_5, TEST_5]);
    write(&worktree, "node_modules/dep", "");
    env.lazy(&["check", "t", "--no-evidence"]).success();
    let before = state(&env, &worktree);
    assert_eq!(check(&env), [CHANGED_TO_PASS, CIRCULAR]);
    assert_eq!(state(&env, &worktree), before);

    // A cache that goes by size and second, as Python's does, never takes one version for the other.
    env.lazy(&["check", "t"]).success();
    let seen = read(&env.home, "seen");
    let mut versions = HashMap::new();
    for (second, text) in seen.lines().filter_map(|line| line.split_once(' ')) {
        assert_eq!(*versions.entry(second).or_insert(text), text, "{seen}");
    }
}

#[test]
fn what_setup_generates_is_made_anew_in_a_fresh_checkout() {
    let env = project("");
    env.commit(&env.repo, &[(".gitignore", "built.sh\n")]);
    let command = "cmp lib.sh built.sh && sh tests/limit.sh";
    set_check(&env, command, "[worktrees]\nsetup = 'cp lib.sh built.sh'");
    let worktree = env.task("t", &[LIMIT_5, TEST_5]);
    let before = state(&env, &worktree);
    assert_eq!(check(&env), [CHANGED_TO_PASS, CIRCULAR]);
    assert_eq!(state(&env, &worktree), before);
}

#[test]
fn a_killed_run_is_undone() {
    let (env, worktree, before, mut child) = held();
    child.kill().unwrap();
    child.wait().unwrap();
    env.lazy(&["path", "t"]).success();
    assert_eq!(state(&env, &worktree), before);
    assert_eq!(finding(&env, "tests-not-run")["level"], "note");
}

#[test]
fn an_accept_stops_the_runs_and_lands_the_tasks_own_tree() {
    let (env, _, _, child) = held();
    assert_eq!(show(&env, "t")["blockers"], serde_json::json!([]));
    lands(&env, &["t"]);
    assert_eq!(read(&env.repo, TEST_5.0), TEST_5.1);
    let stopped = finish(&env, child).success();
    assert!(stopped.stderr.contains("stopped the runs"), "{stopped}");
}

#[test]
fn a_sync_or_a_close_stops_the_runs() {
    for verb in ["sync", "close"] {
        let (env, _, _, child) = held();
        env.commit(&env.repo, &[("a.txt", "moved\n")]);
        env.lazy(&[verb, "t"]).success();
        finish(&env, child).success();
        if verb == "close" {
            env.lazy(&["reopen", "t"]).success();
        }
        let tests = sh(
            &env,
            &env.repo,
            "cd \"$(lazy path t)\"; git status -s; cat tests/*",
        );
        assert_eq!(tests, TEST_5.1.trim_end());
    }
}

#[test]
fn a_commit_that_is_made_during_a_run_does_not_put_the_old_tests_on_the_branch() {
    let (env, worktree, _, child) = held();
    env.commit(&worktree, &[("a.txt", "mine\n")]);
    std::fs::remove_file(env.home.join("held")).unwrap();
    let output = finish(&env, child).success();
    assert!(output.stderr.contains("refs/lazy/t/"), "{output}");
    assert_eq!(read(&worktree, "a.txt"), "mine\n");
    assert_eq!(
        env.git_in(&worktree, &["show", "HEAD:tests/limit.sh"]),
        TEST_5.1.trim_end()
    );
}
