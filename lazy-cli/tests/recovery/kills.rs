//! `kill -9` at any instant of an accept.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Instant;

use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process_group};

use super::Scene;
use crate::common::accepting::*;
use crate::common::{LAZY, TestEnv, read, scale, wait_until, write};

fn start_accept(env: &TestEnv, code: &str) -> Child {
    let mut command = env.command(LAZY, &env.repo);
    command
        .args(["accept", code])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.process_group(0).spawn().unwrap()
}

#[test]
fn at_random_instants() {
    let mut scene = Scene::new("[automation]\naccept_check = 'true'");
    let start = Instant::now();
    lands(&scene.env, &[&scene.code()]);
    let mut whole = start.elapsed();
    assert!(scene.settle("no kill"));
    let (kills, mut landed) = (scale(8, 200), 0);
    for kill in 0..kills {
        let delay = whole.mul_f64((RandomState::new().hash_one(kill) % 1000) as f64 / 1000.0);
        let mut accept = start_accept(&scene.env, &scene.code());
        std::thread::sleep(delay);
        accept.kill().unwrap();
        accept.wait().unwrap();
        // The kill's timing adapts to the machine's load, so that kills fall on both sides of the
        // landing.
        let accepted = scene.settle(&format!("a kill at {delay:?}"));
        whole = whole.mul_f64(if accepted { 0.9 } else { 1.1 });
        landed += usize::from(accepted);
    }
    println!("{landed} of {kills} killed accepts had landed");
    lands(&scene.env, &[&scene.code()]);
    assert!(scene.settle("the last accept"));
}

#[test]
fn with_git_killed_too_the_next_command_says_which_lock_to_remove_and_then_finishes() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "task\n"), ("z.slow", "z\n")]);
    env.task("other", &[("c.txt", "c\n")]);
    write(&env.repo, "b.txt", "edit\n");
    write(&env.repo, ".git/info/attributes", "*.slow filter=slow\n");
    env.git(&[
        "config",
        "filter.slow.smudge",
        "ps -o pgid= -p $$ > ~/new; mv ~/new ~/group; sleep 600",
    ]);
    let mut accept = start_accept(&env, "t");
    wait_until("the files are half written", || {
        env.home.join("group").exists()
    });
    let git = Pid::from_raw(read(&env.home, "group").trim().parse().unwrap()).unwrap();
    for group in [Pid::from_child(&accept), git] {
        kill_process_group(group, Signal::KILL).unwrap();
    }
    accept.wait().unwrap();
    env.git(&["config", "--unset", "filter.slow.smudge"]);

    assert_snapshot!(env.lazy(&["accept", "other"]), @"
    ------- stderr -------
    note: A merge into `main` was interrupted. Git left a lock file behind. If no git command is running, remove it: rm $ROOT/repo/.git/index.lock
    Then run lazy again.
    error: A merge into `main` was interrupted. Git left a lock file behind. If no git command is running, remove it: rm $ROOT/repo/.git/index.lock
    Then run lazy again.
    [exit status: 1]
    ");
    sh(&env, &env.repo, "rm .git/index.lock");
    assert_snapshot!(env.lazy(&["accept", "t"]), @"
    ------- stderr -------
    note: A merge for task t was interrupted, and has now been completed.
    Task t is already accepted.
    [exit status: 1]
    ");
    lands(&env, &["other"]);
    assert_eq!(
        (status(&env), files(&env, "main")),
        (" M b.txt".into(), "a.txt b.txt c.txt z.slow".into())
    );
}

#[test]
fn during_a_check_of_the_merge_its_checkout_is_swept_up_later() {
    let env = TestEnv::new();
    set_check(
        &env,
        "test -e ~/running || { touch ~/running; sleep 600; }",
        "accept_check_in = 'merge'",
    );
    env.task("t", &[("c.txt", "c\n")]);
    let mut accept = start_accept(&env, "t");
    wait_until("the check runs", || env.home.join("running").exists());
    accept.kill().unwrap();
    accept.wait().unwrap();
    lands(&env, &["t"]);
    assert_eq!(env.git(&["worktree", "list"]).lines().count(), 1);
}
