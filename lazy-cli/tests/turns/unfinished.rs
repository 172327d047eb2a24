//! The work of a turn that failed or was interrupted does not land by default.

use super::{assert_holds, worktree};
use crate::common::accepting::{blocked, lands, message};
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, read, write};

fn after_a_failed_turn() -> TestEnv {
    let env = TestEnv::new();
    let script = format!("[ $TURN != 1 ] || {{ echo half >a.txt; exit 1; }}; {DILIGENT}");
    env.script_agent(&script, "");
    env.first_turn("t").refused("failed");
    assert_holds(
        &blocked(&env, "t", "turn-unfinished"),
        "Turn 1 of task t failed",
    );
    env
}

#[test]
fn another_turn_clears_the_blocker() {
    let env = after_a_failed_turn();
    env.lazy(&["unblock", "t", "--wait"]).success();
    lands(&env, &["t"]);
}

#[test]
fn a_later_commit_clears_the_blocker_and_a_sync_does_not() {
    let env = after_a_failed_turn();
    env.commit(&env.repo, &[("b.txt", "B\n")]);
    env.lazy(&["sync", "t"]).success();
    blocked(&env, "t", "turn-unfinished");
    env.commit(&worktree(&env, "t"), &[("a.txt", "whole\n")]);
    lands(&env, &["t"]);
}

#[test]
fn the_flag_overrides_the_blocker_for_an_interrupted_turn_that_committed_with_git() {
    let env = TestEnv::new();
    let agent = env.script_agent("echo half >a.txt; git commit -qam Half; hold midway", "");
    env.create("t");
    env.lazy(&["start", "t"]).success();
    agent.await_hold("midway");
    env.lazy(&["stop", "t"]).success();
    blocked(&env, "t", "turn-unfinished");
    let result = lands(&env, &["t", "--allow-unfinished"]);
    assert_holds(
        &message(&result["notices"], "unfinished-allowed"),
        "was interrupted",
    );
    assert_eq!(read(&env.repo, "a.txt"), "half\n");
}

#[test]
fn an_amend_clears_the_blocker_and_a_rebase_does_not() {
    let env = after_a_failed_turn();
    let tree = worktree(&env, "t");
    env.commit(&env.repo, &[("b.txt", "B\n")]);
    env.git_in(&tree, &["rebase", "-q", "main"]);
    blocked(&env, "t", "turn-unfinished");
    env.git_in(&tree, &["reset", "-q", "--hard", "ORIG_HEAD"]);
    write(&tree, "a.txt", "whole\n");
    env.git_in(&tree, &["commit", "-qa", "--amend", "--no-edit"]);
    lands(&env, &["t"]);
}

#[test]
fn the_list_calls_a_failed_turn_ready_only_once_someone_has_committed() {
    let env = after_a_failed_turn();
    let list = || env.lazy(&["list"]).to_string();
    assert_holds(&list(), "Needs attention (1)");
    env.commit(&env.repo, &[("b.txt", "B\n")]);
    env.lazy(&["sync", "t"]).success();
    assert_holds(&list(), "Needs attention (1)");
    env.commit(&worktree(&env, "t"), &[("a.txt", "whole\n")]);
    assert_holds(&list(), "Ready to review (1)");
}
