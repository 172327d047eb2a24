//! A whole review, from signing in to the merge: by mouse, and by keyboard alone.

use fantoccini::key::Key;
use serde_json::json;

use super::{file, numbered, row};
use crate::common::{PNG, TestEnv, wait_until, write};
use crate::web::{Browser, Dashboard};

const CHANGES: &str = "/tasks/retry/changes";

/// A task of six hunks with a screenshot, a command, links, and a protected file in its last group.
fn reported() -> TestEnv {
    let env = TestEnv::new();
    env.config("[permissions]\nprotected = ['b.txt']\n[review]\nrequire_sign_off = true\n");
    let long = numbered("step", 120);
    let policy = format!("{}fn backoff() {{}}\n", numbered("//", 300));
    let files = [
        ("a.txt", "retry\n"),
        ("b.txt", "guarded\n"),
        ("docs/1.txt", &long),
        ("docs/2.txt", &numbered("other", 120)),
        ("docs/3.txt", &numbered("third", 120)),
        ("src/policy.rs", &policy),
    ];
    let worktree = env.task("retry", &files);
    for name in ["one.png", "two.png"] {
        write(&env.root, name, PNG);
        let path = env.root.join(name);
        env.lazy(&["artifact", "add", "retry", path.to_str().unwrap()])
            .success();
    }
    let group = |id, files: &[&str]| {
        let items: Vec<_> = files
            .iter()
            .map(|file| json!({ "kind": "file", "file": file }))
            .collect();
        json!({ "id": id, "title": id, "tier": "core", "items": items })
    };
    let agent = env.agent(&worktree);
    agent.ok(
        "lazy_justify_protected",
        json!({ "file": "b.txt", "reason": "It names the limit." }),
    );
    agent.ok(
        "lazy_report",
        json!({
            "sections": [
                { "kind": "behavior_change", "body": "See [the policy](#group-policy) and `backoff`." },
                { "kind": "how_to_verify", "body": "Run it:\n\n```\nmake retry\n```" },
                { "kind": "implementation", "body": "It is all in `backoff`." },
            ],
            "presentation": {
                "groups": [group("docs", &["a.txt", "docs/"]), group("policy", &["b.txt", "src/"])],
                "screenshots": [
                    { "artifact": "one.png", "caption": "First" },
                    { "artifact": "two.png", "caption": "Second" },
                ],
            },
        }),
    );
    env
}

fn assert_landed(env: &TestEnv, comment: &str) {
    wait_until("the task has landed", || {
        env.git(&["log", "-1", "--format=%P"]).contains(' ')
    });
    assert_eq!(crate::queue::result(env, "retry")["accepted"], true);
    assert_eq!(env.git(&["show", "main:b.txt"]), "guarded");
    let comments = env.lazy(&["comments", "retry"]).success().stdout;
    assert!(comments.contains(comment), "{comments}");
}

#[test]
fn by_mouse() {
    let env = reported();
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.click("main a[href$='/tasks/retry']");
    page.click("a[data-lightbox]");
    page.click(".lightbox [aria-label=Next]");
    page.wait_text(".lightbox", "Second");
    page.click(".lightbox [aria-label=Close]");
    page.click(".tabs a[href$=verify]");
    page.click("[data-copy]");
    page.wait_text("[data-copy]", "Copied");
    assert_eq!(page.clipboard().as_str().unwrap().trim(), "make retry");

    page.click(".tabs a");
    page.click("main a[href$='#group-policy']");
    page.wait_in_view("#group-policy");
    page.click(".tabs a");
    page.click("main a[href*='line=301']");
    page.wait_in_view(&format!("{}.chosen", row("src/policy.rs", 301)));

    page.click("#sidebar .switch a[href$=raw]");
    page.wait_at("?view=raw");
    page.wait_read("0/6");
    assert_eq!(page.count(".chapter"), 0);
    page.click(&format!("{} .heading .mark", file("a.txt")));
    page.wait_read("1/6");
    page.wait_gone(&row("a.txt", 1));
    page.click(&format!("{} [data-old='1'] .old", file("b.txt")));
    page.fill(".composer textarea", "Why not b?");
    page.click(".composer .primary");
    page.wait_text(
        &format!("{} [data-old='1'] + .insert .thread", file("b.txt")),
        "Why not b?",
    );

    page.click(".tabs a[href$=accept]");
    page.click("#accept");
    page.wait_text("#outcome", "The accept was refused");
    page.wait_text("#gate", "b.txt");
    page.click(".tabs a[href$=changes]");
    page.click("#group-docs [data-sign-off] button");
    page.wait_text("#group-docs", "Signed off by Test User");
    page.wait_read("4/6");
    page.click("#map a[href='#group-policy']");
    page.wait_text(".guard", "It names the limit.");
    page.click(".guard button");
    page.wait_text(".guard", "Approved by Test User");
    page.click("#group-policy [data-sign-off] button");
    page.wait_read("6/6");
    page.click("#task-actions .primary");
    page.click("[data-blocker=feedback-undelivered] a");
    page.click("#feedback #comment-c1 button");
    page.wait_gone("#feedback #comment-c1");
    page.click("#task-actions .primary");
    page.click("#accept");
    assert_landed(&env, "b.txt:1 (old side)");
}

