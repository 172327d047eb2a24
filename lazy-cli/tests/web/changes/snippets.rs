//! A snippet of a part of a hunk, in the terminal and on the page.

use serde_json::json;

use super::{numbered, row};
use crate::common::TestEnv;
use crate::web::Dashboard;

#[test]
fn a_snippet_has_its_removed_lines_and_its_file_does_not_repeat_them() {
    let env = TestEnv::new();
    let old = numbered("line", 12);
    env.commit(&env.repo, &[("1.txt", &old)]);
    let new = old
        .replace("line 4\n", "four\n")
        .replace("line 9\n", "nine\n");
    let worktree = env.task("fix", &[("1.txt", &new)]);
    let items = [json!({ "kind": "snippet", "file": "1.txt", "start": 3, "end": 5 })];
    let groups = [json!({ "title": "All", "tier": "core", "items": items })];
    let sections = [json!({ "kind": "commentary", "body": "Small." })];
    let report = json!({ "sections": sections, "presentation": { "groups": groups } });
    env.agent(&worktree).ok("lazy_report", report);

    let command = "$LAZY review fix";
    if let Some(terminal) = crate::common::Terminal::start(&env, command, (120, 50)) {
        terminal.shows("Before you accept");
        let screen = terminal.press(&["Tab"], "4 lines shown in a snippet above");
        for line in ["- line 4", "+ four", "- line 9", "+ nine"] {
            assert_eq!(screen.matches(line).count(), 1, "{line} in {screen}");
        }
    }

    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes");
    page.wait_read("0/1");
    page.wait_text(".fold", "4 lines, with changes shown in a snippet above");
    page.wait_in_view(&row("1.txt", 9));
    let changed =
        "[...document.querySelectorAll('.row:is(.added, .removed)')].map(row => row.textContent)";
    assert_eq!(
        page.eval(changed),
        json!(["line 4", "four", "line 9", "nine"])
    );

    // The snippet has been on the screen, so Space does not show its rows again.
    page.wait_for(".heading.cursor");
    page.keys(" ");
    page.wait_read("1/1");
}
