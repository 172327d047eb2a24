//! Agents that direct other agents.

use serde_json::json;

use super::assert_holds;
use crate::common::agent::DILIGENT;
use crate::common::{LAZY, TestEnv, read};

/// Asks a question in its first turn, and does the work in its second.
const ASKS_FIRST: &str = r#"case $TURN in
    1) call lazy_raise '{"blocking":true,"title":"Which file?"}' ;;
    *) echo new >b.txt; call lazy_final ;;
esac"#;

#[test]
fn an_agent_runs_reviews_and_accepts_its_subtask_and_neither_is_presented() {
    let env = TestEnv::new();
    let script = format!(
        r#"[ $LAZY_TASK = part ] && {{ {ASKS_FIRST}; exit; }}
        set -e
        call lazy_create '{{"goal":"A part","code":"part"}}'
        call lazy_start '{{"task_id":"part"}}'
        call lazy_wait '{{"task_id":"part"}}'
        call lazy_unblock '{{"task_id":"part","feedback":"The second."}}'
        call lazy_wait '{{"task_id":"part"}}'
        call lazy_accept '{{"task_id":"part"}}'
        call lazy_final"#
    );
    let agent = env.script_agent(&script, "");
    env.first_turn("whole").success();
    assert_eq!(env.turns("whole"), ["done: work"]);
    assert_eq!(env.turns("part"), ["needs_decision: work", "done: work"]);
    assert_holds(
        &agent.prompt("part", 2, "work"),
        "Answered by the agent of whole:\n\nThe second.",
    );
    assert_eq!(env.json(&["regions", "whole"])["source"], "subtasks");
    env.lazy(&["accept", "whole"]).success();
    assert_eq!(read(&env.repo, "b.txt"), "new\n");
}

#[test]
fn a_subtasks_turn_outlives_its_parents() {
    let env = TestEnv::new();
    let script = r#"[ $LAZY_TASK = part ] && { hold part; call lazy_final; exit; }
        call lazy_create '{"goal":"A part","code":"part"}'
        call lazy_start '{"task_id":"part"}'
        hold whole"#;
    let agent = env.script_agent(script, "");
    env.create("whole");
    env.lazy(&["start", "whole"]).success();
    agent.await_hold("whole");
    env.lazy(&["stop", "whole"]).success();
    agent.release("part");
    assert_eq!(env.json(&["wait", "part"])["tasks"][0]["ending"], "done");
}

#[test]
fn a_parent_whose_subtasks_were_all_closed_is_presented() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    env.create("t");
    env.task_with("part", &["--parent", "t"], &[]);
    env.lazy(&["start", "t", "--wait"]).success();
    env.lazy(&["close", "part"]).success();
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_eq!(env.turns("t"), ["done: work", "done: work present"]);
}

#[test]
fn an_agent_directs_only_the_subtasks_that_it_created() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let agent = env.agent(&env.task("own", &[]));
    env.task("other", &[("b.txt", "new\n")]);
    env.task_with("persons", &["--parent", "own"], &[("c.txt", "new\n")]);
    for task in ["own", "other", "persons"] {
        let named = json!({ "task_id": task });
        let refusals = ["lazy_start", "lazy_wait", "lazy_accept", "lazy_close"]
            .map(|tool| agent.refused(tool, named.clone()));
        let unblock = agent.refused(
            "lazy_unblock",
            json!({ "task_id": task, "feedback": "Go." }),
        );
        for refusal in refusals.iter().chain([&unblock]) {
            assert_holds(refusal, "only to a subtask that it created");
        }
        assert!(env.turns(task).is_empty());
    }
    let report =
        json!({ "task_id": "other", "sections": [{ "kind": "commentary", "body": "Hi." }] });
    agent.refused("lazy_report", report);
    assert!(env.json(&["show", "other"])["report"].is_null());
}

#[test]
fn a_steps_shell_directs_only_the_subtasks_that_its_agent_created() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    env.task("own", &[]);
    env.task("other", &[]);
    env.task_with("persons", &["--parent", "own"], &[]);
    let in_step = |args: &[&str]| {
        let mut lazy = env.command(LAZY, &env.repo);
        env.run(
            lazy.args(args)
                .env("LAZY_STEP", "work")
                .env("LAZY_TASK", "own"),
        )
    };
    for task in ["own", "other", "persons"] {
        for verb in ["start", "unblock", "stop"] {
            in_step(&[verb, task]).refused("only to a subtask that it created");
        }
        assert!(env.turns(task).is_empty());
    }
    in_step(&["create", "--goal", "Part", "--parent", "own"]).success();
    in_step(&["start", "part", "--wait"]).success();
    in_step(&["stop", "part"]).success();
}

#[test]
fn a_lead_answers_only_what_an_agent_is_to_review() {
    let env = TestEnv::new();
    env.script_agent(ASKS_FIRST, "");
    let lead = env.lead();
    for (reviewer, status) in [("agent", "responded"), ("human", "open")] {
        env.task_with(reviewer, &["--reviewer", reviewer], &[]);
        let named = json!({ "task_id": reviewer });
        lead.ok("lazy_start", named.clone());
        assert_eq!(
            lead.ok("lazy_wait", named.clone())["blocking"][0]["title"],
            "Which file?"
        );
        lead.ok(
            "lazy_unblock",
            json!({ "task_id": reviewer, "feedback": "The second." }),
        );
        lead.ok("lazy_wait", named);
        assert_eq!(env.json(&["show", reviewer])["raised"][0]["status"], status);
    }
}

#[test]
fn a_wait_that_runs_out_says_so() {
    let env = TestEnv::new();
    env.script_agent("hold for-ever", "");
    env.create("t");
    let lead = env.lead();
    lead.ok("lazy_start", json!({ "task_id": "t" }));
    let waited = lead.ok("lazy_wait", json!({ "task_id": "t", "timeout": 0 }));
    assert_eq!(
        (&waited["status"], &waited["timed_out"]),
        (&json!("working"), &json!(true))
    );
    env.lazy(&["stop", "t"]).success();
}
