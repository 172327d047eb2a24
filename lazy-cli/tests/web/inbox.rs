//! The inbox, Next, the command palette, and what tells a person that a task waits.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::{Browser, Dashboard};
use crate::common::TestEnv;
use crate::common::agent::DILIGENT;

fn wait_listed(browser: &Browser, codes: &str) {
    browser.wait(&format!(
        "[...document.querySelectorAll('[data-code]')].map(it => it.dataset.code).join(' ') === '{codes}'"
    ));
}

fn refused(answer: &Value) -> Vec<&String> {
    answer["refused"].as_object().unwrap().keys().collect()
}

#[test]
fn tasks_are_searched_filtered_and_acted_on_by_keys() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let worktree = env.task("by-hand", &[]);
    for code in ["apple", "apricot", "banana"] {
        env.create(code);
    }
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_for("#caught-up");
    browser.wait_for("[data-palette]");
    env.commit(&worktree, &[("c.txt", "c\n")]);
    browser.wait_text("#task-by-hand .step", "Review");
    browser.wait("document.title === '(1) Inbox · lazy'");

    browser.keys("/AP goal");
    browser.press(Key::Enter);
    wait_listed(&browser, "apple apricot");
    browser.wait("document.activeElement.matches('#task-apple .goal')");
    browser.keys("xjx");
    browser.wait_text("#bulk", "2 selected");
    browser.keys("e");
    browser.wait_text("#confirm", "Close 2 tasks?");
    browser.wait_text("#confirm li .path", "apricot");
    browser.keys("Not now");
    browser.press(Key::Enter);
    browser.wait_text("#task-apple", "closed");
    browser.wait_text("#task-apricot", "closed");

    browser.goto("/?has=unread");
    wait_listed(&browser, "by-hand");
    browser.goto("/?q=apri");
    wait_listed(&browser, "apricot");
    browser.click("#task-apricot .pick input");
    browser.click("[data-action=reopen]");
    browser.wait_text("#task-apricot .step", "Start");

    browser.goto("/");
    browser.click("#show-backlog");
    wait_listed(&browser, "apricot banana");
    browser.click("[data-all]");
    browser.keys("s");
    browser.wait_text("#toast", "Started 2 tasks.");
    browser.click("#show-you");
    wait_listed(&browser, "by-hand apricot banana");
}

#[test]
fn a_bulk_accept_lands_only_what_was_read_at_the_commit_that_was_shown() {
    let env = TestEnv::new();
    let codes = ["read", "unread", "moved"];
    let worktrees = codes.map(|code| env.task(code, &[(code, "new\n")]));
    let selected = |code| json!({ "code": code, "head": env.json(&["show", code])["head"] });
    let tasks = codes.map(selected);
    env.commit(&worktrees[2], &[("more", "new\n")]);
    for code in ["read", "moved"] {
        env.lazy(&["diff", code, "--full"]).success();
        env.lazy(&["read", code]).success();
    }
    let dashboard = Dashboard::start(&env);
    let request = json!({ "action": "accept", "tasks": tasks });
    let answer = dashboard.client().post("/act", request).ok().json();
    assert_eq!(refused(&answer), ["moved", "unread"], "{answer}");
    assert_eq!(crate::queue::result(&env, "read")["accepted"], true);
    for code in ["unread", "moved"] {
        assert_eq!(env.json(&["show", code])["status"], "parked");
    }
}

#[test]
fn a_bulk_accept_holds_a_parent_back_until_its_subtask_has_landed() {
    let env = TestEnv::new();
    env.task("parent", &[("p.txt", "new\n")]);
    env.task_with("sub", &["--parent", "parent"], &[("s.txt", "new\n")]);
    let dashboard = Dashboard::start(&env);
    let accept = |codes: &[&str]| {
        let selected = |code: &&str| {
            env.lazy(&["read", code]).success();
            json!({ "code": code, "head": env.json(&["show", code])["head"] })
        };
        let tasks = Vec::from_iter(codes.iter().map(selected));
        let request = json!({ "action": "accept", "tasks": tasks });
        dashboard.client().post("/act", request).ok().json()
    };
    let answer = accept(&["parent", "sub"]);
    assert_eq!(refused(&answer), ["parent"], "{answer}");
    assert!(
        answer.to_string().contains("Its subtask <code>sub"),
        "{answer}"
    );
    assert_eq!(crate::queue::result(&env, "sub")["accepted"], true);
    env.lazy(&["diff", "parent", "--full"]).success();
    assert_eq!(accept(&["parent"])["refused"], json!({}));
    assert_eq!(crate::queue::result(&env, "parent")["accepted"], true);
}

