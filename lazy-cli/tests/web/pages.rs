//! The inbox, and a task's tabs other than Changes.

use std::path::PathBuf;

use fantoccini::key::Key;
use serde_json::json;

use super::{Browser, Dashboard};
use crate::common::{PNG, TestEnv, write};

/// The task `retry`, with two screenshots, two regions and a report of every kind of section.
pub fn reported(env: &TestEnv) -> PathBuf {
    let worktree = env.task(
        "retry",
        &[("retry.rs", "fn backoff() {}\n"), ("b.txt", "changed\n")],
    );
    for (name, padding) in [("one.png", b"1"), ("two.png", b"2")] {
        write(&env.root, name, [PNG, padding].concat());
        env.lazy(&[
            "artifact",
            "add",
            "retry",
            env.root.join(name).to_str().unwrap(),
        ])
        .success();
    }
    let group = |id: &str, file: &str| json!({ "id": id, "title": id, "tier": "core", "items": [{ "kind": "file", "file": file }] });
    env.agent(&worktree).ok("lazy_report", json!({
        "sections": [
            { "kind": "implementation", "body": "A loop." },
            { "kind": "what_was_done", "body": "See [the policy](#group-policy), [nothing](#group-none) and `backoff`." },
            { "kind": "behavior_change", "body": "Uploads are retried.\n\n```mermaid\nflowchart LR\n  Upload --> Retry\n```" },
            { "kind": "capabilities_lost", "body": "A failure takes longer." },
            { "kind": "how_to_verify", "body": "Upload.\n\n```sh\nupload --flaky \"a b\"\n```\n\nLook at the log." },
        ],
        "presentation": {
            "screenshots": [{ "artifact": "one.png", "caption": "Before" }, { "artifact": "two.png", "caption": "After" }],
            "groups": [group("policy", "retry.rs"), group("rest", "b.txt")],
        },
    }));
    worktree
}

/// One property of everything that matches `selector`, joined with commas.
fn each(browser: &Browser, selector: &str, property: &str) -> serde_json::Value {
    browser.eval(&format!(
        "[...document.querySelectorAll('{selector}')].map(it => it.{property}).join(', ')"
    ))
}

