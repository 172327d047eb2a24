//! `lazy_accept`, for a lead and for the agent of a subtask's parent.

use std::path::PathBuf;

use insta::assert_snapshot;
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{TestEnv, read, write};

#[test]
fn a_lead_accepts_only_what_an_agent_reviews_unless_it_is_trusted() {
    let env = TestEnv::new();
    env.task("for-person", &[("c.txt", "c\n")]);
    env.task_with("for-agent", &["--reviewer", "agent"], &[("d.txt", "d\n")]);
    let lead = env.lead();
    assert!(
        lead.refused("lazy_accept", json!({ "task_id": "for-person" }))
            .contains("is a person")
    );
    assert!(
        lead.refused(
            "lazy_accept",
            json!({ "task_id": "for-agent", "head": "0000000" })
        )
        .contains("which was reviewed")
    );
    lead.ok("lazy_accept", json!({ "task_id": "for-agent" }));
    assert_eq!(files(&env, "main"), "a.txt b.txt d.txt");
    env.mcp(&env.repo, &["--lead", "--accept-any"])
        .ok("lazy_accept", json!({ "task_id": "for-person" }));
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt d.txt");
}

#[test]
fn no_argument_takes_even_a_trusted_lead_past_a_gate() {
    let env = TestEnv::new();
    set_check(
        &env,
        "echo broken; exit 2",
        "[permissions]\nprotected = ['a.txt']",
    );
    env.task("t", &[("c.txt", "c\n")]);
    env.task("guarded", &[("a.txt", "task\n")]);
    let lead = env.mcp(&env.repo, &["--lead", "--accept-any"]);
    assert_snapshot!(lead.refused("lazy_accept", json!({ "task_id": "t" })), @"
    Task t was not accepted.

    Blocker [check-failed]: Task t does not build: its accept check failed (exit 2) in the task's
    own worktree, so merging it into `main` would break `main`.

      command: echo broken; exit 2
      elapsed: [time]

    --- stdout ---
    broken

    Fix it in the task and re-run the accept.

    There is no override on this surface: --allow-broken is a CLI flag with no equivalent here, so merging a tree that does not build takes a human at a terminal.
    ");
    for argument in [
        "allow_broken",
        "skip_pre_accept",
        "leave_uncommitted",
        "check_in",
    ] {
        assert!(
            lead.refused("lazy_accept", json!({ "task_id": "t", argument: true }))
                .contains(argument)
        );
    }
    assert!(
        lead.refused("lazy_accept", json!({ "task_id": "guarded" }))
            .contains("Only a person can approve")
    );
    assert_eq!(files(&env, "main"), "a.txt b.txt");
}

#[test]
fn an_agent_s_subtask_is_checked_and_its_protected_files_are_approved_with_the_parent() {
    let env = TestEnv::new();
    set_check(
        &env,
        "test ! -e ~/broken",
        "[permissions]\nprotected = ['a.txt']",
    );
    let parent = env.task("parent", &[("c.txt", "c\n")]);
    env.task_with(
        "not-its-own",
        &["--parent", "parent", "--reviewer", "agent"],
        &[("d.txt", "d\n")],
    );
    let agent = env.agent(&parent);
    agent.ok("lazy_create", json!({ "goal": "Part", "code": "sub" }));
    let sub = PathBuf::from(sh(&env, &env.repo, "lazy path sub"));
    env.commit(&sub, &[("a.txt", "sub\n")]);
    for other in ["parent", "not-its-own"] {
        agent.refused("lazy_accept", json!({ "task_id": other }));
    }
    write(&env.home, "broken", "");
    assert!(
        agent
            .refused("lazy_accept", json!({ "task_id": "sub" }))
            .contains("no override on this surface")
    );
    sh(&env, &env.home, "rm broken");
    agent.ok("lazy_accept", json!({ "task_id": "sub" }));
    assert_eq!(
        sh(&env, &parent, "cat a.txt; git status --porcelain"),
        "sub"
    );
    assert!(blocked(&env, "parent", "protected-pending").contains("a.txt"));
}

#[test]
fn a_subtask_s_check_runs_on_the_host_if_the_config_says_so() {
    let env = TestEnv::new();
    set_check(
        &env,
        "pwd -P > ~/where",
        "accept_check_runner = 'host'\n[runner]\ntype = 'docker'\nimage = 'localhost/absent'",
    );
    let agent = env.agent(&env.task("parent", &[]));
    agent.ok("lazy_create", json!({ "goal": "Part", "code": "sub" }));
    let sub = sh(&env, &env.repo, "lazy path sub");
    env.commit(sub.as_ref(), &[("c.txt", "c\n")]);
    agent.ok("lazy_accept", json!({ "task_id": "sub" }));
    assert_eq!(read(&env.home, "where").trim_end(), sub);
}
