//! What takes a task out of the queue during its check. The rest of its batch lands without it.

use super::*;
use crate::common::accepting::*;

#[test]
fn a_cancel_a_reject_a_retarget_or_a_commit_ends_the_run() {
    for (script, outcome, code) in [
        ("lazy queue cancel c", "cancelled", "interrupted"),
        ("lazy reject c", "cancelled", "interrupted"),
        (
            "git branch other; lazy retarget c other",
            "cancelled",
            "interrupted",
        ),
        (
            r#"git -C "$(git worktree list | awk '$3 == "[lazy/c]" { print $1 }')" commit -q --allow-empty -m More"#,
            "refused",
            "head-moved",
        ),
    ] {
        let env = project("", &["c", "d"]);
        hold(&env, &["c", "d"]);
        sh(&env, &env.repo, script);
        let left = result(&env, "c");
        assert_eq!(
            (&left["outcome"], codes(&left["blockers"])),
            (&outcome.into(), vec![code])
        );
        wait_until("the rest is checked", || runs(&env).len() == 2);
        assert_eq!(release(&env, &["d"]), ["accepted"]);
        assert_eq!(
            (runs(&env), files(&env, "main")),
            (vec!["c d".into(), "d".into()], "a.txt b.txt d".into())
        );
    }
}

#[test]
fn a_commit_in_the_worktree_that_holds_the_batch_brings_no_other_task_onto_its_branch() {
    let env = project("", &["c"]);
    let worktree = env.task("d", &[("d", "")]);
    hold(&env, &["c", "d"]);
    let commit = env.commit(&worktree, &[("late", "work\n")]);
    assert_eq!(release(&env, &["c", "d"]), ["accepted", "dirty-worktree"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt c");
    assert_eq!(files(&env, "lazy/d"), "a.txt b.txt d");
    assert_ne!(
        env.git(&["for-each-ref", "--contains", &commit, "refs/lazy/d"]),
        ""
    );
}

#[test]
fn a_task_that_is_rejected_and_reopened_while_it_waits_does_not_land() {
    let env = project("", &["c", "d"]);
    hold(&env, &["c"]);
    sh(
        &env,
        &env.repo,
        "lazy accept --queue d; lazy reject d; lazy reopen d",
    );
    assert_eq!(release(&env, &["c", "d"]), ["accepted", "interrupted"]);
    assert_eq!(show(&env, "d")["status"], "parked");
}

#[test]
fn a_task_that_is_queued_twice_and_accepted_in_the_foreground_lands_once() {
    let env = project("", &["c", "d"]);
    set_check(&env, &format!("test -e c || exit 0; {CHECK}"), "");
    hold(&env, &["c", "--style", "squash"]);
    sh(
        &env,
        &env.repo,
        "lazy accept --queue c d d --style squash; lazy accept d --style squash",
    );
    assert_eq!(release(&env, &["c", "d"]), ["accepted"; 2]);
    assert_eq!(env.git(&["rev-list", "--count", "main"]), "3");
    env.lazy(&["queue", "cancel", "c"]).refused("accepted");
}

#[test]
fn a_blocking_item_ends_the_run() {
    let env = project("", &["d"]);
    let worktree = env.task("c", &[("c", "")]);
    hold(&env, &["c", "d"]);
    let item = serde_json::json!({ "blocking": true, "title": "Which one?" });
    env.agent(&worktree).ok("lazy_raise", item);
    assert!(codes(&result(&env, "c")["blockers"]).contains(&"blocking-item"));
    assert_eq!(release(&env, &["d"]), ["accepted"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt d");
}

#[test]
fn a_new_commit_takes_a_waiting_task_out_and_the_run_goes_on() {
    let env = project("", &["c"]);
    let worktree = env.task("d", &[("d", "")]);
    hold(&env, &["c"]);
    env.lazy(&["accept", "--queue", "d"]).success();
    env.commit(&worktree, &[("late", "")]);
    assert_eq!(outcome(&result(&env, "d")), "head-moved");
    assert_eq!(release(&env, &["c"]), ["accepted"]);
    assert_eq!(runs(&env), ["c"]);
}