#[test]
fn a_report_is_laid_out_over_the_tabs() {
    let env = TestEnv::new();
    let worktree = reported(&env);
    let question =
        json!({ "blocking": true, "title": "How many tries?", "options": ["Three", "Five"] });
    env.agent(&worktree).ok("lazy_raise", question);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_text(".bucket", "Needs your answer");
    browser.wait_text("#task-retry", "How many tries?");
    browser.keys("j");
    browser.press(Key::Enter);
    browser.wait_text("#findings", "1 blocking item");

    browser.wait_text("#position", "1/1");
    assert_eq!(
        each(&browser, "main section > h2", "firstChild.textContent"),
        "Screenshots, Look here first, Raised items, What was done, Behavior change, Capabilities lost, Comments, Artifacts"
    );
    assert_eq!(
        each(&browser, "a.jump", "hash"),
        "#group-policy, #file=retry.rs&line=1"
    );
    browser.wait("document.querySelector('.diagram img')?.naturalWidth");

    // A screenshot outlives its artifact.
    env.lazy(&["artifact", "rm", "retry", "two.png"]).success();
    let second = browser.eval("document.querySelectorAll('#screenshots a')[1].pathname");
    assert_eq!(
        dashboard.client().get(second.as_str().unwrap()).ok().bytes,
        [PNG, b"2"].concat()
    );
    browser.click("#screenshots a");
    for (key, caption) in [
        (Key::Right, "2 / 2 After"),
        (Key::Right, "1 / 2 Before"),
        (Key::Left, "2 / 2 After"),
    ] {
        browser.press(key);
        browser.wait_text(".lightbox", caption);
    }
    browser.press(Key::Escape);
    browser.wait_gone(".lightbox");

    browser.click("#raised-r1 .options button");
    browser.wait_text("#raised-r1 .decision", "Test User responded");
    browser.wait_text("#task-actions .count", "1");

    browser.keys("2");
    browser.click("[data-copy]");
    browser.wait_text("[data-copy]", "Copied");
    assert_eq!(browser.clipboard(), "upload --flaky \"a b\"");
    assert_eq!(browser.count(".steps > li"), 2);

    browser.keys("3");
    browser.fill("#region-rest input", "reviewer-one");
    browser.press(Key::Enter);
    browser.wait_for("#region-rest input[value=reviewer-one]");
    browser.goto("/tasks/retry/turns");
    browser.wait_text("#turn-1", "Test User gave region rest to reviewer-one");
    browser.wait_text("#feedback", "run by hand: feedback is queued for it");

    browser.resize(390, 800);
    for path in [
        "/",
        "/tasks/retry",
        "/tasks/retry/verify",
        "/tasks/retry/regions",
        "/tasks/retry/turns",
        "/tasks/retry/accept",
    ] {
        browser.goto(path);
        assert_eq!(
            browser.eval("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{path}"
        );
    }
}

#[test]
fn a_task_without_a_behavior_change_or_a_report_says_so() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "changed\n")]);
    env.lazy(&["create", "--code", "later", "--goal", "Later"])
        .success();
    let dashboard = Dashboard::start(&env);
    let (owner, agent) = (dashboard.client(), env.agent(&worktree));
    let summary = || owner.get("/tasks/t").ok().text;
    assert!(summary().contains("The agent has filed no report."));
    agent.ok(
        "lazy_report",
        json!({ "sections": [{ "kind": "implementation", "body": "A loop." }] }),
    );
    assert!(
        summary().contains("Agent declared no behavioral change") && !summary().contains("A loop.")
    );
    owner
        .post("/tasks/t/comment", json!({ "body": "Why?" }))
        .ok();
    agent.ok("lazy_final", json!({ "note": "Because." }));
    assert!(summary().contains("Because.") && summary().contains("From turn 1"));

    owner
        .post("/tasks/t/reject", json!({ "reason": "Unwanted." }))
        .ok();
    assert!(summary().contains("This task was rejected</strong> by Test User"));
    for tab in ["", "/verify", "/regions", "/turns", "/accept", "/header"] {
        owner.get(&format!("/tasks/t{tab}")).ok();
        owner.get(&format!("/tasks/later{tab}")).ok();
    }
    owner.post("/tasks/t/reopen", json!({})).ok();
    assert_eq!(env.json(&["show", "t"])["status"], "parked");
}

#[test]
fn accept_shows_its_check_as_it_runs_and_lands_only_what_was_shown() {
    let env = TestEnv::new();
    let root = env.root.display();
    env.config(&format!(
        "[automation]\naccept_check = 'echo compiling; until test -e {root}/go; do sleep 0.05; done; test -e fixed'\n\
         [permissions]\nprotected = ['b.txt']\n"
    ));
    let worktree = reported(&env);
    env.task("next", &[("c.txt", "c\n")]);
    let dashboard = Dashboard::start(&env);
    assert_eq!(
        dashboard
            .client()
            .post("/tasks/retry/accept", json!({}))
            .refusal(),
        "400 bad-request"
    );
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/retry/accept");
    browser.click("[data-blocker=protected-pending] a.button");
    browser.click("#protected button");
    browser.wait_text("#protected", "Approved by Test User");
    browser.wait_gone("[data-blocker]");

    browser.click("#accept");
    browser.wait_at("/tasks/next");
    browser.goto("/tasks/retry/accept");
    browser.wait_text("#queue-progress pre", "compiling");
    write(&env.root, "go", "");
    browser.wait_text(
        "#refusal",
        "Task retry does not build: its accept check failed (exit 1)",
    );
    browser.wait_text("#refusal", "Only a person at a terminal can land it");
    browser.wait_text("#gate h2", "The last check did not pass");
    browser.wait_text("#findings", "Check failed");

    let fixed = env.commit(&worktree, &[("fixed", "")]);
    browser.wait_for("#new-head");
    browser.click("#accept");
    browser.wait_text("#outcome", &fixed[..12]);
    assert_eq!(env.json(&["show", "retry"])["status"], "parked");

    browser.click("#new-head .primary");
    browser.wait_text("#gate h2", &fixed[..12]);
    browser.wait_text("[data-notice=unseen-changes]", "fixed");
    browser.click("#accept");
    browser.wait_at("/tasks/next");
    browser.wait_text("#toast", "Queued retry");
    assert_eq!(crate::queue::result(&env, "retry")["accepted"], true);
    assert_eq!(env.git(&["rev-parse", "main^2"]), fixed);

    browser.keys("a");
    browser.click("#sync");
    browser.wait_text("#toast", "Merged main into next.");
    browser.click("#reject summary");
    browser.click("#reject button");
    browser.wait_text("#task-next", "rejected");
}

