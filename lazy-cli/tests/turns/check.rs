//! The check at the end of a turn, and the `check` step.

use serde_json::json;

use crate::common::accepting::*;
use crate::common::agent::Scripted;
use crate::common::{TestEnv, read, wait_until};

/// It fails while `a.txt` says `broken`, and counts its runs.
const CHECK: &str = "echo >> $HOME/runs; ! grep -H broken a.txt";

/// An agent that runs `work` and then declares the work done, and runs `fix` in a `check` step.
fn agent(env: &TestEnv, [work, fix]: [&str; 2], check: &str, agent_keys: &str) -> Scripted {
    let script = format!(
        "case $LAZY_STEP in
            work) {work}; call lazy_final ;;
            check) {fix} ;;
            present) present ;;
        esac"
    );
    let toml = format!(
        "{agent_keys}\n[automation]\naccept_check = {}\n[permissions]\nprotected = ['b.txt']",
        json!(check)
    );
    env.script_agent(&script, &toml)
}

fn runs(env: &TestEnv) -> usize {
    read(&env.home, "runs").len()
}

fn inbox(env: &TestEnv) -> String {
    env.lazy(&["list"]).success().stdout.replace('\u{a0}', " ")
}

#[test]
fn the_agent_fixes_a_failed_check_before_it_presents() {
    let env = TestEnv::new();
    let agent = agent(
        &env,
        ["echo broken > a.txt", "echo fixed > a.txt"],
        CHECK,
        "",
    );
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["done: work check present"]);
    assert_eq!(runs(&env), 2);
    let work = agent.prompt("t", 1, "work");
    for words in [CHECK, "`b.txt`", "Never weaken"] {
        assert!(work.contains(words), "{work}");
    }
    assert!(agent.prompt("t", 1, "check").contains("a.txt:broken"));
    assert!(!agent.prompt("t", 1, "present").contains("a.txt:broken"));
    assert!(inbox(&env).contains("· check passed"));
    let waited = env.json(&["wait", "t"]);
    assert_eq!(waited["tasks"][0]["turn"]["check_passed"], true);

    // The inbox keeps the result while the target moves, until the task itself changes.
    env.commit(&env.repo, &[("later", "")]);
    assert!(inbox(&env).contains("earlier check passed"));
    let tree = env.lazy(&["path", "t"]).stdout;
    env.commit(tree.trim().as_ref(), &[("more", "")]);
    assert!(!inbox(&env).contains("check"));
    lands(&env, &["t"]);
}

#[test]
fn after_the_last_attempt_the_failure_is_shown_and_unblock_delivers_it() {
    for (keys, steps, count) in [
        ("", "done: work check check present", 3),
        ("check_attempts = 0", "done: work present", 1),
    ] {
        let env = TestEnv::new();
        let work = "if [ $TURN = 1 ]; then echo broken; else echo fixed; fi > a.txt";
        let agent = agent(&env, [work, ":"], CHECK, keys);
        let ended = env.first_turn("t").success().stdout;
        assert!(ended.contains("The check did not pass."), "{ended}");
        assert_eq!((env.turns("t")[0].as_str(), runs(&env)), (steps, count));
        assert!(agent.prompt("t", 1, "present").contains("a.txt:broken"));
        assert!(
            inbox(&env).contains("check did not pass"),
            "{}",
            inbox(&env)
        );

        let unblocked = env.lazy(&["unblock", "t", "--wait"]).success();
        assert!(
            unblocked.to_string().contains("failed check"),
            "{unblocked}"
        );
        assert!(agent.prompt("t", 2, "work").contains("a.txt:broken"));
        assert!(inbox(&env).contains("check passed"));
    }
}

#[test]
fn a_failure_that_only_the_merge_has_comes_with_the_targets_code() {
    let check = "! (test -e old && test -e from-main)";
    let env = TestEnv::new();
    agent(
        &env,
        ["touch old", "test -e from-main && mv old new"],
        check,
        "",
    );
    env.task("t", &[]);
    env.commit(&env.repo, &[("from-main", "")]);
    env.lazy(&["start", "t", "--wait"]).success();
    assert_eq!(env.turns("t"), ["done: work check present"]);
    assert_eq!(changed(&env, "t"), "new");

    // The same when an accept finds the failure.
    let env = TestEnv::new();
    agent(&env, ["test -e from-main && mv old new", ":"], check, "");
    env.task("t", &[("old", "")]);
    env.commit(&env.repo, &[("from-main", "")]);
    refuses(&env, &["t"], "check-failed");
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_eq!(env.turns("t"), ["done: work present"]);
    assert_eq!(changed(&env, "t"), "new");
}

#[test]
fn a_protected_file_that_a_fix_changes_is_asked_about() {
    let env = TestEnv::new();
    let steps = ["echo broken > a.txt", "echo fixed | tee a.txt > b.txt"];
    agent(&env, steps, CHECK, "");
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["done: work check protected present"]);
    blocked(&env, "t", "protected-pending");
}

#[test]
fn a_check_that_cannot_run_is_not_the_agents_to_fix() {
    let env = TestEnv::new();
    agent(&env, ["echo x > a.txt", ":"], "no-such-program", "");
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["done: work present"]);
    assert!(env.lazy(&["log", "t"]).stdout.contains("COULD NOT RUN"));
}

#[test]
fn a_stop_during_the_check_ends_it_and_restores_the_worktree() {
    let env = TestEnv::new();
    agent(
        &env,
        ["echo x > a.txt", ":"],
        "touch $HOME/started; sleep 600",
        "",
    );
    let tree = env.task("t", &[]);
    env.commit(&env.repo, &[("from-main", "")]);
    env.lazy(&["start", "t"]).success();
    wait_until("the check starts", || env.home.join("started").exists());
    env.lazy(&["stop", "t"]).success();
    assert_eq!(env.turns("t"), ["interrupted: work"]);
    assert_eq!(env.git_in(&tree, &["status", "-sb"]), "## lazy/t");
}
