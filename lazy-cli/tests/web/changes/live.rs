//! What happens to an open page while agents, other people and the terminal act.

use serde_json::json;

use super::{file, numbered, row};
use crate::common::{TestEnv, write};
use crate::web::{Browser, Client, Dashboard};

const CHANGES: &str = "/tasks/fix/changes";

#[test]
fn comments_marks_and_drafts_outlive_a_commit_a_reload_and_a_restart() {
    let env = TestEnv::new();
    let new = numbered("line", 400);
    let worktree = env.task(
        "fix",
        &[("a.txt", "one\n"), ("b.txt", "two\n"), ("new.txt", &new)],
    );
    let dashboard = Dashboard::start(&env);
    let Some(mut page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.wait_read("0/3");

    env.lazy(&["read", "fix", "--file", "a.txt"]).success();
    page.wait_read("1/3");
    page.wait_for(&format!("{} .heading.read", file("a.txt")));
    env.lazy(&[
        "comment",
        "fix",
        "-m",
        "Soon stale.",
        "--file",
        "b.txt",
        "--line",
        "1",
    ])
    .success();
    page.wait_text(&format!("{} + .insert", row("b.txt", 1)), "Soon stale.");
    page.click(&format!("{} > i:not(.old)", row("new.txt", 2)));
    page.fill(".composer textarea", "Half a tho");
    page.reload();
    page.wait("document.querySelector('.composer textarea')?.value === 'Half a tho'");
    page.fill(".composer textarea", "ught.");
    page.click(".composer .primary");
    page.wait_text(
        &format!("{} + .insert .thread", row("new.txt", 2)),
        "Half a thought.",
    );
    page.click(&format!("{} .head .mark", file("new.txt")));
    page.wait_read("2/3");
    page.wait_text("#task-actions", "2");

    let fixed = format!("first\n{}", new.replace("line 200\n", "mended\n"));
    env.commit(
        &worktree,
        &[("0.txt", "0\n"), ("b.txt", "three\n"), ("new.txt", &fixed)],
    );
    write(&worktree, "loose.txt", "");
    env.agent(&worktree).ok(
        "lazy_reply",
        json!({ "comment_id": "c2", "body": "Go on." }),
    );
    page.wait_for("#new-head");
    page.wait_text("#comment-c2", "Go on.");
    page.wait_text(
        "#notes",
        "1 file uncommitted, and not in this diff: loose.txt",
    );
    assert_eq!(page.text(&row("b.txt", 1)).trim(), "two");
    page.wait_read("2/3");

    drop(dashboard);
    let again = Dashboard::start(&env);
    page.follow(&again.link());
    page.goto(&format!("{CHANGES}#comment-c2"));
    page.wait_read("1/4");
    page.wait_in_view(&format!("{} + .insert #comment-c2", row("new.txt", 3)));
    page.wait_text(&format!("{} #comment-c1 pre", file("b.txt")), "two");
    page.wait_text(&file("new.txt"), "Changed since you read it");
    page.wait_text(&format!("{} .fold", file("new.txt")), "already read");
    page.wait_text(&format!("{}:not(.seen)", row("new.txt", 201)), "mended");
    assert_eq!(page.count(&row("new.txt", 100)), 0);
    page.click("#comment-c2 button");
    page.wait_for("#comment-c2.resolved");

    page.goto(&format!("{CHANGES}?unread=1"));
    page.wait_for(&row("b.txt", 1));
    assert_eq!(page.count(&file("a.txt")), 0);

    let Some(viewer) = Browser::sign_in(&again.member("viewer-one", "viewer")) else {
        return;
    };
    viewer.goto(CHANGES);
    viewer.wait_read("0/4");
    viewer.wait_for(".thread");
    assert_eq!(
        viewer.count(".mark, [data-sign-off] button, .thread button"),
        0
    );
}

#[test]
fn a_page_keeps_the_walkthrough_that_it_was_opened_on() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("fix", &[("a.txt", "one\n"), ("b.txt", "two\n")]));
    let quote = |path: &str| {
        let items = [json!({ "kind": "snippet", "file": path, "start": 1, "end": 1 })];
        let groups = [json!({ "title": "Only", "tier": "core", "items": items })];
        let sections = [json!({ "kind": "commentary", "body": "Small." })];
        agent.ok(
            "lazy_report",
            json!({ "sections": sections, "presentation": { "groups": groups } }),
        );
    };
    quote("a.txt");
    let dashboard = Dashboard::start(&env);
    let client = dashboard.client();
    let plan = client
        .get(CHANGES)
        .ok()
        .attribute("data-plan")
        .replace("&quot;", "\"");
    let plan: serde_json::Value = serde_json::from_str(&plan).unwrap();
    let pin = plan["pin"].as_object().unwrap().iter();
    let pin: String = pin
        .map(|(name, id)| format!("&{name}={}", id.as_str().unwrap()))
        .collect();
    let get = |route: &str| client.get(&format!("{CHANGES}/{route}{pin}"));
    assert_eq!(get("state?").ok().json()["superseded"], false);

    quote("b.txt");
    assert_eq!(get("state?").ok().json()["superseded"], true);
    assert!(get("sheets?keys=0.0").ok().text.contains(">one<"));
    for route in [
        "sheets?keys=9",
        "sheets?keys=0.9",
        "sheets?keys=x",
        "line?key=0&side=new&line=0",
        "image?file=0&side=new",
    ] {
        assert!(
            get(route).text.contains("This change has no such"),
            "{route}"
        );
    }
    let mark = |client: &Client, marks| {
        client.post(
            &format!("{CHANGES}/read?{pin}"),
            json!({ "marks": marks, "read": true }),
        )
    };
    assert!(
        mark(&client, [[0, 0], [1, 7]])
            .text
            .contains("no such hunk")
    );
    let viewer = Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    assert!(mark(&viewer, [[0, 0], [1, 0]]).text.contains("not-allowed"));
    assert_eq!(
        get("state?").ok().json()["files"],
        json!([[1, 1, 2, "0"], [1, 1, 2, "0"]])
    );
}

#[test]
fn a_page_that_cannot_be_shown_says_so_once() {
    let env = TestEnv::new();
    env.task("fix", &[("a.txt", "one\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes?region=nowhere");
    page.wait_text("[data-error]", "nowhere");
    page.eval("import(document.querySelector('script[src]').src).then((app) => app.refresh())");
    assert_eq!(page.count("#offline"), 0);
    assert_eq!(page.take_errors().len(), 1);
}
