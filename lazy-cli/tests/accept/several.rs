//! Several tasks in one command, and several commands at once.

use insta::assert_snapshot;

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read, wait_until, write};

/// `one` and `two` pass alone and break together, and `three` is harmless.
fn rivals() -> TestEnv {
    let env = TestEnv::new();
    set_check(&env, "test $(ls *.rival | wc -l) -lt 2", "");
    for (code, file) in [("one", "1.rival"), ("two", "2.rival"), ("three", "c.txt")] {
        env.task(code, &[(file, code)]);
    }
    env
}

#[test]
fn each_is_checked_on_top_of_the_last_and_a_refusal_stops_no_other() {
    let env = rivals();
    env.lazy(&["accept", "one", "thre"])
        .refused("The nearest is three");
    env.lazy(&["accept", "unrelated"])
        .refused("There is no task unrelated. `lazy list --all` shows all tasks.");
    assert_snapshot!(env.lazy(&["accept", "one", "two", "three", "--check-in", "merge"]), @"
    Accepted one: main is now at [id].
    Accepted three: main is now at [id].
    ------- stderr -------
    == one
    == two
    Task two does not build together with `main`: its accept check failed (exit 1) in a fresh
    checkout of the merge result, so merging it would break `main`.
    It was checked on top of these tasks, which its branch lacks: one.

      command: test $(ls *.rival | wc -l) -lt 2
      elapsed: [time]

    Sync the task, fix it there and re-run the accept, or — if you know this tree is broken
    and want it merged anyway — say so explicitly:

      lazy accept two --check-in merge --allow-broken
    == three
    2 of 3 tasks were accepted.
    [exit status: 1]
    ");
    assert_eq!(files(&env, "main"), "1.rival a.txt b.txt c.txt");
    assert_eq!(changed(&env, "two"), "2.rival");
    assert_eq!(env.git(&["worktree", "list"]).lines().count(), 2);
}

#[test]
fn by_default_the_second_of_two_that_break_together_is_refused() {
    let results = &rivals().json(&["accept", "one", "two"])["results"];
    assert_eq!(results[0]["accepted"], true);
    assert_eq!(codes(&results[1]["blockers"]), ["check-failed"]);
}

#[test]
fn a_merge_is_checked_again_when_its_target_moves_three_times_at_most() {
    for (moves, runs) in [(2, 3), (9, 3)] {
        let env = TestEnv::new();
        let check = format!(
            "echo run >> ~/log; test $(wc -l < ~/log) -gt {moves} || (cd ~/../repo; echo more >> b.txt; git commit -qam Move)"
        );
        set_check(&env, &check, "accept_check_in = 'merge'");
        env.task("t", &[("c.txt", "c\n")]);
        if moves < runs {
            lands(&env, &["t"]);
        } else {
            assert!(refuses(&env, &["t"], "target-busy").contains("moved again each time"));
        }
        assert_eq!(read(&env.home, "log").lines().count(), runs);
    }
}

#[test]
fn a_slow_check_holds_up_no_other_task() {
    let env = TestEnv::new();
    set_check(
        &env,
        "test ! -e slow || { touch ~/running; until test -e ~/go; do sleep 0.02; done; }",
        "accept_check_in = 'merge'",
    );
    env.task("slow", &[("slow", "")]);
    env.task("quick", &[("quick", "")]);
    let slow = spawn(&env, &["accept", "slow"]);
    wait_until("the check runs", || env.home.join("running").exists());
    lands(&env, &["quick"]);
    write(&env.home, "go", "");
    finish(&env, slow).success();
}

#[test]
fn eight_at_once_all_land_although_they_change_one_file() {
    for config in [
        "",
        "accept_check = 'true'",
        "accept_check = 'true'\naccept_check_in = 'merge'",
    ] {
        let env = TestEnv::new();
        sh(&env, &env.repo, "seq 80 > a.txt; save; echo edit >> b.txt");
        env.config(&format!("[automation]\n{config}"));
        let tasks: Vec<_> = (0..8).map(|at| format!("t{at}")).collect();
        for (at, code) in tasks.iter().enumerate() {
            let text =
                read(&env.repo, "a.txt").replace(&format!("\n{}\n", at * 10 + 5), "\ntask\n");
            env.task(code, &[("a.txt", &text)]);
        }
        let accepts: Vec<_> = tasks
            .iter()
            .map(|code| spawn(&env, &["accept", code]))
            .collect();
        let outputs: Vec<_> = accepts
            .into_iter()
            .map(|accept| finish(&env, accept))
            .collect();
        for output in outputs {
            assert!(!output.success().stderr.contains("note:"));
        }
        assert_eq!(read(&env.repo, "a.txt").matches("task").count(), 8);
        assert_eq!(status(&env), " M b.txt\n?? lazy.toml");
    }
}

#[test]
fn one_task_accepted_twice_at_once_lands_once() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    let accepts = [(); 2].map(|()| spawn(&env, &["accept", "t", "--style", "squash"]));
    let mut codes = accepts.map(|accept| finish(&env, accept).code);
    codes.sort();
    assert_eq!(
        (codes, env.git(&["rev-list", "--count", "main"])),
        ([Some(0), Some(1)], "2".into())
    );
}
