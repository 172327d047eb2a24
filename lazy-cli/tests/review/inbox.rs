//! `lazy list` sorts tasks by who must act.

use insta::assert_snapshot;
use serde_json::json;

use super::walk;
use crate::common::{TestEnv, codes};

#[test]
fn the_inbox_puts_what_needs_a_person_first() {
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = \"true\"\n");
    env.task("landed", &[("landed.txt", "x\n")]);
    env.lazy(&["create", "--goal", "Later"]).success();
    let answering = env.task("answering", &[("c.txt", "c\n")]);
    env.lazy(&["comment", "answering", "--message", "Rename it."])
        .success();
    env.agent(&answering).ok("lazy_show", json!({}));
    walk(
        &env,
        &env.task("ready", &[("a.txt", "A\n")]),
        &[("all", &["a.txt"])],
    );
    env.task("clashing", &[("landed.txt", "y\n")]);
    env.agent(&env.task("asking", &[("b.txt", "B\n")]))
        .ok("lazy_raise", json!({"blocking": true, "title": "Which?"}));
    env.lazy(&["accept", "landed"]).success();
    env.lazy(&["check", "ready"]).success();

    assert_eq!(
        codes(&env.json(&["list"])["tasks"]),
        ["asking", "ready", "clashing", "answering", "later"]
    );
    assert_snapshot!(env.lazy(&["list", "--all"]), @"
    Needs your answer (1)
      asking     Goal of asking
                 1 blocking item · 1 file +1 -1 · 1 hunk unread

    Needs attention (1)
      clashing   Goal of clashing
                 1 file +1 -0 · 1 hunk unread · 1 conflict

    Ready to review (1)
      ready      It behaves better.
                 1 file +1 -1 · 1 hunk unread · check passed

    With the agent (1)
      answering  Goal of answering
                 1 file +1 -0 · 1 hunk unread

    Backlog (1)
      later      Later

    Ended (1)
      landed     accepted  Goal of landed
    ");
}

#[test]
fn a_task_that_cannot_be_read_does_not_hide_the_others() {
    let env = TestEnv::new();
    env.git(&["branch", "fleeting"]);
    env.lazy(&["link", "fleeting"]).success();
    env.git(&["branch", "-qD", "fleeting"]);
    env.task("sound", &[("a.txt", "A\n")]);
    let tasks = &env.json(&["list"])["tasks"];
    assert_eq!(codes(tasks), ["fleeting", "sound"]);
    assert!(
        tasks[0]["problem"]
            .as_str()
            .unwrap()
            .contains("branch `fleeting` no longer exists")
    );
}

#[test]
fn a_sync_does_not_become_the_goal_of_a_linked_branch() {
    let env = TestEnv::new();
    env.git(&["branch", "mine"]);
    env.lazy(&["link", "mine"]).success();
    env.git(&["switch", "-q", "mine"]);
    env.commit(&env.repo, &[("a.txt", "A\n")]);
    env.git(&["commit", "-q", "--amend", "-m", "Shout"]);
    env.git(&["switch", "-q", "main"]);
    env.commit(&env.repo, &[("b.txt", "B\n")]);
    env.lazy(&["sync", "mine"]).success();
    assert_eq!(env.json(&["list"])["tasks"][0]["goal"], "Shout");
}
