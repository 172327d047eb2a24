//! However a step or a gate ends, its container is removed, and no other container is.

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::rig::{IMAGE, Rig, scripted};
use crate::common::{LAZY, read, wait_until};

/// Reports that it has started, and then ignores every signal but KILL.
const STUBBORN: &str = "trap \"\" TERM; : >started; sleep 1000";

/// Named as lazy names its own.
const BYSTANDER: &str = "lazy-0123456789abcdef";

fn with_bystander() -> Option<Rig> {
    let rig = Rig::new()?;
    (rig.podman(&[
        "create",
        "--network=none",
        "--name",
        BYSTANDER,
        IMAGE,
        "true",
    ]))
    .success();
    Some(rig)
}

#[track_caller]
fn assert_only_the_bystander_is_left(rig: &Rig) {
    assert_eq!(rig.containers(), [BYSTANDER]);
    let records = fs::read_dir(rig.env.repo.join(".git/lazy/containers"));
    assert_eq!(records.unwrap().count(), 0);
}

#[test]
fn a_step_leaves_no_container() {
    let Some(rig) = with_bystander() else { return };
    let started = rig.env.task("t", &[]).join("started");
    rig.config(&scripted(STUBBORN), &[]);
    let start = || {
        rig.lazy(&["start", "t"]).success();
        wait_until("the agent runs", || fs::remove_file(&started).is_ok());
    };

    start();
    rig.lazy(&["list"]).success();
    assert_eq!(
        rig.containers().len(),
        2,
        "one that is in use is left alone"
    );
    rig.lazy(&["stop", "t"]).success();
    assert_only_the_bystander_is_left(&rig);

    start();
    let post = rig.env.repo.join(".git/lazy/turns/t");
    let supervisor = Pid::from_raw(read(&post, "supervisor").parse().unwrap()).unwrap();
    kill_process(supervisor, Signal::KILL).unwrap();
    // The supervisor's lock on its pid file is released when it exits.
    (fs::File::open(post.join("supervisor")).unwrap().lock()).unwrap();
    rig.lazy(&["list"]).success();
    assert_only_the_bystander_is_left(&rig);

    rig.config(&format!("{}timeout = 2", scripted(STUBBORN)), &[]);
    let cause = rig.run_turn("t", "failed")["cause"].to_string();
    assert!(cause.contains("timed out"), "{cause}");
    assert_only_the_bystander_is_left(&rig);
}

#[test]
fn a_gate_leaves_no_container() {
    let Some(rig) = with_bystander() else { return };
    let started = rig.env.task("t", &[("c.txt", "c\n")]).join("started");
    let flood = "automation.pre_accept = { enabled = true, commands = ['yes'], timeout = 2 }";
    rig.config(flood, &[]);
    rig.lazy(&["accept", "t"]).refused("timed out");
    assert_only_the_bystander_is_left(&rig);

    rig.config(
        &format!("[automation.pre_accept]\nenabled = true\ncommands = ['{STUBBORN}']"),
        &[],
    );
    let mut accept = rig.command(LAZY);
    accept.args(["accept", "t"]).stderr(Stdio::null());
    let mut accept = accept.spawn().unwrap();
    wait_until("the gate runs", || started.exists());
    accept.kill().unwrap();
    accept.wait().unwrap();
    rig.lazy(&["list"]).success();
    assert_only_the_bystander_is_left(&rig);
}
