//! What is said about a task that is queued, has landed in a batch, or was refused.

use super::*;
use crate::common::accepting::*;

fn shown(env: &TestEnv, task: &str) -> String {
    env.lazy(&["show", task]).success().stdout
}

/// The task's `queue`, which `list` and `show` must agree on.
fn state(env: &TestEnv, task: &str) -> Value {
    let list = env.json(&["list"]);
    let mut tasks = list["tasks"].as_array().unwrap().iter();
    let listed = tasks.find(|it| it["code"] == task).unwrap()["queue"].clone();
    assert_eq!(listed, show(env, task)["queue"]);
    listed
}

#[test]
fn a_task_says_at_which_commit_its_batch_passed_and_a_culprit_stays_an_alert() {
    let env = project("", &["c", "d", "bad", "e"]);
    land(&env, &["c", "d", "bad", "e"]);
    let checked = env.git(&["rev-parse", "main~"]);
    let (first, last) = (show(&env, "c"), show(&env, "d"));
    assert_eq!(first["check"]["batch_commit"], checked);
    assert_eq!(first["check"]["current"], false);
    assert_eq!(last["check"]["batch_commit"], Value::Null);
    assert_eq!(last["check"]["current"], true);
    let title = format!(
        "Check passed in a batch, at its last commit {}",
        &checked[..12]
    );
    assert!(first["findings"].to_string().contains(&title), "{first}");

    let bad = show(&env, "bad");
    assert_eq!(state(&env, "bad"), "refused");
    let refusal = message(&bad["queue_blockers"], "check-failed");
    assert!(
        refusal.contains("which its branch lacks: d, c."),
        "{refusal}"
    );
    assert!(!refusal.contains("--allow-broken") && !refusal.contains("by itself"));
    let text = shown(&env, "bad");
    assert!(
        text.contains("! Check failed (exit 1) at the task's head"),
        "{text}"
    );
    assert!(text.trim_end().ends_with("lazy unblock bad"), "{text}");
}

#[test]
fn a_broken_target_is_checked_once_and_named_in_each_refusal() {
    let env = project("", &["c", "d"]);
    env.commit(&env.repo, &[("bad", "")]);
    assert_eq!(land(&env, &["c", "d"]), ["check-failed"; 2]);
    assert_eq!(runs(&env), ["bad c d", "bad c", "bad", "bad d"]);
    for task in ["c", "d"] {
        let refusal = message(&result(&env, task)["blockers"], "check-failed");
        assert!(
            refusal.starts_with("`main` fails the accept check by itself"),
            "{refusal}"
        );
        assert_eq!(show(&env, task)["uncommitted"], serde_json::json!([]));
    }
}

#[test]
fn a_sound_target_is_not_blamed() {
    let env = project("", &["bad", "c"]);
    assert_eq!(land(&env, &["bad", "c"]), ["check-failed", "accepted"]);
    assert_eq!(runs(&env), ["bad c", "bad", "", "c"]);
    assert!(
        message(&result(&env, "bad")["blockers"], "check-failed").contains("would break `main`")
    );
}

#[test]
fn a_task_that_is_landing_is_still_an_entry() {
    let env = project("", &["c", "d"]);
    let hook = "printf '#!/bin/sh\\ntouch ~/landed; while test -e ~/hook; do sleep 0.02; done\\n' > .git/hooks/post-merge";
    sh(
        &env,
        &env.repo,
        &format!("mkdir -p .git/hooks; {hook}; chmod +x .git/hooks/post-merge; touch ~/hook"),
    );
    env.lazy(&["accept", "--queue", "c", "d"]).success();
    wait_until("the hook runs", || env.home.join("landed").exists());
    let queue = env.json(&["queue"]);
    std::fs::remove_file(env.home.join("hook")).unwrap();
    assert_eq!(queue["entries"].as_array().unwrap().len(), 2, "{queue}");
    assert_eq!(queue["results"], serde_json::json!([]));
    assert_eq!(result(&env, "d")["accepted"], true);
}

#[test]
fn queued_tasks_say_so_and_can_be_replaced_cancelled_and_rejected() {
    let env = project("", &["c", "d", "e", "f"]);
    hold(&env, &["c"]);
    env.lazy(&["accept", "--queue", "d", "e", "--style", "squash"])
        .success();
    assert_eq!(
        ["c", "d", "f"].map(|task| state(&env, task)),
        ["checking".into(), "waiting".into(), Value::Null]
    );
    let text = shown(&env, "c");
    assert!(
        text.contains("The queue is checking the task") && !text.contains("lazy accept c"),
        "{text}"
    );
    let again = env.json(&["accept", "--queue", "d"]).to_string();
    assert!(
        again.contains("already in the queue, with `--style squash`"),
        "{again}"
    );

    let output = env
        .lazy(&["queue", "cancel", "d", "f", "e"])
        .refused("Task f is not in the queue.");
    assert_eq!(
        output.stdout,
        "Took d out of the queue.\nTook e out of the queue.\n"
    );
    env.lazy(&["reject", "c"]).success();
    assert!(
        message(&result(&env, "c")["blockers"], "interrupted").starts_with("Task c was rejected")
    );
}

#[test]
fn a_plain_accept_that_waits_for_the_queue_reports_its_landing() {
    let env = project("", &["c"]);
    hold(&env, &["c"]);
    let mut accept = spawn(&env, &["accept", "c", "--json"]);
    // The command holds no lock and prints nothing while it waits, so it may also come too late.
    assert!(accept.try_wait().unwrap().is_none());
    shown(&env, "c");
    assert_eq!(release(&env, &["c"]), ["accepted"]);
    let printed = finish(&env, accept).json();
    let accepted = &printed["results"][0];
    if outcome(accepted) != "not-parked" {
        assert_eq!(accepted["commit"], env.git(&["rev-parse", "main"]));
        assert_eq!(accepted["notices"], serde_json::json!([]));
        assert!(
            accepted["notes"]
                .to_string()
                .contains("The queue landed task c as ")
        );
    }
    assert_eq!(moves(&env), 1);
}