/// Presses Tab until `selector` has the focus, and then Enter.
#[track_caller]
fn activate(page: &Browser, selector: &str) {
    page.wait_for(selector);
    let has_focus = format!("document.activeElement.matches({})", json!(selector));
    wait_until(&has_focus, || {
        page.eval(&has_focus) == true || {
            page.press(Key::Tab);
            false
        }
    });
    page.press(Key::Enter);
}

#[test]
fn by_keyboard() {
    let env = reported();
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    activate(&page, "main a[href$='/tasks/retry']");
    activate(&page, "a[data-lightbox]");
    page.wait_text(".lightbox", "First");
    page.press(Key::Right);
    page.wait_text(".lightbox", "Second");
    page.press(Key::Escape);
    page.wait_gone(".lightbox");
    activate(&page, "main a[href$='#group-policy']");
    page.wait_in_view("#group-policy");
    page.keys("2");
    activate(&page, "[data-copy]");
    page.wait_text("[data-copy]", "Copied");
    page.keys("4");
    activate(&page, "#intro summary");
    activate(&page, "#intro a[href*='line=301']");
    page.wait_in_view(&format!("{}.chosen", row("src/policy.rs", 301)));
    activate(&page, "#sidebar .switch a[href$=raw]");
    page.wait_at("?view=raw");
    activate(&page, "#sidebar .switch a[href$=changes]");
    page.wait_at(CHANGES);

    let on_hunk = |path| page.wait_in_view(&format!("{} .heading.cursor", file(path)));
    page.wait_read("0/6");
    on_hunk("a.txt");
    page.keys(" ");
    page.wait_read("1/6");
    on_hunk("docs/1.txt");
    page.keys("u");
    page.wait_read("0/6");
    on_hunk("a.txt");
    page.keys("jjk");
    on_hunk("docs/1.txt");
    page.keys("nnNNc");
    page.wait("document.activeElement.matches('.composer textarea')");
    page.keys("Too long.");
    page.chord(Key::Control, Key::Enter);
    page.wait_text(
        &format!("{} + .insert .thread", row("docs/1.txt", 4)),
        "Too long.",
    );
    page.wait_gone(".composer");
    page.keys("]v");
    page.wait_read("1/6");
    page.keys("s");
    page.wait_read("4/6");

    page.keys("a");
    activate(&page, "#accept");
    page.wait_text("#outcome", "The accept was refused");
    page.wait_text("#gate", "b.txt");
    page.keys("4");
    page.wait_read("4/6");
    page.find_by("t", "b.txt");
    activate(&page, ".guard button");
    page.wait_text(".guard", "Approved by Test User");
    page.keys("{s");
    page.wait_text("#group-policy", "Signed off by Test User");
    page.keys("a");
    activate(&page, "[data-blocker=feedback-undelivered] a");
    activate(&page, "#feedback #comment-c1 button");
    page.wait_gone("#feedback #comment-c1");
    page.keys("a");
    activate(&page, "#accept");
    assert_landed(&env, "docs/1.txt:2-4");
}
