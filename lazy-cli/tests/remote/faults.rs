//! A remote that is gone, hangs or loses its answer, and a lazy that is killed in mid-push.

use rustix::process::{Pid, Signal, kill_process_group};

use super::*;
use crate::common::accepting::*;
use crate::common::{read, wait_until};

/// Writes its process group, which is that of the push, and waits while there is a `~/hold`.
const HOLD: &str =
    "ps -o pgid= -p $$ > ~/new; mv ~/new ~/group; while test -e ~/hold; do sleep 0.02; done";

fn with_work() -> TestEnv {
    let env = cloned();
    env.task("work", &[("c.txt", "c\n")]);
    env
}

/// Kills an accept while its push is in the remote's hook `at`. Returns the push's process group.
fn kill_accept(env: &TestEnv, at: &str) -> Pid {
    write(&env.home, "hold", "");
    hook(&env.home.join("origin"), at, HOLD);
    let mut accept = spawn(env, &["accept", "work", "--push", "--style", "squash"]);
    wait_until("the push is held", || env.home.join("group").exists());
    accept.kill().unwrap();
    accept.wait().unwrap();
    Pid::from_raw(read(&env.home, "group").trim().parse().unwrap()).unwrap()
}

fn release(env: &TestEnv) {
    std::fs::remove_file(env.home.join("hold")).unwrap();
}

#[track_caller]
fn assert_landed_once(env: &TestEnv) {
    assert_eq!((landed(env), local(env)), ("work".into(), remote(env)));
    assert_eq!(show(env, "work")["commit"], remote(env));
    assert_eq!(
        (status(env), env.lazy(&["list", "--all"]).stderr),
        Default::default()
    );
}

#[test]
fn after_a_kill_between_the_push_and_the_local_move_any_command_finishes() {
    let env = with_work();
    kill_accept(&env, "post-receive");
    release(&env);
    wait_until("git has noted its push", || {
        env.git(&["rev-parse", "origin/main"]) == remote(&env)
    });
    sh(
        &env,
        &env.repo,
        "mv ~/origin ~/away; lazy list 2> ~/said; mv ~/away ~/origin",
    );
    assert!(read(&env.home, "said").contains("has now been completed"));
    assert_landed_once(&env);
}

#[test]
fn with_git_killed_too_the_next_fetch_finds_out() {
    for (at, next) in [
        ("post-receive", &["pull"][..]),
        ("post-receive", &["accept", "work"]),
        (
            "post-receive",
            &["accept", "work", "--push", "--queue", "--wait"],
        ),
        ("pre-receive", &["accept", "work", "--push"]),
    ] {
        let env = with_work();
        kill_process_group(kill_accept(&env, at), Signal::KILL).unwrap();
        release(&env);
        assert!(
            env.lazy(&["list"])
                .success()
                .stderr
                .contains("may have arrived")
        );
        env.lazy(next).success();
        assert_landed_once(&env);
    }
}

#[test]
fn a_push_whose_answer_is_lost_has_landed() {
    let env = with_work();
    hook(
        &env.home.join("origin"),
        "reference-transaction",
        "test $1 != committed || kill -9 $PPID",
    );
    lands(&env, &["work", "--push"]);
    assert_landed_once(&env);
}

#[test]
fn a_target_that_cannot_follow_the_push_is_pulled_later() {
    let env = with_work();
    hook(
        &env.home.join("origin"),
        "post-receive",
        "echo mine > ~/../repo/c.txt",
    );
    let notes = lands(&env, &["work", "--push"])["notes"].to_string();
    assert!(notes.contains("does not have the merge yet"), "{notes}");
    assert_eq!(read(&env.repo, "c.txt"), "mine\n");
    env.lazy(&["revert", "work"])
        .refused("Pull, then revert it");
    sh(&env, &env.repo, "rm c.txt; lazy pull");
    assert_landed_once(&env);
}

#[test]
fn a_remote_that_is_gone_refuses_or_hangs_is_a_clear_error() {
    for (fault, config, code) in [
        ("mv ~/origin ~/away", "", "remote-failed"),
        (
            "git config remote.origin.uploadpack 'echo Authentication failed >&2; false'",
            "",
            "remote-auth",
        ),
        (
            "git config remote.origin.uploadpack 'sleep 600; :'",
            "[git]\nremote_timeout = 1",
            "remote-timeout",
        ),
    ] {
        let env = with_work();
        env.config(config);
        sh(&env, &env.repo, fault);
        let before = local(&env);
        assert_eq!(
            env.json(&["accept", "work", "--push"])["error"]["code"],
            code
        );
        assert_eq!(env.json(&["pull"])["targets"][0]["problem"]["code"], code);
        assert_eq!(
            (local(&env), status_of(&env, "work")),
            (before, "parked".into())
        );
    }
}
