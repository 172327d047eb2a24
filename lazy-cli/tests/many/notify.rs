//! `[notify] command`.

use crate::common::accepting::set_check;
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, wait_until};

const NOTIFY: &str = r#"[notify]
command = 'echo "$LAZY_EVENT|$LAZY_RESULT|$LAZY_TASK|$LAZY_TARGET|$LAZY_GOAL|$LAZY_MESSAGE" >>told'"#;

/// The sorted lines that the command has written in the main checkout, once there are `count`.
#[track_caller]
fn told(env: &TestEnv, count: usize) -> Vec<String> {
    let read = || std::fs::read_to_string(env.repo.join("told")).unwrap_or_default();
    wait_until("the command has run", || read().lines().count() >= count);
    let mut lines = Vec::from_iter(read().lines().map(String::from));
    lines.sort();
    lines
}

#[test]
fn it_runs_when_a_task_parks_with_the_goal_as_text_and_not_for_a_stop() {
    let env = TestEnv::new();
    let script = format!("[ $LAZY_TASK = held ] && hold held\n{DILIGENT}");
    let agent = env.script_agent(&script, NOTIFY);
    env.lazy(&["create", "--goal", "Held", "--start"]).success();
    agent.await_hold("held");
    env.lazy(&["stop", "held"]).success();
    env.lazy(&[
        "create",
        "--code",
        "t",
        "--goal",
        "\"$(touch x)'",
        "--start",
    ])
    .success();
    let [line] = &told(&env, 1)[..] else {
        panic!("more than one")
    };
    let start = "parked|done|t|main|\"$(touch x)'|Task t is parked. Turn 1 is done";
    assert!(line.starts_with(start), "{line}");
    assert!(!env.repo.join("x").exists());
}

#[test]
fn it_runs_for_each_decision_of_the_queue() {
    let env = TestEnv::new();
    set_check(&env, "test ! -e bad", NOTIFY);
    env.task("good", &[("good", "")]);
    env.task("bad", &[("bad", "")]);
    env.lazy(&["accept", "--queue", "good", "bad"]).success();
    let told = told(&env, 2);
    assert_eq!(
        told[0],
        "queue|accepted|good|main|Goal of good|Task good landed on main."
    );
    let refused = "queue|refused|bad|main|Goal of bad|The queue refused task bad. ";
    assert!(told[1].starts_with(refused), "{told:?}");
}

#[test]
fn a_slow_command_holds_nothing_up_and_its_failure_is_in_the_log() {
    let env = TestEnv::new();
    let slow = "while [ -e ~/hold ]; do sleep 0.05; done; echo no display; exit 3";
    env.script_agent(DILIGENT, &format!("[notify]\ncommand = '{slow}'"));
    crate::common::write(&env.home, "hold", "");
    env.first_turn("t").success();
    env.lazy(&["unblock", "t", "--wait"]).success();
    std::fs::remove_file(env.home.join("hold")).unwrap();
    wait_until("the failure is logged", || {
        let log = env.lazy(&["log", "t"]).stdout;
        log.contains("no display\n") && log.contains("The notify command failed (exit 3)")
    });
}

#[test]
fn the_message_of_a_refusal_is_not_cut_off() {
    let env = TestEnv::new();
    set_check(&env, "true", NOTIFY);
    env.task("one", &[("a.txt", "one\n")]);
    env.task("two", &[("a.txt", "two\n")]);
    env.lazy(&["accept", "--queue", "one", "two"]).success();
    let told = told(&env, 2);
    let is_whole = |line: &String| line.ends_with("conflicts with `main` in: a.txt");
    assert!(told.iter().any(is_whole), "{told:?}");
}
