//! Whatever an agent writes stays text.

use serde_json::json;

use super::Dashboard;
use crate::common::{PNG, TestEnv, write};

/// Markup that breaks out of a text, an attribute and a `pre`, and leaves an element that a test
/// can find.
fn markup(field: &str) -> String {
    format!("\"'></pre><b class=injected>{field}</b><img class=injected src=x onerror=alert(1)>")
}

#[test]
fn markup_in_every_field_stays_text() {
    let env = TestEnv::new();
    let protected = "tests/<b class=injected>path.txt";
    env.commit(&env.repo, &[(protected, "old\n")]);
    write(&env.root, "output", markup("check"));
    write(&env.root, "log", markup("log"));
    let root = env.root.display();
    env.config(&format!(
        "[agent]\nname = 'custom'\ncommand = ['cat', '{root}/log']\n\
         [automation]\naccept_check = 'cat {root}/output; exit 1'\n[permissions]\nprotected = ['tests/**']\n\
         [[automation.maintain]]\ntitle = 'changelog'\npattern = 'CHANGELOG.md'\ninstructions = 'Add a line.'\n"
    ));
    env.lazy(&[
        "create",
        "--code",
        "t",
        "--goal",
        &markup("goal"),
        "--prompt",
        &markup("prompt"),
    ])
    .success();
    env.lazy(&["start", "t", "--wait"]);
    let worktree = std::path::PathBuf::from(env.lazy(&["path", "t"]).success().stdout.trim_end());
    env.commit(&worktree, &[(protected, "new\n")]);
    write(&worktree, "shot.png", PNG);
    env.commit(&worktree, &[("a.txt", "changed\n")]);
    env.lazy(&["comment", "t", "--message", &markup("comment")])
        .success();

    let agent = env.agent(&worktree);
    agent.ok("lazy_artifact_add", json!({ "path": "shot.png" }));
    std::fs::remove_file(worktree.join("shot.png")).unwrap();
    agent.ok(
        "lazy_artifact_add",
        json!({ "name": "<b class=injected>artifact.html", "content": markup("content") }),
    );
    agent.ok(
        "lazy_reply",
        json!({ "comment_id": "c1", "body": markup("reply") }),
    );
    agent.ok(
        "lazy_justify_protected",
        json!({ "file": protected, "reason": markup("kept") }),
    );
    agent.ok(
        "lazy_justify_maintain",
        json!({ "group": "changelog", "reason": markup("skipped") }),
    );
    agent.ok("lazy_raise", json!({
        "blocking": false, "title": markup("raised"), "content": markup("question"), "explanation": markup("explanation"),
        "options": [markup("option")], "proposed_prompt": markup("proposal"),
    }));
    let links = "[script](javascript:alert(1)) ![remote](https://example.com/a.png) <script>alert(1)</script>";
    let diagram = "```mermaid\nflowchart LR\n  A[\"<b class=injected>label</b><img src=x onerror=alert(1)>\"] --> B\n  click B \"javascript:alert(1)\"\n```";
    let broken = format!("```mermaid\n{}\n```", markup("broken"));
    agent.ok("lazy_report", json!({
        "sections": [
            { "kind": "behavior_change", "body": format!("{}\n\n{links}\n\n{diagram}\n\n{broken}", markup("behavior")) },
            { "kind": "capabilities_lost", "body": format!("| a |\n|---|\n| {} |", markup("lost")) },
            { "kind": "how_to_verify", "body": format!("{}\n\n```sh\n{}\n```", markup("step"), markup("command")) },
            { "kind": "implementation", "body": markup("implementation") },
        ],
        "presentation": {
            "screenshots": [{ "artifact": "shot.png", "caption": markup("caption") }],
            "groups": [{
                "title": markup("title"), "summary": markup("summary"), "tier": "core",
                "items": [{ "kind": "file", "file": "a.txt", "note": markup("note") }],
            }],
        },
    }));
    agent.ok("lazy_final", json!({ "note": markup("final") }));

    let dashboard = Dashboard::start(&env);
    let download = dashboard
        .client()
        .get("/tasks/t/artifacts/%3Cb%20class%3Dinjected%3Eartifact.html")
        .ok();
    assert_eq!(download.header("content-type"), "application/octet-stream");
    assert!(
        download
            .header("content-disposition")
            .starts_with("attachment;")
    );
    let Some(browser) = dashboard.browser() else {
        return;
    };
    let shows = |fields: &str| {
        for field in fields.split(' ') {
            browser.wait(&format!(
                "document.body.textContent.includes('<b class=injected>{field}')"
            ));
        }
        assert_eq!(
            browser.count(".injected, a[href^=javascript], img[src*=example], main script"),
            0
        );
    };
    shows("goal behavior");
    browser.goto("/tasks/t");
    browser.wait("document.querySelector('.diagram img')?.naturalWidth");
    browser.wait_text(".diagram figcaption", "cannot be drawn");
    browser.wait_text("#findings > .all", "findings");
    browser.click("#screenshots a");
    browser.wait_text(".lightbox", "<b class=injected>caption");
    shows(
        "goal prompt caption path kept skipped raised question explanation option proposal behavior label broken lost comment reply artifact",
    );
    browser.goto("/tasks/t/verify");
    shows("step command");
    browser.goto("/tasks/t/regions");
    shows("title summary");
    browser.goto("/tasks/t/accept");
    browser.click("#protected button");
    browser.wait_text("#gate", "Ready to accept");
    browser.click("#accept");
    browser.wait_text("#toast", "Queued t");
    browser.goto("/tasks/t/accept");
    browser.wait_text("#refusal pre", "<b class=injected>check");
    shows("caption behavior step path kept check");
    browser.goto("/tasks/t/turns");
    browser.click("#past-log summary");
    browser.wait_text("#log", "<b class=injected>log");
    shows("goal comment reply raised kept skipped implementation final artifact check log");
}
