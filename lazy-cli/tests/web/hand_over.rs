//! A turn that waits for a rate limit, and handing its task to another agent.

use super::Dashboard;
use crate::common::{TestEnv, read};
use crate::turns::acp::Speaker;

#[test]
fn a_wait_is_shown_and_the_task_is_handed_to_another_agent() {
    let script = r#"on_prompt() { refuse 429 'Try again in 2 hours.'; }
        [ "$LAZY_MODEL" ] && { cat >"$OUT/prompt"; echo "$LAZY_MODEL" >"$OUT/model"; exit; }"#;
    let speaker = Speaker::new(script, "");
    let env = &speaker.env;
    // With no `name`, the command serves both `acp` and `custom`.
    env.config(&format!(
        "[agent]\ncommand = ['{}/speaker']",
        speaker.out.display()
    ));
    let dashboard = Dashboard::start(env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    env.lazy(&["unblock", "t", "--agent", "acp", "--message", "Add jitter."])
        .success();
    browser.goto("/");
    browser.wait_text(".flags", "waits for a rate limit until");
    browser.wait_for(".flags .badge time");
    browser.goto("/tasks/t/turns");
    browser.wait_for("#rate-limit time");
    env.lazy(&["stop", "t"]).success();
    browser.wait_gone("#rate-limit");

    browser.reload();
    browser.click("#menu summary");
    browser.click("[data-command='Agent and model']");
    browser.wait_for("dialog[open] select");
    browser.eval("document.querySelector('dialog[open] select').value = 'custom'");
    browser.fill("dialog[open] [name=model]", "large");
    browser.click("dialog[open] [type=submit]");
    browser.wait_text("#toast", "Started turn 2 with custom.");
    env.lazy(&["wait", "t"]).success();
    assert_eq!(read(&speaker.out, "model"), "large\n");
    assert!(read(&speaker.out, "prompt").contains("Add jitter."));
    browser.goto("/tasks/t/turns");
    browser.wait_text("#turn-2", "handed the task to custom, with the model large");
    browser.wait_text("#turn-2", "asked for a new conversation");
}

#[test]
fn an_agent_that_is_not_installed_is_replaced_from_the_refusal() {
    let env = TestEnv::new();
    // The page of `t` learns of its new branch while the start is still under way.
    env.config("[agent]\ncommand = ['true']\n[worktrees]\nsetup = 'sleep 2'\n");
    for code in ["t", "u", "v"] {
        env.lazy(&["create", "--code", code, "--goal", "Go", "--agent", "goose"])
            .success();
    }
    env.lazy(&["start", "t"]).refused("with --agent");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    let replace = |refusal: &str, code: &str| {
        browser.wait_text(refusal, "goose is not on PATH");
        assert!(!browser.text(refusal).contains("--agent"));
        browser.click(&format!("{refusal} [data-remedy=choose_agent]"));
        browser.wait_for("dialog[open] select");
        browser.eval("document.querySelector('dialog[open] select').value = 'custom'");
        browser.click("dialog[open] [type=submit]");
        browser.wait_text("#toast", "Started turn 1 with custom.");
        env.lazy(&["wait", code]);
    };
    browser.goto("/tasks/t");
    browser.click("#start");
    replace("#toast", "t");

    browser.goto("/");
    for code in ["u", "v"] {
        browser.click(&format!("#task-{code} [data-start]"));
        browser.wait_for(&format!("#refusal-{code} button"));
        browser.wait_gone("[aria-busy]");
        browser.click("#toast > button");
    }
    replace("#refusal-u", "u");
    browser.wait_for("#refusal-u:empty");
    browser.wait_text("#refusal-v", "goose is not on PATH");
}

#[test]
fn a_slow_setup_that_fails_is_told_on_the_page_that_started_it() {
    let env = TestEnv::new();
    env.config(
        "[agent]\nname = 'custom'\ncommand = ['true']\n[worktrees]\nsetup = 'sleep 2; echo no network; false'\n",
    );
    env.create("t");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    browser.click("#start");
    browser.wait_text("#toast .output", "no network");
    browser.click("#toast > button");
    browser.wait("document.body.dataset.spanHead !== undefined");
}
