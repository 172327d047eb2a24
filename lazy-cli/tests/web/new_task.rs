//! Making tasks on the pages.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fantoccini::key::Key;
use serde_json::json;

use super::{Client, Dashboard};
use crate::common::{PNG, TestEnv, read};

#[test]
fn a_pasted_image_reaches_the_agent_and_a_draft_outlives_a_reload() {
    let env = TestEnv::new();
    let view = r#"call lazy_artifact_get '{"name":"image-1.png","view":true}'"#;
    let agent = env.script_agent(view, "");
    env.git(&["branch", "release"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_for("#nothing");
    browser.keys("n");
    browser.fill("[name=goal]", "Fix the header");
    browser.press(Key::Enter);
    browser.keys("As in the picture.");
    browser.reload();
    browser.wait("document.querySelector('[name=goal]').value === 'Fix the header'");
    let encoded = STANDARD.encode(PNG);
    browser.eval(&format!(
        "(() => {{
            const clipboardData = new DataTransfer();
            const bytes = Uint8Array.from(atob('{encoded}'), (it) => it.charCodeAt(0));
            clipboardData.items.add(new File([bytes], 'image.png', {{ type: 'image/png' }}));
            document.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData }}));
            document.querySelector('[name=target]').value = 'refs/heads/release';
        }})()"
    ));
    browser.wait("document.querySelector('#images img')?.naturalWidth");
    browser.fill("[name=model]", "small");
    browser.chord(Key::Control, Key::Enter);

    // The agent never declares the work done.
    browser.wait_text("#task-fix-the-header", "turn 1 stopped");
    browser.wait_text(".bucket h2", "Needs attention");
    browser.wait_text("#task-fix-the-header .step", "Resume");
    let prompt = agent.prompt("fix-the-header", 1, "work");
    for part in ["As in the picture.", "`release`", "`image-1.png`"] {
        assert!(prompt.contains(part), "{prompt}");
    }
    let calls = read(&agent.out, "fix-the-header.calls");
    let image = format!(r#""data":"{encoded}","mimeType":"image/png""#);
    assert!(calls.contains(&image), "{calls}");
    browser.goto("/new");
    assert_eq!(
        browser.eval("document.querySelector('[name=goal]').value"),
        ""
    );
}

#[test]
fn a_list_makes_several_tasks_and_a_branch_is_linked() {
    let env = TestEnv::new();
    env.git(&["switch", "-qc", "by-hand"]);
    env.commit(&env.repo, &[("a.txt", "changed\n")]);
    env.git(&["switch", "-q", "main"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/new?from=list");
    let list = "- One\n  Its prompt.\n- [x] Done\n- Two"
        .replace('\n', &char::from(Key::Enter).to_string());
    browser.fill("[name=list]", &list);
    browser.wait_text("#preview", "2 tasks");
    browser.wait_text("#preview li", "One Its prompt.");
    browser.click("#backlog");
    browser.wait_text("#toast", "Created 2 tasks.");
    browser.wait_text("#task-two .step", "Start");

    browser.goto("/new?from=branch");
    browser.click("#create .primary");
    browser.wait_at("/tasks/by-hand");
    browser.goto("/new?from=branch");
    browser.wait_text("main", "There is no branch to link");
}

#[test]
fn a_refused_task_is_not_made_and_one_that_cannot_start_is_kept() {
    let env = TestEnv::new();
    let dashboard = Dashboard::start(&env);
    let owner = dashboard.client();
    let text = STANDARD.encode("<svg/>");
    for (fields, refusal) in [
        (json!({ "goal": " " }), "422 empty-text"),
        (json!({ "goal": "G", "images": [text] }), "400 bad-request"),
        (json!({ "goal": "G", "agent": "none" }), "400 bad-request"),
        (json!({ "from": "list", "list": "No list." }), "422 no-list"),
    ] {
        assert_eq!(owner.post("/new", fields).refusal(), refusal);
    }
    assert_eq!(env.json(&["list"])["tasks"], json!([]));

    owner
        .post("/new", json!({ "goal": "Kept", "agent": "custom" }))
        .ok();
    let start = json!({ "action": "start", "tasks": [{ "code": "kept" }] });
    let told = owner.post("/act", start).ok().json()["refused"]["kept"].to_string();
    assert!(told.contains("names no program"), "{told}");
    assert_eq!(env.json(&["show", "kept"])["status"], "backlog");

    let viewer = Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    assert_eq!(viewer.get("/new").refusal(), "403 not-allowed");
    let inbox = viewer.get("/").ok().text;
    assert!(!inbox.contains("data-post") && !inbox.contains("checkbox") && !inbox.contains("/new"));
    assert_eq!(viewer.get("/waiting").json(), json!([]));
}