#[test]
fn a_restart_on_another_port_loses_no_comment_no_read_mark_and_no_draft() {
    let env = TestEnv::new();
    let worktree = reported(&env);
    let first = Dashboard::start(&env);
    let Some(mut browser) = first.browser() else {
        return;
    };
    browser.goto("/tasks/retry/regions");
    browser.click("#region-policy .sign");
    browser.wait_text("#region-policy", "all read");
    browser.goto("/tasks/retry");
    browser.fill("#write", "Why three?");
    browser.chord(Key::Control, Key::Enter);
    browser.wait_text("#comment-c1", "Why three?");
    env.commit(&worktree, &[("c.txt", "c\n")]);

    // By default the dashboard restarts on the same port, and everything works as before.
    let address = first.address.clone();
    drop(first);
    browser.wait_text("#offline", "does not answer");
    let second = Dashboard::start_with(&env, &[]);
    assert_eq!(second.address, address);
    browser.wait_gone("#offline");
    browser.click("#comment-c1 button");
    browser.wait_text("#comment-c1", "resolved by Test User");
    let second_url = second.url.clone();
    drop(second);

    let _taken = std::net::TcpListener::bind(address);
    let third = Dashboard::start(&env);
    browser.url = browser.url.replace(&second_url, &third.url);
    browser.goto("/tasks/retry");
    browser.wait_text("#comment-c1", "Why three?");
    browser.wait_text("#title", "2 of 3 hunks unread");
    browser.fill("#write", "Half written");
    browser.click("form:has(#write) [type=submit]");
    browser.wait_text("#toast", "for a new link. What you wrote is kept.");
    browser.follow(
        env.lazy(&["dashboard", "retry", "--print"])
            .success()
            .stdout
            .trim_end(),
    );
    browser.wait("document.querySelector('#write').value === 'Half written'");
    browser.click("form:has(#write) [type=submit]");
    browser.wait_text("#comment-c2", "Half written");
}

#[test]
fn a_turn_is_started_watched_stopped_and_sent_feedback() {
    let env = TestEnv::new();
    // The agent says what it was told, and goes on until it is stopped.
    env.config("[agent]\nname = 'custom'\ncommand = ['sh', '-c', 'cat; exec sleep 600']\n");
    env.lazy(&["create", "--code", "t", "--goal", "Count the sheep"])
        .success();
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t/turns");
    browser.click("#send");
    browser.wait_text("#log", "Count the sheep");
    browser.wait_text("#task-state", "working");
    browser.click("#stop");
    browser.wait_text("#turn-1 h2", "interrupted");

    browser.fill("#write", "Try again");
    browser.click("#send");
    browser.wait_text("#log", "Try again");
    browser.click("#stop");
    browser.wait_text("#turn-2 h2", "interrupted");
}

#[test]
fn a_long_final_message_scrolls_inside_its_card() {
    let env = TestEnv::new();
    env.script_agent("seq 400 | sed 's/^/- Step /'", "");
    env.first_turn("t");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    browser.wait_text("#final-message", "Step 400");
    browser.wait("document.querySelector('#final-message').offsetHeight < innerHeight");
}
