//! The accept check and the `pre_accept` commands: where they run, how they end, and what skips them.

use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{LAZY, TestEnv, codes, read, wait_until, write};
use crate::web::Dashboard;

/// A repository with this check, and the task `t`, which adds `c.txt`.
fn with_check(command: &str, more: &str) -> TestEnv {
    let env = TestEnv::new();
    set_check(&env, command, more);
    env.task("t", &[("c.txt", "c\n")]);
    env
}

/// Whether the process whose id is in `~/pid` is running. One that waits to be reaped is not.
fn survives(env: &TestEnv) -> bool {
    let pid = read(&env.home, "pid");
    let state = env
        .run(
            env.command("ps", &env.root)
                .args(["-o", "stat=", "-p", pid.trim()]),
        )
        .stdout;
    !matches!(state.trim().chars().next(), None | Some('Z'))
}

#[test]
fn a_failure_refuses_until_the_flag_is_given_and_is_then_still_printed() {
    let env = with_check("echo out; printf '\\033[31merr\\n' >&2; exit 2", "");
    assert_snapshot!(env.lazy(&["accept", "t"]), @r"
    ------- stderr -------
    Task t does not build: its accept check failed (exit 2) in the task's
    own worktree, so merging it into `main` would break `main`.

      command: echo out; printf '\033[31merr\n' >&2; exit 2
      elapsed: [time]

    --- stdout ---
    out

    --- stderr ---
    err

    Fix it in the task and re-run the accept, or — if you know this tree is broken
    and want it merged anyway — say so explicitly:

      lazy accept t --allow-broken
    [exit status: 1]
    ");
    assert_eq!(
        (files(&env, "main"), &show(&env, "t")["status"]),
        ("a.txt b.txt".into(), &"parked".into())
    );
    assert_snapshot!(env.lazy(&["accept", "t", "--allow-broken"]), @r"
    Accepted t: main is now at [id].
    ------- stderr -------
    warning: The accept check of task t failed (exit 2), and --allow-broken lets it through.

      command: echo out; printf '\033[31merr\n' >&2; exit 2
      elapsed: [time]

    --- stdout ---
    out

    --- stderr ---
    err
    ");
    assert!(
        env.git(&[
            "log",
            "-1",
            "--format=%(trailers:key=Lazy-Check-Overridden)"
        ])
        .ends_with("(exit 2)")
    );
}

#[test]
fn the_check_runs_once_in_the_task_s_worktree_with_an_empty_stdin() {
    let env = with_check("pwd -P >> ~/where; cat > ~/stdin", "");
    let tree = env.lazy(&["path", "t"]).stdout;
    assert!(codes(&lands(&env, &["t", "--allow-broken"])["notices"]).is_empty());
    assert_eq!(
        (read(&env.home, "where"), read(&env.home, "stdin")),
        (tree, "".into())
    );
    assert!(!env.git(&["log", "-1"]).contains("Overridden"));
}

#[test]
fn each_way_of_not_passing_has_its_blocker_and_the_flag_lifts_it() {
    for (command, more, blocker, said) in [
        (
            "no-such-program",
            "",
            "check-could-not-run",
            "COULD NOT RUN (exit 127)",
        ),
        (
            "./a.txt",
            "",
            "check-could-not-run",
            "COULD NOT RUN (exit 126)",
        ),
        (
            "true",
            "accept_check_in = 'merge'\n[worktrees]\nsetup = 'test ! -e ~/broken'",
            "check-could-not-run",
            "the setup command failed",
        ),
        ("kill -9 $$", "", "check-failed", "signal 9"),
        (
            "trap 'exit 0' TERM; sleep 600 & wait",
            "accept_check_timeout = 1",
            "check-timeout",
            "not a pass",
        ),
    ] {
        let env = with_check(command, more);
        write(&env.home, "broken", "");
        let message = refuses(&env, &["t"], blocker);
        assert!(message.contains(said), "{message}");
        assert_eq!(
            message.contains("does not build"),
            blocker == "check-failed"
        );
        assert_eq!(
            codes(&lands(&env, &["t", "--allow-broken"])["notices"]),
            ["check-overridden"]
        );
    }
}

#[test]
fn a_child_that_ignores_term_and_holds_the_pipes_neither_delays_nor_survives() {
    let env = with_check("trap '' TERM; sleep 600 & echo $! > ~/pid", "");
    lands(&env, &["t"]);
    assert!(!survives(&env));
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_does_not_survive() {
    let env = with_check(
        "setsid sh -c 'echo $$ > ~/pid; exec sleep 600' & until test -s ~/pid; do sleep 0.02; done",
        "",
    );
    lands(&env, &["t"]);
    assert!(!survives(&env));
}

#[test]
fn an_interrupt_ends_the_check_and_the_queue_and_merges_nothing() {
    let env = with_check(
        "touch litter.log; trap '' INT TERM; sleep 600 & echo $! > ~/new; mv ~/new ~/pid; wait",
        "",
    );
    env.task("u", &[("d.txt", "d\n")]);
    let accept = spawn(&env, &["accept", "t", "u", "--allow-broken"]);
    wait_until("the check runs", || env.home.join("pid").exists());
    kill_process(Pid::from_child(&accept), Signal::INT).unwrap();
    assert_snapshot!(finish(&env, accept), @"
    ------- stderr -------
    == t
    error: Task t could not be accepted. Interrupted. Nothing was merged.
    0 of 2 tasks were accepted.
    [exit status: 1]
    ");
    assert!(!survives(&env));
    assert_eq!(files(&env, "main"), "a.txt b.txt");
    set_check(&env, "true", "");
    lands(&env, &["t"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_gigabyte_of_output_costs_little_memory_and_its_end_is_shown() {
    // The check's parent is lazy's keeper, whose parent is lazy.
    let env = with_check(
        "echo first line; head -c 1000000000 /dev/zero | tr '\\0' x; echo; echo last line
         lazy=$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)
         awk '/^VmHWM/ { print $2 }' /proc/$PPID/status /proc/$lazy/status > ~/peaks; exit 1",
        "",
    );
    let message = refuses(&env, &["t"], "check-failed");
    for part in ["first line\n", " bytes left out ...]", "x\nlast line\n"] {
        assert!(message.contains(part), "{part}");
    }
    assert!(message.len() < 70_000);
    let peaks: Vec<u32> = read(&env.home, "peaks")
        .lines()
        .map(|kib| kib.parse().unwrap())
        .collect();
    assert!(
        matches!(peaks[..], [keeper, lazy] if keeper + lazy < 100_000),
        "{peaks:?}"
    );
}

#[test]
fn a_commit_made_while_the_check_runs_does_not_land() {
    for check_in in ["worktree", "merge"] {
        let env = with_check(
            "touch ~/running; until test -e ~/go; do sleep 0.02; done",
            "",
        );
        let tree = show(&env, "t")["worktree"].as_str().unwrap().to_owned();
        let accept = spawn(
            &env,
            &["accept", "t", "--check-in", check_in, "--allow-broken"],
        );
        wait_until("the check runs", || env.home.join("running").exists());
        env.commit(tree.as_ref(), &[("late.txt", "late\n")]);
        write(&env.home, "go", "");
        finish(&env, accept).refused("while its check ran");
        assert_eq!(files(&env, "main"), "a.txt b.txt");
    }
}

#[test]
fn a_check_that_is_changed_while_it_runs_is_run_again() {
    let env = with_check(
        "echo \"automation.accept_check = 'exit 3'\" > ~/../repo/lazy.toml",
        "",
    );
    assert!(refuses(&env, &["t"], "check-failed").contains("exit 3"));
}

#[test]
fn a_check_that_edits_tracked_files_does_not_count_for_the_head() {
    for check_in in ["worktree", "merge"] {
        let env = with_check(
            "echo formatted >> c.txt",
            &format!("accept_check_in = '{check_in}'"),
        );
        env.lazy(&["check", "t"])
            .refused("edited while the check of task t ran");
        sh(&env, &env.repo, r#"git -C "$(lazy path t)" checkout c.txt"#);
        assert!(refuses(&env, &["t", "--allow-broken"], "dirty-worktree").contains("  - c.txt"));
    }
}

#[test]
fn a_branch_that_is_checked_out_nowhere_gets_a_checkout_for_the_check() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "git switch -qc work; touch c.txt; save; git switch -q main; lazy link work",
    );
    set_check(&env, "test -e c.txt && pwd > ~/where", "");
    lands(&env, &["work"]);
    assert!(!std::path::Path::new(read(&env.home, "where").trim()).exists());
    assert_eq!(env.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn lazy_check_records_a_result_that_never_stands_in_for_the_accept_s_own() {
    let env = with_check("test ! -e ~/broken", "");
    assert_snapshot!(env.lazy(&["check", "t"]), @"The accept check of task t passed in the task's own worktree ([time]).");
    assert_eq!(show(&env, "t")["check"]["passed"], true);
    write(&env.home, "broken", "");
    refuses(&env, &["t"], "check-failed");
    assert_eq!(
        codes(&env.json(&["check", "t"])["blockers"]),
        ["check-failed"]
    );
    env.config("");
    env.lazy(&["check", "t"]).refused("No accept check is set");
    assert_eq!(files(&env, "main"), "a.txt b.txt");
}

#[test]
fn from_a_git_hook_neither_lazy_nor_its_check_touches_the_hook_s_repository() {
    let env = with_check("git rev-parse --abbrev-ref HEAD > ~/branch; git add -A", "");
    sh(
        &env,
        &env.root,
        "git init -q other; cd other; touch x; save",
    );
    let other = env.root.join("other/.git");
    let index = std::fs::read(other.join("index")).unwrap();
    let mut accept = env.command(LAZY, &env.repo);
    accept
        .args(["accept", "t"])
        .env("GIT_DIR", &other)
        .env("GIT_INDEX_FILE", other.join("index"));
    env.run(&mut accept).success();
    assert_eq!(
        (read(&env.home, "branch"), files(&env, "main")),
        ("lazy/t\n".into(), "a.txt b.txt c.txt".into())
    );
    assert_eq!(std::fs::read(other.join("index")).unwrap(), index);
    assert!(!other.join("lazy").exists());
}

#[test]
fn pre_accept_commands_follow_the_check_in_order_and_have_their_own_flag() {
    let commands =
        "commands = ['echo one >> ~/log', 'echo two >> ~/log; exit 4', 'echo three >> ~/log']";
    let env = with_check(
        "echo check >> ~/log; test ! -e ~/broken",
        &format!("[automation.pre_accept]\nenabled = true\n{commands}"),
    );
    let log = || sh(&env, &env.home, "echo $(cat log); rm log");
    assert!(refuses(&env, &["t"], "pre-accept-failed").contains("(exit 4)"));
    assert_eq!(log(), "check one two");
    write(&env.home, "broken", "");
    refuses(&env, &["t", "--skip-pre-accept"], "check-failed");
    refuses(&env, &["t"], "check-failed");
    assert_eq!(log(), "check check");
    refuses(&env, &["t", "--allow-broken"], "pre-accept-failed");
    assert_eq!(log(), "check one two");
    let result = lands(&env, &["t", "--allow-broken", "--skip-pre-accept"]);
    assert_eq!(
        codes(&result["notices"]),
        ["check-overridden", "pre-accept-skipped"]
    );
    assert_eq!(log(), "check");
}

#[test]
fn pre_accept_needs_no_check_has_a_time_limit_and_is_off_unless_enabled() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    let config = |enabled| {
        env.config(&format!(
            "[automation.pre_accept]\nenabled = {enabled}\ncommands = ['sleep 600']\ntimeout = 1"
        ))
    };
    config(true);
    assert!(refuses(&env, &["t"], "pre-accept-failed").contains("timed out"));
    config(false);
    lands(&env, &["t"]);
}

#[test]
fn the_check_is_one_shell_of_the_same_user_and_runs_only_if_configured() {
    let env = with_check("echo $0 $(id -u) >> ~/runs", "");
    env.task("unchecked", &[("d.txt", "d\n")]);
    lands(&env, &["t"]);
    env.config("[automation]\naccept_check_timeout = 5");
    lands(&env, &["unchecked"]);
    let user = rustix::process::getuid().as_raw();
    assert_eq!(read(&env.home, "runs"), format!("sh {user}\n"));
    assert!(show(&env, "unchecked")["check"].is_null());
}

#[test]
fn no_setting_and_no_web_request_stands_in_for_the_flag() {
    let env = with_check("exit 2", "allow_broken = true");
    refuses(&env, &["t"], "check-failed");

    let (dashboard, shown) = (Dashboard::start(&env), show(&env, "t"));
    let request = json!({ "base": shown["base"], "head": shown["head"], "allow_broken": true });
    let answer = dashboard.client().post("/tasks/t/accept", request).text;
    assert!(answer.contains("Queued t"), "{answer}");
    let refusal = message(&crate::queue::result(&env, "t")["blockers"], "check-failed");
    assert!(refusal.contains("Only a person at a terminal"), "{refusal}");
    assert_eq!(files(&env, "main"), "a.txt b.txt");
}
