//! A second round on the pages.

use serde_json::json;

use super::{numbered, row};
use crate::common::{TestEnv, wait_until};
use crate::web::Dashboard;

#[test]
fn a_second_round_opens_with_outcomes_and_reads_only_what_is_new() {
    let env = TestEnv::new();
    let text = numbered("line", 40);
    let tree = env.task("fix", &[("code.txt", &text), ("test.txt", "check\n")]);
    env.lazy(&["read", "fix"]).success();
    for line in ["5", "30"] {
        let on_line = [
            "comment",
            "fix",
            "--file",
            "code.txt",
            "--line",
            line,
            "--message",
            "Why?",
        ];
        env.lazy(&on_line).success();
    }
    let agent = env.agent(&tree);
    agent.ok("lazy_show", json!({}));
    env.git_in(&tree, &["rm", "-q", "test.txt"]);
    env.commit(
        &tree,
        &[("code.txt", &text.replace("line 5\n", "<five>\n"))],
    );
    agent.ok(
        "lazy_report",
        json!({"sections": [{"kind": "behavior_change", "body": "Better."}]}),
    );
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };

    page.goto("/tasks/fix");
    page.wait_text("#round", "1 untouched, 1 changed");
    page.wait_text("#comment-c1 .short-diff", "<five>");
    page.wait_text("#withdrawn", "test.txt");
    page.click("#since-review");
    page.wait_read("0/2");
    page.wait_for(&row("code.txt", 5));
    assert_eq!(page.count("[data-sign-off] button"), 0);
    page.keys(" ");
    page.wait_read("1/2");
    wait_until("the new file is read", || {
        env.json(&["diff", "fix"])["files"][0]["unread"] == 0
    });

    page.keys("V");
    page.wait_text("#picker nav", "Turn 1");
    page.click("#picker nav a");
    page.wait_read("1/2");
    page.click("#withdrawn button");
    page.wait_read("1/1");
    assert_eq!(page.take_errors(), [""; 0]);
}

#[test]
fn a_mark_without_whitespace_leaves_a_hidden_line_unread() {
    let env = TestEnv::new();
    let text = numbered("line", 40);
    env.commit(&env.repo, &[("code.txt", &text)]);
    let edited = (text.replace("line 5\nline 6", "five\n  line 6")).replace("line 30", "thirty");
    env.task("fix", &[("code.txt", &edited)]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes?w=1");
    page.wait_read("0/2");
    page.wait_for(&row("code.txt", 5));
    page.keys("v");
    page.wait_read("2/2");
    let unread = || env.json(&["diff", "fix"])["files"][0]["unread"].clone();
    wait_until("the marks are stored", || unread() != 2);
    assert_eq!(unread(), 1);
}
