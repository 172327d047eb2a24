//! What reaches the agent in its next turn.

use serde_json::json;

use super::{assert_holds, cause, worktree};
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, read, write};

#[test]
fn a_line_comment_arrives_once_with_its_code_and_its_id() {
    let env = TestEnv::new();
    let script = format!(
        r#"[ $TURN = 2 ] && call lazy_reply '{{"comment_id":"c1","body":"Done."}}'; {DILIGENT}"#
    );
    let agent = env.script_agent(&script, "");
    env.first_turn("t").success();
    env.lazy(&[
        "comment",
        "t",
        "--message",
        "Why?",
        "--file",
        "a.txt",
        "--line",
        "2",
    ])
    .success();
    env.lazy(&["unblock", "t", "--wait", "--message", "And hurry."])
        .success();
    assert_holds(
        &agent.prompt("t", 2, "work"),
        "## Comment c1, from Test User, on a.txt:2\n\n```\nturn 1\n```\n\nWhy?\n\n\
         ## Comment c2, from Test User\n\nAnd hurry.\n",
    );
    let comments = &env.json(&["show", "t"])["comments"];
    assert_eq!(
        [&comments[0]["status"], &comments[1]["status"]],
        ["answered", "delivered"]
    );
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert!(!agent.prompt("t", 3, "work").contains("# Feedback"));
}

#[test]
fn any_feedback_arrives_as_text() {
    let env = TestEnv::new();
    let agent = env.script_agent("true", "");
    env.lazy(&["create", "--code", "t", "--goal", "/clear"])
        .success();
    env.lazy(&["unblock", "t", "--wait", "--message", "--resume @a.txt"])
        .success();
    let long = "x".repeat(900_000);
    let lead = env.lead();
    lead.ok(
        "lazy_unblock",
        json!({ "task_id": "t", "feedback": format!("/cost a\0b {long}") }),
    );
    assert_eq!(
        lead.ok("lazy_wait", json!({ "task_id": "t" }))["ending"],
        "stopped"
    );

    let prompts = [1, 2].map(|turn| agent.prompt("t", turn, "work"));
    assert!(
        prompts
            .iter()
            .all(|prompt| prompt.starts_with("You are the agent"))
    );
    assert_holds(&prompts[0], "\n--resume @a.txt\n");
    assert!(prompts[1].contains(&format!("\n/cost a<U+0000>b {long}\n")));
}

#[test]
fn a_failed_turn_loses_no_feedback_and_a_late_comment_waits() {
    let env = TestEnv::new();
    let agent = env.script_agent("[ $TURN != 1 ] || { hold midway; exit 1; }", "");
    env.create("t");
    env.lazy(&["unblock", "t", "--message", "Early."]).success();
    agent.await_hold("midway");
    env.lazy(&["unblock", "t", "--message", "Refused."])
        .refused("is working");
    env.lazy(&["comment", "t", "--message", "Late."]).success();
    agent.release("midway");
    assert_eq!(env.json(&["wait", "t"])["tasks"][0]["ending"], "failed");

    env.lazy(&["unblock", "t", "--wait"]).success();
    let prompt = agent.prompt("t", 2, "work");
    for part in ["Early.", "Late.", "The last turn did not finish"] {
        assert_holds(&prompt, part);
    }
    assert!(!prompt.contains("Refused."));
}

#[test]
fn a_persons_message_decides_no_item() {
    let env = TestEnv::new();
    let script = r#"[ $TURN = 1 ] && call lazy_raise '{"blocking":true,"title":"Which?"}'
        call lazy_final || echo refused"#;
    let agent = env.script_agent(script, "");
    env.first_turn("t").success();
    let again = env
        .lazy(&["unblock", "t", "--wait", "--message", "Any."])
        .success();
    assert_holds(
        &again.stderr,
        "until a person has decided these raised items: r1",
    );
    assert_holds(&agent.prompt("t", 2, "work"), "  - r1: Which?");
    assert_eq!(env.turns("t"), ["needs_decision: work"; 2]);
}

#[test]
fn a_conflict_is_left_to_the_agent_and_never_committed_with_its_markers() {
    let env = TestEnv::new();
    let script = "case $LAZY_STEP$TURN in
        work2) call lazy_final ;;
        work3) echo both >a.txt; call lazy_final ;;
        present*) present ;;
    esac";
    let agent = env.script_agent(script, "");
    let tree = env.task("t", &[("a.txt", "ours\n")]);
    env.lazy(&["start", "t", "--wait"]).success();
    env.commit(&env.repo, &[("a.txt", "theirs\n")]);
    write(&tree, "draft.txt", "uncommitted\n");

    env.lazy(&["unblock", "t", "--wait"])
        .refused("given that merge to resolve");
    assert_holds(
        &cause(&env, "t"),
        "still contain conflict markers:\n  - a.txt",
    );
    assert_holds(&read(&worktree(&env, "t"), "a.txt"), "<<<<<<<");
    assert_eq!(env.git(&["show", "lazy/t:a.txt"]), "ours");

    env.lazy(&["unblock", "t", "--wait"]).success();
    for turn in [2, 3] {
        assert_holds(
            &agent.prompt("t", turn, "work"),
            "The conflicts:\n\n  - a.txt\n",
        );
    }
    env.lazy(&["accept", "t"]).success();
    assert_eq!(
        [read(&env.repo, "a.txt"), read(&env.repo, "draft.txt")],
        ["both\n", "uncommitted\n"]
    );
}

#[test]
fn an_agent_that_strays_from_its_branch_is_told_to_come_back() {
    let env = TestEnv::new();
    let script = "case $TURN in 1) git switch -q --detach; echo new >a.txt ;; *) git switch -q lazy/t ;; esac";
    let agent = env.script_agent(script, "");
    env.first_turn("t").refused("could not be committed");
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_holds(&agent.prompt("t", 2, "work"), "switch it back to `lazy/t`");
    assert_eq!(env.git(&["show", "lazy/t:a.txt"]), "new");
}
