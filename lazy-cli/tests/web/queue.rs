//! Accepting through the queue: following it, stopping it, and acting on a refusal.

use serde_json::json;

use super::{Browser, Dashboard};
use crate::common::accepting::{set_check, show};
use crate::common::{TestEnv, codes, write};
use crate::queue::result;

/// The task `t`, whose check waits while there is a `~/hold`, and then fails on a file named `bad`.
fn project(file: &str) -> TestEnv {
    let env = TestEnv::new();
    let check = "echo compiling; while test -e ~/hold; do sleep 0.05; done; test ! -e bad";
    set_check(&env, check, "[agent]\nname = 'custom'\ncommand = ['true']");
    write(&env.home, "hold", "");
    env.task("t", &[(file, "changed\n")]);
    env
}

/// No other task waits for a person, so the button leads to the inbox.
fn press_accept(browser: &Browser) {
    browser.goto("/tasks/t/accept");
    browser.click("#accept");
    browser.wait_text("#task-t .queued", "checking");
    browser.wait_text("#queue-progress pre", "compiling");
}

#[test]
fn the_queue_survives_a_reload_and_a_cancel_or_a_reject_lands_nothing() {
    let env = project("a.txt");
    let main = env.git(&["rev-parse", "main"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    press_accept(&browser);
    browser.reload();
    browser.wait_text("#queue-progress pre", "compiling");
    browser.click("#task-t .queued button");
    browser.wait_text("#toast", "Took t out of the queue.");
    browser.wait_gone("#queue-progress");

    press_accept(&browser);
    browser.goto("/tasks/t");
    browser.wait_text("#queue pre", "compiling");
    browser.wait_gone("#task-actions .primary");
    browser.goto("/tasks/t/accept");
    browser.click("#reject summary");
    browser.click("#reject button");
    browser.wait_text("#task-t", "rejected");
    assert_eq!(result(&env, "t")["outcome"], "cancelled");
    assert_eq!(env.git(&["rev-parse", "main"]), main);
}

#[test]
fn a_refusal_stays_on_the_task_until_it_is_sent_to_the_agent() {
    let env = project("bad");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    press_accept(&browser);
    std::fs::remove_file(env.home.join("hold")).unwrap();
    browser.wait_text("#task-t", "accept refused");
    browser.goto("/tasks/t");
    browser.wait_text("#refusal", "compiling");
    browser.wait_gone("#found-check .send");
    browser.click("#send-refusal");
    browser.wait_text("#toast", "started turn 1");
    browser.wait_gone("#refusal");
    env.lazy(&["wait", "t"]);
    let sent = show(&env, "t")["comments"][0]["body"].to_string();
    assert!(
        sent.contains("compiling\\n```") && !sent.contains("--allow-broken"),
        "{sent}"
    );
}

#[test]
fn a_member_who_is_removed_during_the_check_lands_nothing() {
    let env = project("a.txt");
    let (main, shown) = (env.git(&["rev-parse", "main"]), show(&env, "t"));
    let dashboard = Dashboard::start(&env);
    let Some(browser) = Browser::sign_in(&dashboard.member("reviewer-one", "reviewer")) else {
        return;
    };
    press_accept(&browser);
    assert_eq!(env.json(&["queue"])["entries"][0]["by"], "reviewer-one");
    env.lazy(&["member", "remove", "reviewer-one"]).success();
    assert_eq!(codes(&result(&env, "t")["blockers"]), ["not-allowed"]);
    assert_eq!(env.git(&["rev-parse", "main"]), main);
    let request = json!({ "base": shown["base"], "head": shown["head"] });
    assert!(
        dashboard
            .client()
            .post("/tasks/t/cancel", request)
            .refusal()
            .ends_with("not-queued")
    );
}

#[test]
fn a_member_who_is_removed_takes_their_waiting_task_out() {
    let env = project("a.txt");
    env.task("ahead", &[("c.txt", "")]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = Browser::sign_in(&dashboard.member("reviewer-one", "reviewer")) else {
        return;
    };
    env.lazy(&["accept", "--queue", "ahead"]).success();
    browser.goto("/tasks/ahead/accept");
    browser.wait_text("#queue pre", "compiling");
    browser.goto("/tasks/t/accept");
    browser.click("#accept");
    browser.wait_text("#task-t .queued", "waiting");
    env.lazy(&["member", "remove", "reviewer-one"]).success();
    assert_eq!(codes(&result(&env, "t")["blockers"]), ["not-allowed"]);
    std::fs::remove_file(env.home.join("hold")).unwrap();
    assert_eq!(result(&env, "ahead")["accepted"], true);
}

#[test]
fn a_refusal_for_an_edit_in_the_main_checkout_is_not_sent_to_the_agent() {
    let env = project("a.txt");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    press_accept(&browser);
    write(&env.repo, "a.txt", "mine\n");
    std::fs::remove_file(env.home.join("hold")).unwrap();
    browser.goto("/tasks/t");
    browser.wait_for("[data-refusal=target-busy]");
    browser.wait_gone("#send-refusal");
    let shown = show(&env, "t");
    let request = json!({ "base": shown["base"], "head": shown["head"] });
    let sent = dashboard.client().post("/tasks/t/send-refusal", request);
    assert!(sent.refusal().ends_with("no-refusal"));
}

#[test]
fn the_agent_gets_the_output_of_a_refusal_once_and_fenced() {
    let env = TestEnv::new();
    let check = "[automation]\naccept_check = 'printf __%s__.py init; false'";
    let agent = env.script_agent("true", check);
    env.task("t", &[("a.txt", "changed\n")]);
    env.lazy(&["accept", "--queue", "--wait", "t"])
        .refused("__init__.py");
    let (dashboard, shown) = (Dashboard::start(&env), show(&env, "t"));
    let request = json!({ "base": shown["base"], "head": shown["head"] });
    dashboard.client().post("/tasks/t/send-refusal", request);
    env.lazy(&["wait", "t"]);
    let prompt = agent.prompt("t", 1, "work");
    assert_eq!(prompt.matches("__init__.py").count(), 1, "{prompt}");
    assert!(prompt.contains("__init__.py\n```"), "{prompt}");
}
