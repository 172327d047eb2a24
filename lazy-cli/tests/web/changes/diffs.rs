//! How each kind of change is drawn, and that an agent's markup stays text.

use serde_json::json;

use super::{file, numbered, row};
use crate::common::{PNG, TestEnv, write};
use crate::web::Dashboard;

const MARKUP: &str = "<img src=x onerror=alert(1)>\"'";

#[test]
fn every_kind_of_change_can_be_read() {
    let env = TestEnv::new();
    let code = format!(
        "fn send() {{\n{}    wait(1);\n}}\n",
        numbered("    //", 100)
    );
    let calls = ["calls/1.txt", "calls/2.txt", "calls/3.txt"];
    let line = |end| format!("the start {}{end}\n", "long ".repeat(2500));
    env.commit(
        &env.repo,
        &[("code.rs", &code), ("long.txt", &line("a stop"))],
    );
    env.commit(&env.repo, &calls.map(|path| (path, "old\n")));
    let worktree = env.task("kinds", &calls.map(|path| (path, "new\n")));
    write(&worktree, "shot.dat", PNG);
    env.git_in(&worktree, &["add", "."]);
    let (odd, long) = (format!("x{MARKUP}&#.txt"), line("the end"));
    env.commit(
        &worktree,
        &[
            ("code.rs", &code.replace("wait(1)", "wait(22)")),
            ("fake.png", "<svg>\0\0\0</svg>"),
            ("long.txt", &long),
            (&odd, &format!("{MARKUP}\u{202e}\n")),
        ],
    );
    let items = json!([
        { "kind": "prose", "body": MARKUP },
        { "kind": "file", "file": odd, "note": MARKUP },
        { "kind": "snippet", "file": "a.txt", "start": 1, "end": 1, "note": MARKUP },
    ]);
    let group =
        json!({ "id": "odd", "title": MARKUP, "summary": MARKUP, "tier": "core", "items": items });
    let sections = [
        json!({ "kind": "implementation", "body": MARKUP }),
        json!({ "kind": "commentary", "body": "`send` waits longer." }),
    ];
    env.agent(&worktree).ok(
        "lazy_report",
        json!({ "sections": sections, "presentation": { "groups": [group] } }),
    );
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };

    page.goto("/tasks/kinds/changes");
    for shows in [
        "#intro summary",
        "#group-odd h2",
        "#group-odd .prose",
        "#map",
        ".file .note",
        ".head",
        ".row",
    ] {
        page.wait_text(shows, "<img src=x onerror");
    }
    page.wait_for("#intro a[href*='code.rs']");
    page.wait_text(".row .escaped", "<U+202E>");
    page.wait_text("#group-other-changes", "7 of 8 files were not named");
    page.find_by("/", "onerror");
    page.wait_in_view(&format!("{}.chosen", row(&odd, 1)));
    assert_eq!(page.count("img[src=x]"), 0);

    page.find_by("t", "calls/1");
    page.wait_text(".repeat", "The same edit in 3 places");
    page.wait_text(&file("calls/2.txt"), "Same edit as in 1.txt");
    page.click(&format!("{} .heading .mark", file("calls/1.txt")));
    page.wait_read("3/8");

    page.wait_text(&format!("{} .heading", file("code.rs")), "fn send()");
    page.wait_text(&format!("{} mark.t-constant", row("code.rs", 102)), "22");
    page.click("[data-split=true]");
    page.wait_for(&format!(
        "{} .pair > [data-old='102'] + [data-new='102']",
        file("code.rs")
    ));
    page.click(&format!("{} .unfold[title*=last]", file("code.rs")));
    page.wait_for(&row("code.rs", 90));
    page.wait_text(&file("fake.png"), "binary, not shown");

    page.find_by("t", "shot");
    page.wait("document.querySelector('.images img')?.naturalWidth === 1");
    page.find_by("t", "long");
    page.wait_text(&row("long.txt", 1), "the end");
    page.click(&format!("{} [data-whole]", row("long.txt", 1)));
    page.wait_text(&row("long.txt", 1), "the start");

    // An address leads to a line outside every hunk, and out of a scope that hides it.
    page.resize(390, 800);
    page.load("/tasks/kinds/changes?region=odd");
    page.wait_text("#intro", "1 of 8 files");
    page.load("/tasks/kinds/changes?region=odd#file=code.rs&line=40&side=old");
    page.wait_in_view(&format!("{}.chosen", row("code.rs", 40)));
    assert_eq!(
        page.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
}
