//! A protected file that was reverted is absent from the diff, so every frontend names it.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{Terminal, TestEnv};
use crate::web::Dashboard;

#[test]
fn a_branch_that_depends_on_a_reverted_file_is_refused_and_the_file_is_named() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("helpers.sh", "\n"), ("test.sh", "true\n")]);
    let protected = "[permissions]\nprotected = ['helpers.sh']";
    set_check(&env, ". ./helpers.sh; . ./test.sh", protected);
    let work = [
        ("helpers.sh", "LIMIT=3\n"),
        ("test.sh", "test \"$LIMIT\" = 3\n"),
    ];
    let tree = env.task("t", &work);
    env.lazy(&["check", "t"]).success();
    env.commit(&tree, &[("helpers.sh", "\n")]);
    assert_eq!(changed(&env, "t"), "test.sh");

    let dashboard = Dashboard::start(&env);
    let lead = env.mcp(&env.repo, &["--lead", "--accept-any"]);
    let refusals = [
        env.lazy(&["accept", "t"]).stderr,
        lead.refused("lazy_accept", json!({ "task_id": "t" })),
    ];
    let notice = "1 protected file was reverted during this task:\n  - helpers.sh\n";
    for refusal in refusals {
        assert!(
            refusal.contains(notice) && refusal.contains("does not build"),
            "{refusal}"
        );
    }
    let page = dashboard.client().get("/tasks/t/accept").ok().text;
    let listed = "1 protected file was reverted during this task:</p><ul><li>helpers.sh</li>";
    assert!(page.contains(listed), "{page}");
    if let Some(terminal) = Terminal::start(&env, "$LAZY review t", (120, 60)) {
        terminal.shows("1 protected file reverted, and not in this diff");
        terminal.shows("helpers.sh");
    }
    assert_eq!(env.git(&["show", "main:test.sh"]), "true");
}

#[test]
fn a_reverted_file_is_named_without_configuration_and_blocks_nothing() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("lazy.toml", "\n"), ("c.txt", "c\n")]);
    sh(&env, &tree, "rm lazy.toml; save");
    assert_snapshot!(env.lazy(&["accept", "t", "--style", "squash"]), @"
    Accepted t: main is now at [id].
    ------- stderr -------
    warning: No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.

    warning: 1 protected file was reverted during this task:
      - lazy.toml

    Those changes are NOT in the diff you are reviewing — the tree being merged is
    not the tree the agent last built against.
    ");
}
