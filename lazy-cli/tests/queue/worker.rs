//! The worker as a process: its death, its exit, and doing without one.

use lazy_core::{AcceptOptions, Actor, QueueOutcome, Watch};

use super::*;
use crate::common::accepting::*;
use crate::common::{read, scale};
use crate::hooks::install;

/// Sets `$worker` to the id of the worker that the script runs under.
const FIND_WORKER: &str = r#"worker=$$; until ps -o args= -p $worker | grep -q '[_]_queue$'; do
    worker=$(ps -o ppid= -p $worker | tr -d ' '); test "${worker:-1}" -gt 1 || exit 9; done"#;

#[test]
fn after_a_kill_during_the_check_the_next_command_resumes() {
    let env = project("", &["c", "d"]);
    set_check(
        &env,
        &format!("{FIND_WORKER}; echo $worker > ~/worker; {CHECK}"),
        "",
    );
    hold(&env, &["c", "d"]);
    sh(
        &env,
        &env.repo,
        &format!("kill -9 {}", read(&env.home, "worker")),
    );
    assert_eq!(release(&env, &["c", "d"]), ["accepted"; 2]);
    assert_eq!((runs(&env), moves(&env)), (vec!["c d".into(); 2], 1));
}

#[test]
fn after_a_kill_during_the_landing_each_task_lands_once() {
    for state in ["prepared", "committed"] {
        let env = project("", &["c", "d"]);
        let hook = format!(
            "test $1 = {state} && grep -q heads/main && mkdir ~/killed || exit 0\n{FIND_WORKER}; kill -9 $worker"
        );
        install(&env, "reference-transaction", &hook);
        assert_eq!(
            land(&env, &["c", "d", "--style", "squash"]),
            ["accepted"; 2]
        );
        assert!(env.home.join("killed").exists());
        assert_eq!(
            env.git(&["log", "--format=%s", "-3"]),
            "Goal of d\nGoal of c\nChange a.txt"
        );
        assert_eq!(status(&env), "?? lazy.toml");
        assert_eq!(env.git(&["worktree", "list"]).lines().count(), 1);
    }
}

#[test]
fn a_task_that_kills_every_worker_is_taken_out() {
    let env = project("", &["c"]);
    set_check(
        &env,
        &format!("{FIND_WORKER}; echo >> ~/runs; kill -9 $worker"),
        "",
    );
    env.lazy(&["accept", "--queue", "--wait", "c"])
        .refused("was stopped 3 times");
    assert_eq!((runs(&env).len(), moves(&env)), (3, 0));
}

/// No later command helps here: the test looks only at git.
#[test]
fn a_task_that_is_queued_as_the_worker_exits_still_lands() {
    let tasks = Vec::from_iter((0..scale(5, 60)).map(|n| format!("t{n}")));
    let env = project("", &Vec::from_iter(tasks.iter().map(String::as_str)));
    env.config("");
    for task in &tasks {
        env.lazy(&["accept", "--queue", task]).success();
        wait_until("it has landed", || env.repo.join(task).exists());
    }
    assert_eq!(result(&env, &tasks[tasks.len() - 1])["accepted"], true);
}

#[test]
fn an_embedder_with_no_lazy_program_works_through_the_queue_on_a_thread() {
    let env = project("", &["c", "bad"]);
    // This process has the developer's environment, so the repository says all that matters.
    env.git(&["config", "user.name", "Test User"]);
    env.git(&["config", "user.email", "test@example.com"]);
    env.git(&["config", "commit.gpgsign", "false"]);
    let dir = Value::from(env.root.join("trees").to_str().unwrap());
    env.config(&format!(
        "automation.accept_check = 'test ! -e bad'\nworktrees.dir = {dir}"
    ));
    let project = lazy_cli::open(&env.repo).unwrap();
    let queue = project.queue();
    let outcomes = ["c", "bad"].map(|task| {
        let task = task.parse().unwrap();
        assert!(
            queue
                .add(&Actor::Owner, &task, &AcceptOptions::default())
                .unwrap()
                .passes()
        );
        queue.wait(&task, &Watch::default()).unwrap().outcome()
    });
    assert_eq!(outcomes, [QueueOutcome::Accepted, QueueOutcome::Refused]);
    assert_eq!(files(&env, "main"), "a.txt b.txt c");
    assert!(queue.entries().unwrap().is_empty());
}

#[test]
fn a_landing_that_stops_halfway_is_accepted_once_a_later_command_finishes_it() {
    let env = project("", &["d"]);
    env.task("c", &[("a.txt", "edit\n")]);
    write(&env.repo, ".git/info/attributes", "a.txt filter=ask\n");
    let script = r#"git config filter.ask.clean cat; git config filter.ask.required true
        git config filter.ask.smudge 'test ! -e lazy.toml -o -e ~/unlocked && cat'"#;
    sh(&env, &env.repo, script);
    assert_eq!(land(&env, &["c", "d"]), ["landing-interrupted"; 2]);
    write(&env.home, "unlocked", "");
    let finished = result(&env, "d");
    assert_eq!(finished["outcome"], "accepted");
    assert_eq!(finished["commit"], env.git(&["rev-parse", "main"]));
    assert_eq!(status(&env), "?? lazy.toml");
}
