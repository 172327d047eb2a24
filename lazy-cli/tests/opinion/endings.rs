//! However a review or a question ends, none of its processes and files is left.

use rustix::process::{Pid, Signal, kill_process};

use super::{assert_holds, last_consultation, leftovers, statuses, task_with_agent, text};
use crate::common::accepting::{finish, spawn};
use crate::common::agent::Scripted;
use crate::common::{TestEnv, read, wait_until};
use crate::turns::processes::is_running;

/// Says something, leaves a server running, and waits.
const SLOW: &str = r#"[ $LAZY_STEP = ask ] || say 1 Early.
    (while [ -d "$OUT" ]; do sleep 0.05; done) & echo $! >"$OUT/server"
    echo 'So far.'; hold working"#;

fn await_words(env: &TestEnv, agent: &Scripted) {
    agent.await_hold("working");
    wait_until("it has spoken", || {
        last_consultation(env)["message"].is_string()
    });
}

fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

#[track_caller]
fn assert_ended(env: &TestEnv, agent: &Scripted, ending: &str) {
    assert_eq!(leftovers(env), [""; 0]);
    assert!(!is_running(env, read(&agent.out, "server").trim()));
    let ended = last_consultation(env);
    assert_eq!(
        (text(&ended["ending"]), text(&ended["message"])),
        (ending, "So far.")
    );
}

#[test]
fn stopping_or_ending_the_task_stops_a_review() {
    for command in ["stop", "accept", "close"] {
        let (env, agent) = task_with_agent(SLOW, "");
        env.lazy(&["review", "t", "--agent", "custom"]).success();
        await_words(&env, &agent);
        assert_holds(&env.lazy(&["list"]).stdout, "custom is reviewing");
        env.lazy(&[command, "t"]).success();
        assert_ended(&env, &agent, "interrupted");
        assert_eq!(statuses(&env), ["c1 suggested"]);
    }
}

#[test]
fn a_killed_review_is_cleared_up_and_does_not_count_as_one() {
    let (env, agent) = task_with_agent(SLOW, "");
    env.lazy(&["review", "t", "--agent", "custom"]).success();
    await_words(&env, &agent);
    let supervisor = read(&env.repo, ".git/lazy/consultations/t.1/supervisor");
    signal(supervisor.parse().unwrap(), Signal::KILL);
    wait_until("no command is needed to clear up", || {
        leftovers(&env).is_empty()
    });
    assert_ended(&env, &agent, "failed");
    assert_holds(text(&last_consultation(&env)["cause"]), "was killed");

    agent.release("working");
    let again = env.json(&["review", "t", "--wait"]);
    assert!(again["review"]["since"].is_null());
    assert_ended(&env, &agent, "done");
    assert_eq!(statuses(&env), ["c1 suggested"]);
}

#[test]
fn ctrl_c_stops_a_question() {
    let (env, agent) = task_with_agent(SLOW, "");
    let asking = spawn(&env, &["ask", "t", "Why?"]);
    await_words(&env, &agent);
    (env.lazy(&["ask", "t", "Well?", "--thread", "c1"])).refused("still answering c1");
    signal(asking.id() as i32, Signal::INT);
    finish(&env, asking).refused("was stopped before it had answered");
    assert_ended(&env, &agent, "interrupted");
}

#[test]
fn an_answer_outlives_the_command_that_asked() {
    let (env, agent) = task_with_agent(SLOW, "");
    let asking = spawn(&env, &["ask", "t", "Why?"]);
    await_words(&env, &agent);
    signal(asking.id() as i32, Signal::KILL);
    finish(&env, asking);
    agent.release("working");
    wait_until("it has answered", || leftovers(&env).is_empty());
    assert_ended(&env, &agent, "done");
    let thread = &env.json(&["comments", "t"])["comments"][0];
    assert_eq!(thread["replies"][0]["body"], "So far.");
}
