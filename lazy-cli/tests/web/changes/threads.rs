//! Threads, suggested changes, and undoing a sign-off.

use fantoccini::key::Key;
use serde_json::json;

use super::row;
use crate::common::{TestEnv, read};
use crate::web::{Client, Dashboard};

const CHANGES: &str = "/tasks/t/changes";

#[test]
fn a_thread_is_answered_edited_reopened_and_deleted_at_its_line() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("f", "one\n")]));
    env.lazy(&[
        "comment", "t", "-m", "Why <b>?", "--file", "f", "--line", "1",
    ])
    .success();
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    let submit = |form: &str| page.click(&format!("[data-form={form}][open] [type=submit]"));
    page.goto(CHANGES);
    page.click(".thread [data-opens=reply]");
    page.keys("Half");

    // What is being written outlives the agent's reply, and a reload.
    agent.ok("lazy_reply", json!({"comment_id": "c1", "body": "So."}));
    page.wait_text(".thread .reply", "So.");
    page.keys(" a reply");
    page.reload();
    submit("reply");
    page.wait_text(".thread .reply", "Half a reply");
    page.wait_text(".thread .badge", "queued");
    assert_eq!(page.count(".thread [data-opens=edit]"), 2);

    page.click("[id='said-c1.2'] [data-opens=edit]");
    page.keys(", now whole");
    submit("edit");
    page.wait_text(".thread .reply .prose", "Half a reply, now whole");
    page.click(".thread > header button");
    page.wait_text(".thread.resolved > header button", "Reopen");
    page.click(".thread > header button");
    page.wait_gone(".thread.resolved");

    let other = Client::sign_in(&dashboard.member("reviewer-one", "reviewer"));
    let refused = other.post("/tasks/t/delete-comment", json!({"id": "c1.2"}));
    assert!(refused.refusal().contains("not-allowed"));
    page.click("[id='said-c1.2'] [data-opens=delete]");
    submit("delete");
    page.wait_gone("[id='said-c1.2']");
    page.goto("/tasks/t/turns");
    page.wait_text("main", "deleted comment c1.2");
    assert_eq!(
        page.eval("document.body.textContent.includes('Half')"),
        false
    );
}

#[test]
fn a_suggestion_starts_from_its_lines_and_is_applied_as_a_commit() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("f", "one\n\ttwo\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.click(&format!("{} > i:not(.old)", row("f", 2)));
    page.click(".composer .suggest");
    page.wait("document.activeElement.value?.includes('two')");
    page.keys(" <more>");
    page.click(".composer .primary");
    page.wait_text(".suggestion ins", "two <more>");
    page.click(".suggestion .apply");
    page.wait_text(&row("f", 2), "two <more>");
    page.wait_text(".thread.resolved .suggestion", "committed as");
    assert_eq!(read(&tree, "f"), "one\n\ttwo <more>\n");
}

#[test]
fn u_undoes_a_sign_off_with_the_marks_that_it_made() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "one\n"), ("b.txt", "two\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.wait_read("0/2");
    page.wait_for(".heading.cursor");
    page.keys("v");
    page.wait_read("1/2");
    page.keys("s");
    page.wait_for(".signed");
    page.keys("s");
    page.wait_gone(".signed");
    page.keys("u");
    page.wait_for(".signed:not(.stale)");
    page.keys("u");
    page.wait_gone(".signed");
    page.wait_read("1/2");
    page.keys("u");
    page.wait_read("0/2");

    page.goto("/tasks/t/regions");
    page.click(".sign");
    page.wait_text("#regions", "Signed off by");
    page.keys("u");
    page.wait_text("#regions", "2 of 2 hunks unread");
    page.wait_gone("#regions .badge.good");

    // A withdrawn hunk that a sign-off counted as seen comes back too.
    env.lazy(&["read", "t"]).success();
    env.commit(&tree, &[("a.txt", "a\n")]);
    env.lazy(&["diff", "t", "--full"]).success();
    let client = dashboard.client();
    let withdrawn = || env.json(&["show", "t"])["size"]["unread"].clone();
    let signed = client
        .post("/tasks/t/sign-off", json!({"signed": true}))
        .ok();
    assert_eq!(withdrawn(), 0);
    client
        .post("/tasks/t/undo-sign-off", signed.json()["undo"].clone())
        .ok();
    assert_eq!(withdrawn(), 1);
}

#[test]
fn a_comment_is_on_the_lines_that_were_selected_within_the_same_frame() {
    let env = TestEnv::new();
    env.task("fix", &[("1.txt", &super::numbered("line", 12))]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes");
    page.wait_read("0/1");
    page.wait_for(".heading.cursor");
    page.eval("[...'nnNNc'].forEach(key => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true })))");
    page.wait("document.activeElement.matches('.composer textarea')");
    page.keys("Too long.");
    page.chord(Key::Control, Key::Enter);
    page.wait_text(".thread", "Too long.");
    let comments = env.lazy(&["comments", "fix"]).success().stdout;
    assert!(comments.contains("1.txt:2-4"), "{comments}");
}
