//! Watching a turn: its log from the end, and its change so far.

use super::Dashboard;
use crate::common::{TestEnv, write};

#[test]
fn a_long_log_opens_at_its_end_beside_the_uncommitted_change() {
    let env = TestEnv::new();
    let script = "seq -f 'line %g of the log' 40000; echo edited >a.txt
        printf 'npm_%s\\n' aB3dE5aB3dE5aB3dE5aB3dE5aB3dE5aB3dE5 >token; hold first
        echo 'one more line'; echo new >c.txt; hold second";
    let agent = env.script_agent(script, "");
    env.create("t");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    browser.click("#start");
    agent.await_hold("first");
    browser.wait_text("#log", "line 40000 of");
    browser.reload();
    browser.wait_text("#log", "line 40000 of");
    let at_end = "(log => log.scrollHeight - log.scrollTop - log.clientHeight < 2)(document.querySelector('#log'))";
    browser.wait(at_end);
    let requests =
        "performance.getEntriesByType('resource').filter(it => it.name.includes('/log?'))";
    let fetched = browser.eval(&format!(
        "{requests}.reduce((sum, it) => sum + it.decodedBodySize, 0)"
    ));
    assert!(fetched.as_u64().unwrap() < 100_000, "{fetched}");

    browser.wait_text("#so-far", "2 files +2 −1");
    browser.click("#so-far summary");
    browser.wait_text("#so-far .short-diff .good", "edited");
    assert_eq!(
        browser.eval("document.querySelector('#so-far').innerHTML.includes('npm_')"),
        false
    );
    agent.release("first");
    browser.wait_text("#log", "one more line");
    browser.wait(at_end);
    browser.wait_text("#so-far", "c.txt");
    assert_eq!(browser.count("#so-far details[open]"), 1);

    let numbers = "[...document.querySelector('#log').textContent.matchAll(/^(?:Show earlier lines)?line (\\d+) of the log$/gm)].map(it => +it[1])";
    let first = browser.eval(&format!("{numbers}[0]"));
    browser.click("#log > button");
    browser.wait(&format!("{numbers}[0] < {first}"));
    assert_eq!(
        browser.eval(&format!(
            "{numbers}.every((it, at, all) => it === all[0] + at)"
        )),
        true
    );

    browser.click("#stop-turn");
    browser.wait_gone("#running-turn");
    browser.click("#latest");
    browser.wait_text("#title", "hunks unread");
}

#[test]
fn the_log_is_read_in_whole_lines_whatever_is_asked_for() {
    let env = TestEnv::new();
    env.create("t");
    let dashboard = Dashboard::start(&env);
    let owner = dashboard.client();
    let text = |query: &str| owner.get(&format!("/tasks/t/log?{query}")).ok().json()["text"].take();
    assert_eq!(text(""), "");
    write(&env.repo, ".git/lazy/turns/t/log", "one\ntwo\nhalf a li");
    assert_eq!(text(""), "one\ntwo\n");
    assert_eq!(text("from=4"), "two\n");
    assert_eq!(text("before=4"), "one\n");
    for nothing in ["from=8", "from=99", "from=8&before=4", "before=0"] {
        assert_eq!(text(nothing), "", "{nothing}");
    }
}

#[test]
fn a_turn_that_ended_early_offers_resume_and_does_not_look_finished() {
    let env = TestEnv::new();
    env.script_agent(
        "echo $TURN >a.txt; [ $TURN != 1 ] || exit 1",
        "max_parallel = 1\n",
    );
    env.create("t");
    env.lazy(&["start", "t", "--wait"]).refused("failed");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t/turns");
    browser.wait_text("#task-state", "failed");
    assert!(!browser.text("main").contains("free agent"));
    assert_eq!(browser.text("#task-actions .primary"), "Resume");
    browser.click("#resume-turn");
    browser.wait_text("#task-state", "stopped");
    browser.goto("/tasks/t/accept");
    browser.wait_text("#gate h2", "The agent has not declared the work done");
}

#[test]
fn a_commit_after_a_failed_turn_ends_the_offer_to_resume_and_a_sync_does_not() {
    let env = TestEnv::new();
    env.script_agent(
        "echo half >a.txt; call lazy_commit '{\"message\":\"Half\"}'; exit 1",
        "",
    );
    env.first_turn("t").refused("failed");
    env.commit(&env.repo, &[("later.txt", "later\n")]);
    env.lazy(&["sync", "t"]).success();
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    assert_eq!(browser.text("#task-actions .primary"), "Resume");
    let list_says_resume = || env.lazy(&["list"]).stdout.contains("resumes it");
    assert!(list_says_resume());
    let worktree = env.lazy(&["path", "t"]).stdout;
    env.commit(worktree.trim().as_ref(), &[("a.txt", "whole\n")]);
    assert!(!list_says_resume());
    browser.wait_text("#task-actions .primary", "Accept");
    browser.reload();
    assert_eq!(browser.text("#task-actions .primary"), "Accept");
}