#[test]
fn a_parent_and_its_subtask_are_closed_and_reopened_together_in_any_order() {
    let env = TestEnv::new();
    env.task("parent", &[("p.txt", "new\n")]);
    env.task_with("sub", &["--parent", "parent"], &[("s.txt", "new\n")]);
    let dashboard = Dashboard::start(&env);
    for (action, codes, status) in [
        ("close", ["parent", "sub"], "closed"),
        ("reopen", ["sub", "parent"], "parked"),
    ] {
        let tasks = codes.map(|code| json!({ "code": code }));
        let request = json!({ "action": action, "tasks": tasks });
        let answer = dashboard.client().post("/act", request).ok().json();
        assert_eq!(answer["refused"], json!({}), "{answer}");
        for code in codes {
            assert_eq!(env.json(&["show", code])["status"], status);
        }
    }
}

#[test]
fn each_refused_row_says_why_until_it_is_put_right() {
    let env = TestEnv::new();
    crate::common::accepting::set_check(&env, "seq 300; test ! -e bad", "");
    env.task("fails", &[("bad", "")]);
    env.task("conflicts", &[("a.txt", "mine\n")]);
    env.task("passes", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("a.txt", "theirs\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    let act = |action: &str, codes: &[&str]| {
        for code in codes {
            browser.click(&format!("#task-{code} .pick input"));
        }
        browser.click(&format!("[data-action={action}]"));
    };
    act("check", &["fails", "conflicts", "passes"]);
    browser.wait_text("#toast", "Check failed for fails.");
    browser.wait_text("#toast", "without the merge");
    assert!(!browser.text("#toast").contains("299"));
    browser.wait_text("#task-fails .step", "Fix the check");
    browser.wait_text("#task-fails .refusal .output", "299");
    browser.click("#unselect");
    browser.wait_for("#task-fails .refusal:empty");

    act("sync", &["conflicts", "passes"]);
    browser.wait_for("#task-conflicts [data-remedy=resolve_in_worktree]");
    browser.click("#task-conflicts [data-remedy=resolve_in_worktree]");
    browser.wait_text("#toast", "Resolve the conflicts in a.txt");
    browser.wait_for("#task-conflicts .refusal:empty");

    env.commit(&env.repo, &[("more", "")]);
    // The search changes while the check runs, so the row is gone when it fails.
    browser.click("#task-fails .pick input");
    browser.eval("document.querySelector('[data-action=check]').click(), history.replaceState(null, '', '?q=none')");
    browser.wait_text("#toast .output", "299");
    wait_listed(&browser, "");
}

#[test]
fn a_follow_up_stays_listed_after_its_task_and_older_tasks_are_found() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("first", &[("a.txt", "changed\n")]));
    agent.ok(
        "lazy_raise",
        json!({ "blocking": false, "title": "Tidy the docs" }),
    );
    env.lazy(&["close", "first"]).success();
    env.create("second");
    env.lazy(&["close", "second"]).success();
    assert!(env.lazy(&["raised"]).stdout.contains("Tidy the docs"));
    let dashboard = Dashboard::start(&env);
    let owner = dashboard.client();
    let listed = |query: &str| {
        let page = owner.get(query).ok().text;
        ["task-first", "task-second", "more"].map(|id| page.contains(&format!("id=\"{id}\"")))
    };
    assert_eq!(listed("/?most=1"), [false, true, true]);
    assert_eq!(listed("/?most=1&q=FIRST"), [true, false, false]);

    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_text("#follow-ups", "Tidy the docs");
    browser.click("#follow-ups button:last-child");
    browser.wait_text("#task-tidy-the-docs .step", "Start");
    browser.wait_gone("#follow-ups");
}

