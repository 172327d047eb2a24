//! A turn's processes: which of them live on, and what is left when one is killed.

use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{assert_holds, cause, worktree};
use crate::common::agent::{DILIGENT, Scripted};
use crate::common::{TestEnv, read, scale, wait_until};

/// Starts a server that keeps printing to the agent's own pipes.
const SERVER: &str = r#"(while [ -d "$OUT" ]; do echo serving >&2; sleep 0.05; done) &
    echo $! >"$OUT/server$TURN"; echo $$ >"$OUT/agent$TURN""#;

fn pid(agent: &Scripted, name: &str) -> String {
    read(&agent.out, name).trim().into()
}

fn supervisor(env: &TestEnv, code: &str) -> String {
    read(&env.repo, &format!(".git/lazy/turns/{code}/supervisor"))
}

/// An orphan that has ended stays listed until it is reaped, which in a container may be never.
pub fn is_running(env: &TestEnv, pid: &str) -> bool {
    let state = match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        // Its first thread shows as ended while the others still hold its files.
        Ok(_) if threads(pid) > 1 => return true,
        Ok(stat) => stat.rsplit(") ").next().unwrap().into(),
        Err(_) if cfg!(target_os = "linux") => String::new(),
        Err(_) => {
            env.run(
                env.command("ps", &env.root)
                    .args(["-o", "stat=", "-p", pid]),
            )
            .stdout
        }
    };
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

fn threads(pid: &str) -> usize {
    std::fs::read_dir(format!("/proc/{pid}/task")).map_or(0, Iterator::count)
}

fn send(pid: &str, signal: Signal) {
    kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap(), signal).unwrap();
}

fn kill(pid: &str) {
    send(pid, Signal::KILL);
}

/// A task `t` whose agent has been given feedback, has edited a file and started a server, and waits.
fn midway() -> (TestEnv, Scripted) {
    midway_after(":")
}

fn midway_after(first: &str) -> (TestEnv, Scripted) {
    let env = TestEnv::new();
    let script =
        format!("[ $TURN = 1 ] || exit 0; {first}; echo new >a.txt; {SERVER}; hold midway");
    let agent = env.script_agent(&script, "");
    env.create("t");
    env.lazy(&["unblock", "t", "--message", "Mind the gap."])
        .success();
    agent.await_hold("midway");
    (env, agent)
}

#[track_caller]
fn assert_nothing_is_lost_or_left(env: &TestEnv, agent: &Scripted) {
    for pid in [
        pid(agent, "agent1"),
        pid(agent, "server1"),
        supervisor(env, "t"),
    ] {
        wait_until("the turn's processes are gone", || !is_running(env, &pid));
    }
    assert_eq!(read(&worktree(env, "t"), "a.txt"), "new\n");
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_holds(&agent.prompt("t", 2, "work"), "Mind the gap.");
    assert_eq!(env.git(&["show", "lazy/t:a.txt"]), "new");
}

#[test]
fn a_stop_interrupts_the_turn() {
    let (env, agent) = midway();
    assert_eq!(env.json(&["list"])["tasks"][0]["status"], "working");
    for verb in ["start", "accept", "close", "sync"] {
        env.lazy(&[verb, "t"]).refused("working");
    }
    assert_eq!(
        env.json(&["wait", "t", "--timeout", "0.1"])["error"]["code"],
        "timeout"
    );

    assert_holds(
        &env.lazy(&["stop", "t"]).success().stdout,
        "Stopped task t.",
    );
    assert!(!is_running(&env, &pid(&agent, "server1")));
    assert_eq!(env.turns("t"), ["interrupted: work"]);
    assert_eq!(
        env.lazy(&["stop", "t"]).success().stdout,
        "Nothing is running for task t.\n"
    );
    assert_nothing_is_lost_or_left(&env, &agent);
}

#[test]
fn a_killed_agent_fails_the_turn() {
    let (env, agent) = midway();
    kill(&pid(&agent, "agent1"));
    assert_holds(&env.lazy(&["wait", "t"]).success().stdout, "Turn 1 failed");
    assert_holds(&cause(&env, "t"), "killed by signal 9");
    assert_nothing_is_lost_or_left(&env, &agent);
}

