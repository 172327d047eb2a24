//! `[agent] max_parallel`.

use crate::common::accepting::sh;
use crate::common::agent::{DILIGENT, Scripted};
use crate::common::{TestEnv, codes, read};

/// Logs when it starts and ends, and holds in between.
const HOLDS: &str =
    r#"echo $LAZY_TASK >>"$OUT/order"; hold $LAZY_TASK; echo "/$LAZY_TASK" >>"$OUT/order""#;

/// `a` runs, and the others wait.
fn one_at_a_time(tasks: &[&str]) -> (TestEnv, Scripted) {
    let env = TestEnv::new();
    let agent = env.script_agent(HOLDS, "max_parallel = 1");
    tasks.iter().for_each(|code| env.create(code));
    env.lazy(&["start", "--all"]).success();
    agent.await_hold("a");
    (env, agent)
}

fn waiting(env: &TestEnv) -> String {
    let mut tasks = env.json(&["list"])["tasks"].take();
    tasks
        .as_array_mut()
        .unwrap()
        .retain(|task| task["waiting"] == true);
    codes(&tasks).join(" ")
}

#[test]
fn further_starts_wait_and_run_in_order() {
    let (env, agent) = one_at_a_time(&["a", "b", "c", "d"]);
    assert_eq!(waiting(&env), "b c d");
    assert!(
        env.lazy(&["list", "d"])
            .stdout
            .contains("waits for a free agent")
    );
    env.lazy(&["stop", "c"]).success();
    ["d", "b", "a"].iter().for_each(|code| agent.release(code));
    env.lazy(&["wait", "d"]).success();
    assert_eq!(read(&agent.out, "order"), "a\n/a\nb\n/b\nd\n/d\n");
    assert_eq!(env.turns("c"), ["interrupted: "]);
}

#[test]
fn stop_all_lets_no_waiting_turn_start() {
    let (env, agent) = one_at_a_time(&["a", "b", "c"]);
    env.lazy(&["stop", "--all"]).success();
    assert_eq!(
        env.json(&["list", "--status", "parked"])["tasks"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert_eq!(read(&agent.out, "order"), "a\n");
}

#[test]
fn work_stays_done_if_a_further_turn_is_stopped_before_it_runs() {
    let env = TestEnv::new();
    let script = format!("[ $LAZY_TASK != slow ] || hold slow\n{DILIGENT}");
    let agent = env.script_agent(&script, "max_parallel = 1");
    env.first_turn("t").success();
    env.create("slow");
    env.lazy(&["start", "slow"]).success();
    agent.await_hold("slow");
    let is_blocked_by = |code: &str| env.json(&["show", "t"]).to_string().contains(code);
    env.lazy(&["start", "t"]).success();
    env.lazy(&["stop", "t"]).success();
    assert!(!is_blocked_by("turn-unfinished"));
    assert!(env.lazy(&["list"]).stdout.contains("Ready to review (1)"));

    env.lazy(&["unblock", "t", "--message", "More."]).success();
    env.lazy(&["stop", "--all"]).success();
    assert!(is_blocked_by("feedback-undelivered"));
}

#[test]
fn a_killed_turn_frees_its_place_and_so_does_a_higher_limit() {
    let (env, agent) = one_at_a_time(&["a", "b", "c"]);
    sh(
        &env,
        &env.repo,
        "kill -9 $(cat .git/lazy/turns/a/supervisor)",
    );
    agent.await_hold("b");
    assert_eq!(waiting(&env), "c");
    let config = read(&env.repo, "lazy.toml");
    crate::common::write(
        &env.root,
        "new.toml",
        config.replace("parallel = 1", "parallel = 2"),
    );
    std::fs::rename(env.root.join("new.toml"), env.repo.join("lazy.toml")).unwrap();
    agent.await_hold("c");
    env.lazy(&["stop", "--all"]).success();
}

#[test]
fn a_parent_that_has_the_only_place_does_not_starve_its_subtasks() {
    let env = TestEnv::new();
    let script = r#"[ $LAZY_TASK = whole ] || { call lazy_final; exit; }
        set -e
        for part in one two; do
          call lazy_create '{"goal":"'$part'"}'
          call lazy_start '{"task_id":"'$part'"}'
        done
        call lazy_wait '{"task_id":"two"}'
        call lazy_wait '{"task_id":"one"}'
        call lazy_final"#;
    env.script_agent(script, "max_parallel = 1");
    env.first_turn("whole").success();
    for code in ["one", "two", "whole"] {
        assert_eq!(env.turns(code), ["done: work"], "{code}");
    }
}
