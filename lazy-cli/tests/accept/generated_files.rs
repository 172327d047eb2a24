//! Files that `copy`, `setup` and the check put in a worktree, as opposed to the agent's own.

use serde_json::json;

use crate::common::accepting::*;
use crate::common::{TestEnv, read, write};

#[test]
fn what_a_check_makes_never_blocks_and_never_lands() {
    let env = TestEnv::new();
    set_check(&env, "mkdir -p out; echo run >> out/log; test -e fixed", "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    refuses(&env, &["t"], "check-failed");
    refuses(&env, &["t"], "check-failed");
    write(&tree, "fixed", "");
    env.agent(&tree)
        .ok("lazy_commit", json!({ "message": "Fix it" }));
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt fixed");
}

#[test]
fn a_file_that_a_check_made_is_work_once_it_is_written_to() {
    let env = TestEnv::new();
    set_check(&env, "touch expected.txt; test -s expected.txt", "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    refuses(&env, &["t"], "check-failed");
    write(&tree, "expected.txt", "by the agent\n");
    assert!(blocked(&env, "t", "dirty-worktree").contains("expected.txt"));
    assert!(
        env.lazy(&["check", "t"])
            .success()
            .stderr
            .contains("uncommitted work")
    );
    blocked(&env, "t", "dirty-worktree");
}

#[test]
fn copies_and_the_files_of_setup_are_in_every_new_checkout_and_are_not_work() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("data/tracked", "")]);
    sh(
        &env,
        &env.repo,
        "echo key > .env; mkdir certs; touch certs/one a.local",
    );
    let worktrees = "[worktrees]\ncopy = ['.env', 'certs/', '*.local', 'data', 'absent']\nsetup = 'cat .env > built; echo ran >> ~/log'";
    set_check(&env, "grep -q key built && ls certs/one a.local", worktrees);
    let tree = env.task("t", &[("c.txt", "c\n")]);
    env.lazy(&["path", "t"]).success();
    assert_eq!(read(&env.home, "log"), "ran\n");

    // Nothing was copied to these two places, so what is there is the agent's.
    sh(&env, &tree, "touch data/new absent; echo other >> .env");
    assert_eq!(
        show(&env, "t")["uncommitted"],
        json!(["absent", "data/new"])
    );
    sh(&env, &tree, "rm data/new absent");
    lands(&env, &["t", "--check-in", "merge"]);
    assert_eq!(
        (read(&env.home, "log"), files(&env, "main")),
        ("ran\nran\n".into(), "a.txt b.txt c.txt data/tracked".into())
    );
}

#[test]
fn a_setup_that_failed_is_run_again() {
    let env = TestEnv::new();
    env.config("[worktrees]\nsetup = 'echo no network; test -e ~/online'");
    env.lazy(&["create", "--code", "t", "--goal", "Goal"])
        .success();
    env.lazy(&["path", "t"])
        .refused("--- stdout ---\nno network");
    write(&env.home, "online", "");
    env.lazy(&["path", "t"]).success();
}

#[test]
fn a_fresh_checkout_has_none_of_the_worktree_s_dependencies() {
    let env = TestEnv::new();
    set_check(&env, "test -e node_modules", "");
    let tree = env.task("t", &[(".gitignore", "node_modules\n")]);
    write(&tree, "node_modules/dep", "");
    env.lazy(&["check", "t"]).success();
    assert!(
        refuses(&env, &["t", "--check-in", "merge"], "check-failed")
            .contains("checkout of the merge result")
    );
}
