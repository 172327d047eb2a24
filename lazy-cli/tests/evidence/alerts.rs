//! Alerts in the inbox and in the diff, sending one to the agent, and dismissing it.

use lazy_core::{Actor, Level};
use serde_json::json;

use super::*;
use crate::common::Terminal;

fn badge(env: &TestEnv) -> Value {
    env.json(&["list"])["tasks"][0]["alerts"].clone()
}

/// For each place of `test-skipped`, whether it is dismissed.
fn dismissed(env: &TestEnv) -> Vec<bool> {
    let found = finding(env, "test-skipped");
    let places = found["details"].as_array().unwrap().iter();
    places.map(|it| it["dismissed_by"].is_string()).collect()
}

#[test]
fn a_dismissal_lasts_until_its_own_lines_change() {
    let (env, worktree) = skipping();
    let listed = env.lazy(&["list"]).success().stdout.replace('\u{a0}', " ");
    assert!(listed.contains("1 alert: test skipped"), "{listed}");
    let dismiss = ["alerts", "dismiss", "t", "test-skipped"];
    let at = |line| [&dismiss[..], &["--file", "test_a.py", "--line", line]].concat();
    assert!(env.lazy(&at("2")).stderr.contains("not one of the places"));
    env.lazy(&["alerts", "restore", "t", "test-skipped"])
        .refused("is not dismissed");
    env.lazy(&at("23")).success();
    assert_eq!(
        finding(&env, "test-skipped")["title"],
        "1 change that skips tests"
    );
    assert_eq!(
        (dismissed(&env), badge(&env)),
        (vec![false, true], json!(["test-skipped"]))
    );
    env.lazy(&dismiss).success();
    assert_eq!(finding(&env, "test-skipped")["level"], "note");
    assert_eq!(badge(&env), json!([]));

    // The first hunk changes, and that moves the second.
    let edited = python(&format!("import pytest\n{SKIP}"), SKIP);
    env.commit(&worktree, &[("test_a.py", &edited)]);
    env.lazy(&dismiss)
        .refused("has changed since you last saw it");
    assert_eq!(
        (dismissed(&env), badge(&env)),
        (vec![false, true], json!(["test-skipped"]))
    );
    env.lazy(&["alerts", "restore", "t", "test-skipped"])
        .success();
    assert_eq!(dismissed(&env), [false, false]);
    env.lazy(&["alerts", "dismiss", "t", "nothing"])
        .refused("It has: test-skipped");
}

#[test]
fn a_failed_run_is_dismissed_until_its_tests_change() {
    let env = project("");
    let worktree = env.task("t", &[LIMIT_5, TEST_5]);
    check(&env);
    assert_eq!(badge(&env), json!(["old-tests-fail"]));
    env.lazy(&["alerts", "dismiss", "t", "old-tests-fail"])
        .success();
    env.commit(&worktree, &[("a.txt", "other\n")]);
    check(&env);
    assert!(finding(&env, "old-tests-fail")["dismissed_by"].is_string());
    env.commit(&worktree, &[(TEST_5.0, "true\n")]);
    check(&env);
    assert_eq!(badge(&env), json!(["old-tests-fail"]));
}

#[test]
fn no_agent_can_dismiss_and_nobody_can_dismiss_a_failed_check() {
    let (env, worktree) = skipping();
    let shown = env.agent(&worktree).ok("lazy_show", json!({}));
    assert!(shown["findings"].to_string().contains("test-skipped"));
    let mut in_step = env.command(crate::common::LAZY, &worktree);
    in_step.args(["alerts", "dismiss", "t", "test-skipped"]);
    in_step.env("LAZY_STEP", "work").env("LAZY_TASK", "t");
    env.run(&mut in_step).refused("inside an agent's step");

    set_check(&env, "false", "");
    env.lazy(&["check", "t"]);
    env.lazy(&["alerts", "dismiss", "t", "check"])
        .refused("cannot be dismissed");

    let (project, code) = (lazy_cli::open(&env.repo).unwrap(), "t".parse().unwrap());
    let details = project.show(&Actor::Owner, &code).unwrap();
    let dismiss = |actor| (project.reviews()).dismiss_alert(&actor, &details, "test-skipped");
    for agent in [Actor::Agent(code.clone()), Actor::Lead, Actor::TrustedLead] {
        assert_eq!(dismiss(agent).unwrap_err().code(), "not-allowed");
    }
    assert_eq!(dismissed(&env), [false, false]);
    dismiss(Actor::Owner).unwrap();
    let findings = project.show(&Actor::Owner, &code).unwrap().findings();
    let last = findings.last().unwrap();
    assert_eq!((last.code(), last.level()), ("test-skipped", Level::Note));
}

