//! An agent that someone runs by hand, on a branch that has no task yet.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::{TestEnv, codes, write};

#[test]
fn the_first_write_links_the_branch_and_a_read_never_does() {
    let env = TestEnv::new();
    let agent = env.agent(&env.repo);
    write(&env.repo, "a.txt", "changed\n");
    assert_snapshot!(agent.refused("lazy_commit", json!({ "message": "Change a" })), @"`main` is a branch that tasks land on, so it cannot be a task. Create a branch for the work with `git switch -c NAME`.");

    env.git(&["switch", "-qc", "Fix/Parser"]);
    assert_snapshot!(agent.refused("lazy_show", json!({})), @"This checkout does not belong to an open task. Your first write, such as lazy_commit or lazy_report, creates a task from its branch. To read another task, give its task_id; lazy_list shows the codes.");
    for tool in [
        "lazy_diff",
        "lazy_regions",
        "lazy_artifact_list",
        "lazy_commit",
        "lazy_artifact_add",
    ] {
        agent.refused(tool, json!({}));
    }
    agent.refused("lazy_reply", json!({ "comment_id": "c1", "body": "Done." }));
    agent.refused("lazy_accept", json!({ "task_id": "any" }));
    assert_eq!(agent.ok("lazy_list", json!({})), json!({ "tasks": [] }));

    assert_eq!(
        agent.ok("lazy_commit", json!({ "message": "Change a" }))["task"],
        "fix-parser"
    );
    let shown = env.json(&["show", "fix-parser"]);
    assert_eq!(
        (&shown["branch"], &shown["target"]),
        (&json!("Fix/Parser"), &json!("main"))
    );
}

#[test]
fn the_task_is_looked_up_at_each_call() {
    let env = TestEnv::new();
    let agent = env.agent(&env.repo);
    for branch in ["one", "two"] {
        env.git(&["switch", "-qc", branch, "main"]);
        agent.ok("lazy_raise", json!({ "blocking": false, "title": branch }));
    }
    env.git(&["switch", "-q", "one"]);
    assert_eq!(
        agent.ok("lazy_show", json!({}))["raised"][0]["title"],
        "one"
    );
    let named = env.mcp(&env.repo, &["--task", "two"]);
    assert_eq!(
        named.ok("lazy_show", json!({}))["raised"][0]["title"],
        "two"
    );
}

#[test]
fn a_first_write_that_is_refused_says_that_it_linked_the_branch() {
    let env = TestEnv::new();
    env.git(&["switch", "-qc", "work"]);
    let agent = env.agent(&env.repo);
    assert_snapshot!(agent.refused("lazy_report", json!({ "sections": [] })), @"
    The report was refused:
      - sections: a report needs at least one section. Add one, with a kind and a body.

    Nothing was stored. Fix all of these, and call again.

    This branch is now the task work.
    ");
    assert_eq!(codes(&env.json(&["list"])["tasks"]), ["work"]);
}

#[test]
fn a_target_or_a_detached_head_is_told_to_make_a_branch() {
    let env = TestEnv::new();
    env.git(&["branch", "release"]);
    env.task_with("t", &["--parent", "release"], &[]);
    let agent = env.agent(&env.repo);
    for place in [&["switch", "-q", "release"], &["switch", "-q", "--detach"]] {
        env.git(place);
        assert!(
            agent
                .refused("lazy_final", json!({}))
                .contains("git switch -c NAME")
        );
    }
    assert_eq!(codes(&env.json(&["list"])["tasks"]), ["t"]);
}

#[test]
fn a_turn_opens_at_the_first_write_and_again_after_feedback() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "1\n")]));
    let endings = || {
        let turns = agent.ok("lazy_show", json!({}))["turns"].take();
        turns
            .as_array()
            .unwrap()
            .iter()
            .map(|turn| turn["ending"].clone())
            .collect::<Vec<_>>()
    };
    let report = || {
        let sections = json!([{ "kind": "commentary", "body": "A note." }]);
        agent.ok("lazy_report", json!({ "sections": sections }))["turn"].take()
    };
    assert!(endings().is_empty());
    assert_eq!([report(), report()], [1, 1]);
    assert_eq!(endings(), [json!(null)]);
    agent.ok("lazy_final", json!({}));

    env.lazy(&["comment", "t", "--message", "More, please."])
        .success();
    assert_eq!(endings(), ["done"]);
    assert_eq!(report(), 2);
    agent.ok(
        "lazy_raise",
        json!({ "blocking": false, "title": "A thought" }),
    );
    env.lazy(&["raised", "acknowledge", "t", "r1"]).success();
    assert_eq!(report(), 3);
}
