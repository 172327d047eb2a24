//! A sign-off or an approval is for what the page displayed.

use serde_json::{Value, json};

use super::Dashboard;
use crate::common::{Mcp, TestEnv};

const REFUSAL: &str = "Region docs has changed since you last saw it";

/// Files a walkthrough whose one group, `docs`, has these files.
fn file_docs(agent: &Mcp, files: &[&str]) {
    let item = |file| json!({ "kind": "file", "file": file });
    let items: Vec<_> = files.iter().map(item).collect();
    let groups = [json!({ "id": "docs", "title": "Docs", "tier": "docs", "items": items })];
    let sections = [json!({ "kind": "commentary", "body": "Small." })];
    let report = json!({ "sections": sections, "presentation": { "groups": groups } });
    agent.ok("lazy_report", report);
}

fn sign_off(env: &TestEnv) -> Value {
    env.json(&["regions", "t"])["regions"][0]["sign_off"].take()
}

#[test]
fn a_file_that_joins_a_region_after_it_was_read_is_not_signed_off() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("guide.md", "Read me\n"), ("auth.py", "pass\n")]));
    file_docs(&agent, &["guide.md"]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t/changes?region=docs");
    page.wait_for("#group-docs button");
    // The page does not hear of the new walkthrough before the click.
    page.eval("Object.defineProperty(document, 'hidden', { value: true }).hidden");
    file_docs(&agent, &["guide.md", "auth.py"]);
    page.click("#group-docs button");
    page.wait_for("#toast");

    // The Regions tab has the new files' counts, and none of their code.
    page.goto("/tasks/t/regions");
    page.click("#region-docs .sign");
    page.wait_text("#toast", REFUSAL);
    assert_eq!(sign_off(&env), Value::Null);

    page.click("#region-docs h2 a");
    page.click("#group-docs button");
    page.wait_text("#group-docs", "Signed off by Test User");
    assert_eq!(sign_off(&env)["current"], true);
}

#[test]
fn a_commit_that_the_page_does_not_show_is_neither_signed_off_nor_approved() {
    let env = TestEnv::new();
    env.config("[permissions]\nprotected = ['b.txt']\n");
    let worktree = env.task("t", &[("b.txt", "shown\n")]);
    file_docs(&env.agent(&worktree), &["b.txt"]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t/changes");
    env.commit(&worktree, &[("b.txt", "not shown\n")]);
    page.wait_for("#new-head");
    page.click("#group-docs button");
    page.wait_text("#toast", REFUSAL);
    page.click(".guard button");
    page.wait_text(".guard", "Approved by Test User");
    assert_eq!(sign_off(&env), Value::Null);
    assert_eq!(env.json(&["show", "t"])["protected"][0]["approved"], false);
}