/// Like [`midway`], with a job in a process group of its own, which ignores TERM.
fn midway_with_a_job() -> (TestEnv, Scripted) {
    let job = r#"bash -c 'trap "" TERM; set -m; while [ -d "$0" ]; do sleep 0.05; done & echo $! >"$0/job"' "$OUT""#;
    midway_after(&format!(r#"echo $PPID >"$OUT/keeper"; {job}"#))
}

#[test]
fn what_a_killed_keeper_leaves_is_ended_before_the_task_parks() {
    let (env, agent) = midway_with_a_job();
    kill(&pid(&agent, "keeper"));
    assert_holds(&env.lazy(&["wait", "t"]).success().stdout, "Turn 1 failed");
    for name in ["agent1", "job"] {
        assert!(!is_running(&env, &pid(&agent, name)), "{name}");
    }
    assert_nothing_is_lost_or_left(&env, &agent);
}

#[test]
fn an_agent_whose_keeper_and_supervisor_are_both_killed_is_ended_by_the_next_command() {
    let (env, agent) = midway_with_a_job();
    let both = [pid(&agent, "keeper"), supervisor(&env, "t")];
    // Stop both first, so that neither notices the other exit.
    both.iter().for_each(|pid| send(pid, Signal::STOP));
    both.iter().for_each(|pid| kill(pid));
    wait_until("both are gone", || {
        both.iter().all(|pid| !is_running(&env, pid))
    });
    assert!(is_running(&env, &pid(&agent, "job")));
    assert_eq!(env.turns("t"), ["interrupted: work"]);
    for name in ["agent1", "job"] {
        assert!(!is_running(&env, &pid(&agent, name)), "{name}");
    }
    assert_nothing_is_lost_or_left(&env, &agent);
}

#[test]
fn a_turn_whose_supervisor_was_killed_keeps_its_time_and_says_how_to_go_on() {
    let (env, _agent) = midway();
    let post = env.repo.join(".git/lazy/turns/t/supervisor");
    let beat = || post.metadata().unwrap().modified().unwrap();
    let first = beat();
    wait_until("the supervisor has worked on", || {
        beat() > first + Duration::from_millis(1500)
    });
    kill(&supervisor(&env, "t"));
    env.lazy(&["wait", "t"]).success();
    let task = lazy_cli::open(&env.repo)
        .unwrap()
        .tasks()
        .task(&"t".parse().unwrap())
        .unwrap();
    assert!(task.turns[0].elapsed().unwrap() > Duration::from_secs(1));

    assert_holds(
        &env.lazy(&["list"]).stdout,
        "turn 1 interrupted · `lazy unblock t` resumes it · 1 file uncommitted",
    );
    let refusal = env.lazy(&["accept", "t"]).stderr;
    assert_holds(
        &refusal,
        "uncommitted changes:\n  - a.txt\n\nThe last turn did not finish. Run `lazy unblock t`",
    );
    assert!(!refusal.contains("lazy close"), "{refusal}");
}

#[test]
fn a_killed_supervisor_is_noticed_by_whatever_looks_next() {
    let looks: [fn(&TestEnv, &lazy_cli::Project); 4] = [
        |env, _| assert_eq!(env.json(&["list"])["tasks"][0]["status"], "parked"),
        |env, _| assert_eq!(env.turns("t"), ["interrupted: work"]),
        |env, _| {
            assert_holds(
                &env.lazy(&["log", "t", "--follow"]).stdout,
                "ended: interrupted",
            )
        },
        |_, project| drop(project.reviews().poll_state(None).unwrap()),
    ];
    for look in looks {
        let (env, agent) = midway();
        let (project, pid) = (lazy_cli::open(&env.repo).unwrap(), supervisor(&env, "t"));
        kill(&pid);
        wait_until("the supervisor is gone", || !is_running(&env, &pid));
        look(&env, &project);
        // Unlike any other read, the history shows only what is on record already.
        let history = project.tasks().history(&"t".parse().unwrap()).unwrap();
        assert_holds(&format!("{history:?}"), "Interrupted");
        assert_eq!(env.json(&["show", "t"])["uncommitted"], json!(["a.txt"]));
        assert_nothing_is_lost_or_left(&env, &agent);
    }
}

#[test]
fn a_wait_ends_when_the_supervisor_is_killed_and_when_any_task_parks() {
    let (env, _agent) = midway();
    env.task("idle", &[]);
    let parked = env.json(&["wait", "t", "idle"]);
    assert_eq!(crate::common::codes(&parked["tasks"]), ["idle"]);
    thread::scope(|scope| {
        let waiting = scope.spawn(|| env.json(&["wait", "t"]));
        kill(&supervisor(&env, "t"));
        assert_eq!(waiting.join().unwrap()["tasks"][0]["ending"], "interrupted");
    });
}

#[test]
fn a_server_lives_until_the_next_turn_a_stop_or_the_tasks_end() {
    let env = TestEnv::new();
    let agent = env.script_agent(
        &format!("[ $LAZY_STEP = work ] && {{ {SERVER}; }}; {DILIGENT}"),
        "",
    );
    let runs = |turn: usize| is_running(&env, &pid(&agent, &format!("server{turn}")));
    env.first_turn("t").success();
    assert!(runs(1));
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert!(!runs(1) && runs(2));
    assert_holds(&env.lazy(&["stop", "t"]).success().stdout, "left running");
    assert!(!runs(2));
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert!(runs(3));
    env.lazy(&["accept", "t"]).success();
    assert!(!runs(3));
    assert_eq!(env.turns("t"), ["done: work present"; 3]);
}

#[test]
fn a_server_does_not_outlive_a_turn_that_fails_in_a_later_step() {
    let env = TestEnv::new();
    let script = format!("[ $LAZY_STEP = work ] || exit 1; {SERVER}; {DILIGENT}");
    let agent = env.script_agent(&script, "");
    env.first_turn("t").refused("exit 1");
    assert!(!is_running(&env, &pid(&agent, "server1")));
}

#[test]
fn a_supervisor_with_nothing_left_to_watch_exits() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    env.first_turn("t").success();
    wait_until("the supervisor is gone", || {
        !is_running(&env, &supervisor(&env, "t"))
    });
}

#[test]
fn of_starts_that_race_one_wins() {
    let env = TestEnv::new();
    let agent = env.script_agent("hold midway", "");
    env.create("t");
    let started = thread::scope(|scope| {
        let starts = [(); 4].map(|()| scope.spawn(|| env.lazy(&["start", "t"]).code));
        starts.map(|start| start.join().unwrap().unwrap())
    });
    assert_eq!(started.iter().sum::<i32>(), 3);
    agent.release("midway");
    env.lazy(&["wait", "t"]).success();
    assert_eq!(env.turns("t"), ["stopped: work"]);
}

#[test]
fn tasks_that_are_started_at_once_all_park() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let codes: Vec<String> = (0..scale(5, 20)).map(|n| format!("t{n}")).collect();
    thread::scope(|scope| {
        for code in &codes {
            scope.spawn(|| env.first_turn(code).success());
        }
    });
    for code in &codes {
        assert_eq!(env.turns(code), ["done: work present"]);
    }
}

