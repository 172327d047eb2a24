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
    browser.click("#send-refusal");
    browser.wait_text("#toast", "started turn 1");
    browser.wait_gone("#refusal");
    env.lazy(&["wait", "t"]);
    let sent = show(&env, "t")["comments"][0]["body"].to_string();
    assert!(
        sent.contains("compiling") && !sent.contains("--allow-broken"),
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
fn shots() {
    let env = project("bad");
    env.task("retry-uploads", &[("c.txt", "c\n")]);
    env.task("third", &[("d.txt", "c\n")]);
    let tree = env.task("other", &[("e.txt", "c\n")]);
    let _ = tree;
    write(&env.repo, ".git/info/exclude", "node_modules\n");
    write(&env.task("deps", &[("f.txt", "c\n")]), "node_modules/x", "");
    let dashboard = Dashboard::start(&env);
    let browser = dashboard.browser().unwrap();
    env.lazy(&["accept", "--queue", "t", "retry-uploads", "deps"])
        .success();
    browser.goto("/");
    browser.wait_text("#queue-progress pre", "compiling");
    env.lazy(&["accept", "--queue", "third"]).success();
    browser.wait_text("#task-third", "waiting");
    browser.screenshot("/tmp/q/1.png");
    std::fs::write(
        "/tmp/q/cli.txt",
        format!("{}{}", env.lazy(&["queue"]), env.lazy(&["list"])),
    )
    .unwrap();
    browser.resize(400, 900);
    browser.screenshot("/tmp/q/1n.png");
    browser.resize(1440, 900);
    browser.goto("/tasks/t/accept");
    browser.wait_text("#queue pre", "compiling");
    browser.screenshot("/tmp/q/2.png");
    let terminal = crate::common::Terminal::start(&env, "$LAZY review", (80, 24)).unwrap();
    let mut screens = terminal.shows("  compiling");
    screens += &terminal.press(&["j", "Enter"], "Queued by");
    screens += &terminal.press(&["?"], "a refusal");
    terminal.press(&["q"], "Queued by");
    std::fs::remove_file(env.home.join("hold")).unwrap();
    result(&env, "third");
    screens += &terminal.shows("did not land it");
    std::fs::write("/tmp/q/tui.txt", screens).unwrap();
    browser.wait_text("#refusal", "compiling");
    browser.screenshot("/tmp/q/3.png");
    browser.colour_scheme("dark");
    browser.goto("/tasks/t");
    browser.screenshot("/tmp/q/4.png");
    browser.goto("/");
    browser.screenshot("/tmp/q/5.png");
    std::fs::write(
        "/tmp/q/cli2.txt",
        format!("{}{}", env.lazy(&["queue"]), env.lazy(&["show", "t"])),
    )
    .unwrap();
}