#[test]
fn next_and_the_palette_reach_every_task() {
    let env = TestEnv::new();
    env.task("one", &[("one.txt", "1\n")]);
    let agent = env.agent(&env.task("asks", &[("two.txt", "2\n")]));
    agent.ok("lazy_raise", json!({ "blocking": true, "title": "Which?" }));
    env.create("dropped");
    env.lazy(&["close", "dropped"]).success();
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_text("#task-asks", "Which?");
    for code in ["asks", "one", "asks"] {
        browser.keys(">");
        browser.wait_at(&format!("/tasks/{code}"));
    }
    // A decision does not lead back to what was skipped while another task waits.
    env.task("two", &[("three.txt", "3\n")]);
    env.task("three", &[("four.txt", "4\n")]);
    browser.keys(">");
    browser.wait_at("/tasks/two");
    browser.goto("/tasks/two/accept");
    browser.click("#accept");
    browser.wait_at("/tasks/three");

    let run = |typed: &str| {
        browser.wait_for("[data-palette]");
        browser.chord(Key::Control, 'k');
        browser.keys(typed);
        browser.press(Key::Enter);
    };
    run("go to changes");
    browser.wait_at("/tasks/three/changes");
    run("dropped");
    browser.wait_at("/tasks/dropped");
    run("link a branch");
    browser.wait_at("/new?from=branch");
}

#[test]
fn the_browser_tells_once_of_each_task_that_parks() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    env.first_turn("earlier").success();
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait("document.title.startsWith('(1)')");
    // A headless browser shows no notification, so this one records them.
    browser.eval(
        "void (window.told = [], window.Notification = class {
            static permission = 'granted';
            static requestPermission = async () => 'granted';
            constructor(text, { body }) { told.push(`${text}: ${body}`); }
        })",
    );
    browser.click("#notify");
    browser.wait_text("#notify", "off");
    env.first_turn("later").success();
    browser.wait("document.title.startsWith('(2)')");
    env.lazy(&["close", "earlier"]).success();
    browser.wait("document.title.startsWith('(1)')");
    let told: Value = json!(["later is ready to review: Goal of later"]);
    assert_eq!(browser.eval("told"), told);
}

#[test]
fn the_palette_opens_with_what_was_typed_before_it_had_loaded() {
    let env = TestEnv::new();
    env.create("apple");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    // As a shortcut, `a` would go to Accept.
    let source = "addEventListener('DOMContentLoaded', () => [...'kapp'].forEach(key => document.body.dispatchEvent(
        new KeyboardEvent('keydown', { key, ctrlKey: key === 'k', bubbles: true, cancelable: true }))))";
    browser.devtools(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({ "source": source }),
    );
    browser.goto("/tasks/apple");
    browser.wait_for("#palette[open] [role=option]");
    browser.keys("le");
    assert_eq!(browser.eval("document.activeElement.value"), "apple");
    browser.wait_at("/tasks/apple");
}

#[test]
fn a_failed_check_stays_on_the_row_after_a_sync() {
    let env = TestEnv::new();
    crate::common::accepting::set_check(&env, "test -e fix", "");
    env.task("t", &[("a.txt", "mine\n")]);
    assert_eq!(env.lazy(&["check", "t"]).code, Some(1));
    env.commit(&env.repo, &[("fix", "")]);
    env.lazy(&["sync", "t"]).success();
    let listed = env.lazy(&["list"]).stdout;
    assert!(listed.contains("run it again"), "{listed}");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_text("#task-t .step", "Run the check");
    browser.click("#task-t .step a");
    browser.click("#gate [data-run$=check]");
    crate::common::wait_until("the check has passed", || {
        env.lazy(&["list"]).stdout.contains("check passed")
    });
    browser.goto("/");
    browser.wait_text("#task-t .step", "Review");
}
