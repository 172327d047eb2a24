//! A comment stays queued until a `work` step has had it, and blocks accept until then.

use super::assert_holds;
use crate::common::accepting::{blocked, lands, message, show};
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, codes};

#[test]
fn a_comment_blocks_until_it_is_delivered_or_resolved() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    env.first_turn("t").success();
    env.lazy(&["comment", "t", "--message", "Wrong file."])
        .success();
    assert_holds(
        &blocked(&env, "t", "feedback-undelivered"),
        "c1: Wrong file.",
    );
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_eq!(codes(&show(&env, "t")["blockers"]), [""; 0]);

    env.lazy(&["comment", "t", "--message", "Never mind."])
        .success();
    blocked(&env, "t", "feedback-undelivered");
    env.lazy(&["comments", "t", "--resolve", "c2"]).success();
    lands(&env, &["t"]);
}

#[test]
fn a_task_that_has_had_no_turn_has_no_agent_to_wait_for() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "A\n")]);
    env.lazy(&["comment", "t", "--message", "A note."])
        .success();
    lands(&env, &["t"]);
}

#[test]
fn an_undelivered_answer_is_a_notice() {
    let env = TestEnv::new();
    let script = r#"[ $LAZY_STEP = work ] && echo A >a.txt && call lazy_raise '{"blocking":true,"title":"Which?"}'; true"#;
    env.script_agent(script, "");
    env.first_turn("t").success();
    env.lazy(&["raised", "respond", "t", "r1", "That."])
        .success();
    let result = lands(&env, &["t"]);
    assert_holds(&message(&result["notices"], "answer-undelivered"), "r1");
}

#[test]
fn a_comment_that_the_present_step_sees_goes_to_the_next_work_step() {
    let env = TestEnv::new();
    let script = format!(
        r#"[ $LAZY_STEP$TURN = present1 ] && hold presenting && call lazy_show &&
            call lazy_reply '{{"comment_id":"c1","body":"Noted."}}'
        {DILIGENT}"#
    );
    let agent = env.script_agent(&script, "");
    env.create("t");
    env.lazy(&["start", "t"]).success();
    agent.await_hold("presenting");
    env.lazy(&["comment", "t", "--message", "Rename it."])
        .success();
    agent.release("presenting");
    env.lazy(&["wait", "t"]).success();
    assert_eq!(
        show(&env, "t")["comments"][0]["replies"][0]["body"],
        "Noted."
    );
    blocked(&env, "t", "feedback-undelivered");
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_holds(&agent.prompt("t", 2, "work"), "Rename it.");
}

#[test]
fn a_comment_that_an_interrupted_turn_replied_to_is_delivered_again() {
    let env = TestEnv::new();
    let script = r#"[ $TURN != 1 ] || { call lazy_reply '{"comment_id":"c1","body":"Will do."}'; hold replied; }"#;
    let agent = env.script_agent(script, "");
    env.create("t");
    env.lazy(&["unblock", "t", "--message", "Rename it."])
        .success();
    agent.await_hold("replied");
    env.lazy(&["stop", "t"]).success();
    assert_eq!(show(&env, "t")["comments"][0]["status"], "queued");
    for turn in [2, 3] {
        env.lazy(&["unblock", "t", "--wait"]).success();
        assert_eq!(
            agent.prompt("t", turn, "work").contains("Rename it."),
            turn == 2
        );
    }
}
