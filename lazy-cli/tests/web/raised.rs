//! Answering what an agent has raised.

use serde_json::json;

use super::Dashboard;
use crate::common::TestEnv;

#[test]
fn an_option_is_sent_with_the_note_that_was_typed() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "changed\n")]));
    for title in ["How many tries?", "How many threads?"] {
        let question = json!({ "blocking": true, "title": title, "options": ["Three", "Five"] });
        agent.ok("lazy_raise", question);
    }
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    browser.fill("#raised-r1 textarea", "But only on a timeout.");
    browser.click("#raised-r1 .options button:last-child");
    browser.wait_text("#raised-r1 .decision", "But only on a timeout.");
    browser.wait("!document.querySelector('#raised-r1 form').checkVisibility()");
    browser.click("#raised-r2 .options button");
    browser.wait_text("#raised-r2 .decision", "Three");
    let raised = &env.json(&["show", "t"])["raised"];
    assert_eq!(raised[0]["response"], "Five\n\nBut only on a timeout.");
    assert_eq!(raised[1]["response"], "Three");
}
