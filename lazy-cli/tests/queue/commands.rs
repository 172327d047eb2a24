//! What the commands print.

use insta::assert_snapshot;

use super::*;
use crate::common::accepting::*;

#[test]
fn accept_returns_at_once_and_the_queue_lists_what_waits() {
    let env = project("", &["c", "d"]);
    write(&env.task("dirty", &[("e", "")]), "draft", "");
    assert!(
        env.lazy(&["queue"])
            .success()
            .stdout
            .contains("The queue is empty.")
    );
    hold(&env, &["c"]);
    let output = env
        .lazy(&["accept", "--queue", "d", "dirty"])
        .refused("has uncommitted changes");
    assert!(
        output.stdout.starts_with("Queued d ")
            && output.stderr.contains("1 of 2 tasks were queued."),
        "{output}"
    );

    let entries = env.json(&["queue"])["entries"].take();
    let described = entries.as_array().unwrap().iter().map(|entry| {
        entry["since"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .unwrap();
        format!("{} {} {}", entry["task"], entry["state"], entry["by"])
    });
    assert_snapshot!(Vec::from_iter(described).join("\n"), @r#"
    "c" "checking" "Test User"
    "d" "waiting" "Test User"
    "#);
    wait_until("the output shows", || {
        env.lazy(&["queue"]).stdout.contains("  compiling\n")
    });
    assert!(env.lazy(&["list"]).stdout.contains("In the queue (2)"));
    assert!(
        env.lazy(&["show", "d"])
            .stdout
            .contains("In the queue, waiting.")
    );
    let again = &env.json(&["accept", "--queue", "c"])["results"][0];
    assert_eq!(
        (&again["queued"], &again["accepted"]),
        (&true.into(), &false.into())
    );
    env.lazy(&["queue", "cancel", "dirty"])
        .refused("Task dirty is not in the queue.");
    assert_eq!(release(&env, &["c", "d"]), ["accepted"; 2]);
    assert_eq!(runs(&env), ["c", "c d"]);
}

#[test]
fn with_wait_the_output_and_the_status_are_those_of_a_plain_accept() {
    for args in [
        &["c", "bad", "empty"][..],
        &["c", "bad", "empty", "--json"],
        &["bad"],
        &["missing", "--json"],
    ] {
        let [plain, queued] = [&[][..], &["--queue", "--wait"]].map(|flags| {
            let env = project("", &["c", "bad"]);
            env.task("empty", &[]);
            env.lazy(&[&["accept"], args, flags].concat()).to_string()
        });
        assert_eq!(plain, queued);
    }
}

#[test]
fn a_refusal_stays_until_the_task_has_a_new_commit_and_a_new_request_runs_the_check_again() {
    let env = project("", &[]);
    let worktree = env.task("t", &[("bad", "")]);
    for _ in 0..2 {
        assert_eq!(land(&env, &["t"]), ["check-failed"]);
    }
    assert_eq!(runs(&env).len(), 2);
    let is_shown = || {
        env.lazy(&["show", "t"])
            .stdout
            .contains("The queue did not land it")
    };
    assert!(is_shown());
    sh(&env, &worktree, "git mv bad good; save");
    assert!(!is_shown());
}

#[test]
fn a_step_cannot_queue_or_cancel_and_wait_needs_queue() {
    let env = project("", &["c"]);
    for args in [["accept", "--queue", "c"], ["queue", "cancel", "c"]] {
        let mut command = env.command(crate::common::LAZY, &env.repo);
        command
            .args(args)
            .env("LAZY_STEP", "work")
            .env("LAZY_TASK", "c");
        env.run(&mut command).refused("LAZY_STEP");
    }
    assert_eq!(env.lazy(&["accept", "--wait", "c"]).code, Some(2));
    env.config("[queue]\nbatch = 0");
    assert!(refuses(&env, &["--queue", "c"], "invalid-config").contains("batch"));
}

#[test]
fn sync_and_comment_say_that_their_task_is_in_the_queue() {
    let env = project("", &["a", "b"]);
    env.commit(&env.repo, &[("c.txt", "c\n")]);
    hold(&env, &["a"]);
    env.lazy(&["accept", "--queue", "b"]).success();
    assert_eq!(env.lazy(&["sync", "--all"]).success().stdout, "");
    let commented = env.lazy(&["comment", "b", "-m", "Why?"]).success();
    assert!(
        commented.stderr.contains("Task b is in the queue"),
        "{commented}"
    );
    let synced = env.lazy(&["sync", "b"]).success();
    assert!(
        synced.stderr.contains("the queue will refuse it"),
        "{synced}"
    );
    assert_eq!(release(&env, &["a", "b"]), ["accepted", "head-moved"]);
}