#[test]
fn sending_an_alert_starts_a_turn_that_is_given_its_places() {
    let (env, _) = skipping();
    let agent = env.script_agent("call lazy_final", "");
    let sent = env.lazy(&["alerts", "send", "t", "test-skipped"]).success();
    assert_eq!(sent.stdout, "Sent test-skipped, and started turn 1 of t.\n");
    env.lazy(&["wait", "t"]);
    let prompt = agent.prompt("t", 1, "work");
    assert!(prompt.contains("test_a.py:23: "), "{prompt}");
}

#[test]
fn the_diff_of_one_commit_has_the_findings_of_its_own_lines() {
    let (env, worktree) = skipping();
    let last = env.commit(&worktree, &[("lib.txt", "hot\ncold\ncold\n")]);
    check(&env);
    let command = format!("PAGER=cat $LAZY diff t --full --commit {last}; read done");
    let Some(terminal) = Terminal::start(&env, &command, (100, 50)) else {
        return;
    };
    let screen = terminal.shows("3▒+ cold");
    assert!(!screen.contains("Test skipped"), "{screen}");
}

#[test]
fn the_terminal_shows_findings_at_their_lines_and_acts_on_them() {
    let (env, _) = skipping();
    check(&env);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (100, 50)) else {
        return;
    };
    terminal.shows("test_a.py:23");
    let screen = terminal.press(&["Tab"], "! Test skipped");
    assert!(
        screen.contains("2▒+ cold") && screen.contains("1 + hot"),
        "{screen}"
    );
    let mut below = screen
        .lines()
        .skip_while(|line| !line.contains("+ @pytest"));
    assert!(below.nth(1).unwrap().contains("! Test skipped"), "{screen}");
    terminal.press(&["]", "!", "d"], "Dismissed test-skipped in test_a.py:1.");
    assert_eq!(dismissed(&env), [true, false]);
    terminal.press(&["!", "s"], "started turn 1");
    env.lazy(&["wait", "t"]);
    let sent = show(&env, "t")["comments"][0]["body"].to_string();
    assert!(sent.contains("1 change that skips"), "{sent}");
    assert!(
        sent.contains("test_a.py:23") && !sent.contains("test_a.py:1"),
        "{sent}"
    );
}

#[test]
fn a_dismissal_does_not_cover_a_later_failure() {
    let env = project("");
    set_check(
        &env,
        "r=0; for t in tests/*.sh; do sh $t || r=1; done; exit $r",
        "",
    );
    let size = (
        "tests/size.sh",
        "grep -q 1 size.txt || { echo FAIL size; exit 1; }",
    );
    env.commit(&env.repo, &[size, ("size.txt", "1")]);
    let worktree = env.task("t", &[LIMIT_5, TEST_5, (size.0, "true")]);
    check(&env);
    let said = env
        .lazy(&["alerts", "dismiss", "t", "old-tests-fail"])
        .success();
    assert!(said.stdout.contains("another way"), "{said}");
    env.commit(&worktree, &[("size.txt", "2")]);
    check(&env);
    assert_eq!(badge(&env), json!(["old-tests-fail"]));
}

#[test]
fn a_note_can_be_sent_but_not_dismissed() {
    let env = TestEnv::new();
    env.task(
        "t",
        &[("a.py", "try:\n    f()\nexcept Exception:\n    pass\n")],
    );
    let agent = env.script_agent("call lazy_final", "");
    env.lazy(&["alerts", "dismiss", "t", "error-swallowed"])
        .refused("is not an alert");
    env.lazy(&["alerts", "send", "t", "error-swallowed"])
        .success();
    env.lazy(&["wait", "t"]);
    let prompt = agent.prompt("t", 1, "work");
    assert!(prompt.contains("the note `error-swallowed`"), "{prompt}");
}