#[test]
fn a_flood_of_output_is_cut_and_safe_to_show() {
    let env = TestEnv::new();
    let script = r"printf '\033]0;title\007\377\n'; head -c 9000000 /dev/zero; echo; echo The end.";
    env.script_agent(script, "");
    env.first_turn("t").success();
    let log = env.lazy(&["log", "t"]).success().stdout;
    assert_holds(&log, "\n<U+001B>]0;title<U+0007>\u{fffd}\n");
    assert!(log.len() < 10_000 && log.contains("\nThe end.\n"));
    let shown = env.json(&["show", "t"]);
    let message = shown["final_message"].as_str().unwrap();
    assert!(message.len() < 1 << 20 && message.ends_with("The end."));
}

#[test]
fn the_log_and_the_final_message_keep_the_lines_that_an_agent_printed() {
    let env = TestEnv::new();
    env.script_agent(r"printf 'one\ntwo\n\nthree'", "");
    env.first_turn("t").success();
    assert_holds(&env.lazy(&["log", "t"]).stdout, ")\none\ntwo\n\nthree\n==");
    assert_holds(
        &env.lazy(&["show", "t"]).stdout,
        "  one\n  two\n\n  three\n",
    );
    assert_holds(
        &env.lazy(&["show", "t", "--markdown"]).stdout,
        "one\\\ntwo\n\nthree\n",
    );
}

/// Where orphans are not adopted, as on macOS, nothing but its environment ties such a server to the turn.
#[test]
fn without_adoption_a_server_in_its_own_session_is_watched_and_stopped() {
    let Some(setsid) = crate::common::program("sessions", "setsid") else {
        return;
    };
    let env = TestEnv::new();
    let script = format!(
        r#"'{}' sh -c 'echo $$ >"$0/new"; mv "$0/new" "$0/server$1"; while [ -d "$0" ]; do sleep 0.05; done' "$OUT" $TURN &
        until [ -e "$OUT/server$TURN" ]; do sleep 0.05; done"#,
        setsid.display()
    );
    let agent = env.script_agent(&script, "");
    env.create("t");
    let turn = || {
        let mut start = env.command(crate::common::LAZY, &env.repo);
        start.env("LAZY_TEST_NO_ADOPTION", "1");
        env.run(start.args(["start", "t", "--wait"])).success();
    };
    turn();
    let server = pid(&agent, "server1");
    assert!(is_running(&env, &server));
    env.lazy(&["stop", "t"]).success();
    wait_until("the server is stopped", || !is_running(&env, &server));

    turn();
    let supervisor = supervisor(&env, "t");
    kill(&pid(&agent, "server2"));
    wait_until("the supervisor ends with the server", || {
        !is_running(&env, &supervisor)
    });
}
