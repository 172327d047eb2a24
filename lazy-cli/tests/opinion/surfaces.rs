//! Reviews and questions on the pages, and in the terminal UI.

use serde_json::json;

use super::{statuses, task_with_agent};
use crate::common::Terminal;
use crate::web::{Client, Dashboard};

const AGENT: &str = "case $LAZY_STEP in
    review) say 1 'First point.'; say 2 'Second point.'; say 3 'Third point.'; echo 'Fix it first.' ;;
    ask) hold begun; echo 'Because <b>'; hold answer; echo 'it must.' ;;
esac";

#[test]
fn a_page_starts_a_review_and_one_key_settles_each_comment() {
    let (env, _) = task_with_agent(AGENT, "");
    let dashboard = Dashboard::start(&env);
    let viewer = Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    assert!(
        viewer
            .post("/tasks/t/review", json!({}))
            .refusal()
            .contains("not-allowed")
    );
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t");
    page.click("#ask-review");
    page.wait_text("#opinion", "Fix it first.");
    page.wait_text("#suggested", "3 suggested");
    page.wait_text("#spending", "1 review");
    page.eval("document.querySelector('#comment-c1').scrollIntoView({ block: 'center' })");
    page.press('y');
    page.wait_text("#comment-c1 .badge", "queued");
    page.wait("document.activeElement.id === 'comment-c2'");

    page.goto("/tasks/t/changes");
    page.wait_for("#comment-c2.suggested");
    page.eval("import(document.querySelector('script[src$=\"app.js\"]').src.replace('app', 'opinion')).then(() => true)");
    page.press('x');
    page.wait_text("#comment-c2 .badge", "dismissed");
    assert_eq!(
        statuses(&env),
        ["c1 queued", "c2 dismissed", "c3 suggested"]
    );
}

#[test]
fn an_answer_streams_into_its_thread() {
    let (env, agent) = task_with_agent(AGENT, "");
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t/changes");
    page.click("[data-path=f] [data-new='2'] > i:not(.old)");
    page.keys("Why two?");
    page.click(".composer .ask");
    page.wait_text("#comment-c1", "custom is answering");
    agent.release("begun");
    page.wait_text("#comment-c1 .spoken", "Because <b>");
    page.click("#comment-c1 .stop");
    page.wait_text("#comment-c1", "was stopped before it had answered");

    agent.release("answer");
    page.click("#comment-c1 [data-opens=reply]");
    page.keys("Go on.");
    page.click("#comment-c1 [data-form=reply] .primary");
    page.wait_text("[id='said-c1.2'] .prose", "it must.");
    page.wait_gone(".spoken");
    assert_eq!(statuses(&env), ["c1 question"]);
}

#[test]
fn the_terminal_asks_for_both_and_settles_comments() {
    let (env, agent) = task_with_agent(AGENT, "");
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (110, 60)) else {
        return;
    };
    terminal.shows("Goal of t");
    terminal.press(&["o"], "Which agent is to review");
    terminal.press(&["custom", "Enter"], "Fix it first.");
    terminal.press(&["y"], "3 left");
    terminal.press(&["y"], "2 left");
    terminal.press(&["x"], "1 left");
    terminal.press(&["s", "K"], "Ask the agent about the task");
    agent.release("begun");
    terminal.press(&["Why?", "Enter"], "Because <b>");
    agent.release("answer");
    terminal.shows("it must.");
    assert_eq!(
        statuses(&env),
        ["c1 queued", "c2 dismissed", "c3 suggested", "c4 question"]
    );
}

#[test]
fn a_failed_review_is_not_shown_once_another_agent_has_finished_one() {
    let script = "call lazy_show; echo 'All is well.'";
    let (env, _) = task_with_agent(script, "");
    let failing = "[review]\nagent = 'acp'\ncommand = ['false']\n";
    let toml = crate::common::read(&env.repo, "lazy.toml");
    env.config(&format!("{toml}{failing}"));
    env.lazy(&["review", "t", "--agent", "acp", "--wait"]);
    let shown = env.lazy(&["show", "t"]).stdout;
    assert!(
        shown.contains("Second opinion") && shown.contains("acp"),
        "{shown}"
    );

    env.config(&toml);
    env.lazy(&["review", "t", "--agent", "custom", "--wait"])
        .success();
    assert!(!env.lazy(&["show", "t"]).stdout.contains("acp"));
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t");
    page.wait_text("#opinion", "All is well.");
    assert_eq!(page.count("#opinion article"), 1);
}
