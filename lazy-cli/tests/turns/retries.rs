//! Nothing that happens to a conversation, and no rate limit, leaves a task stuck.

use std::time::{SystemTime, UNIX_EPOCH};

use super::acp::Speaker;
use super::{assert_holds, cause, worktree};
use crate::common::{read, wait_until};

#[test]
fn a_full_conversation_is_replaced_from_the_goal_the_report_and_the_open_feedback() {
    let script = r#"on_prompt() {
        case $N in
            1) echo one >a.txt; present; call lazy_reply '{"comment_id":"c1","body":"Capped."}'; finish ;;
            2) echo half >b.txt; finish max_tokens ;;
            *) present; finish ;;
        esac
    }"#;
    let speaker = Speaker::new(script, "");
    let env = &speaker.env;
    for comment in ["Cap the delay.", "Log each retry.", "Settled long ago."] {
        env.lazy(&["comment", "t", "--message", comment]).success();
    }
    speaker.turn(&[]).success();
    env.lazy(&["comments", "t", "--resolve", "c3"]).success();
    speaker.turn(&["--message", "Add jitter."]).success();

    assert_eq!(speaker.sessions(), ["s:1", "s:1", "s:2"]);
    assert!(!speaker.prompt(2).contains("Log each retry."));
    let prompt = speaker.prompt(3);
    for part in [
        "Goal of t",
        "It greets.",
        "Capped.",
        "Log each retry.",
        "Add jitter.",
        "You were interrupted",
    ] {
        assert_holds(&prompt, part);
    }
    assert!(!prompt.contains("Settled long ago."));
    assert_eq!(read(&worktree(env, "t"), "b.txt"), "half\n");
    assert_eq!(
        env.json(&["show", "t"])["turns"][1]["usage"]["input_tokens"],
        20
    );
}

#[test]
fn a_step_that_fits_in_no_conversation_fails_and_the_next_turn_goes_on() {
    let speaker = Speaker::new(
        "on_prompt() { if [ $N -le 4 ]; then finish max_tokens; else finish; fi; }",
        "",
    );
    speaker.turn(&[]).refused("ran out of context");
    speaker.turn(&[]).success();
    assert_eq!(speaker.sessions(), ["s:1", "s:2", "s:3", "s:3", "s:4"]);
}

#[test]
fn a_damaged_conversation_is_replaced_unless_a_new_one_fails_too() {
    let script =
        "on_prompt() { case $N in 2 | 3 | 5) refuse 400 'Bad request' ;; *) finish ;; esac; }";
    let speaker = Speaker::new(script, "");
    speaker.turn(&[]).success();
    speaker.turn(&[]).refused("Bad request");
    for _ in 0..3 {
        speaker.turn(&[]).success();
    }
    assert_eq!(
        speaker.sessions(),
        ["s:1", "s:1", "s:2", "s:1", "s:1", "s:3", "s:3"]
    );
}

#[test]
fn a_person_can_start_afresh_or_hand_the_task_over() {
    let speaker = Speaker::new("", "");
    let arguments = |args: &[&str]| {
        speaker.turn(args).success();
        read(&speaker.out, "arguments").trim().to_owned()
    };
    assert_eq!(
        arguments(&["--agent", "goose", "--model", "small"]),
        "acp small"
    );
    assert_eq!(arguments(&["--model", "large"]), "acp large");
    assert_eq!(arguments(&["--fresh"]), "acp large");
    assert_eq!(arguments(&["--agent", "goose"]), "acp large");
    assert!(!arguments(&["--agent", "copilot"]).contains("large"));
    assert!(arguments(&[]).starts_with("--acp"));
    assert_eq!(
        speaker.sessions(),
        ["s:1", "s:1", "s:2", "s:2", "s:3", "s:3"]
    );
    assert_holds(&speaker.prompt(3), "Answer 2.");
    assert_holds(&speaker.prompt(5), "Answer 4.");
}

#[test]
fn a_rate_limit_is_waited_out_in_the_same_conversation() {
    let script =
        "on_prompt() { if [ $N = 1 ]; then refuse 429 'Try again in 0s.'; else finish; fi; }";
    let speaker = Speaker::new(script, "");
    speaker.turn(&["--message", "Add jitter."]).success();
    assert_eq!(speaker.env.turns("t"), ["stopped: work"]);
    assert_eq!(speaker.sessions(), ["s:1", "s:1"]);
    assert_holds(&speaker.prompt(2), "Add jitter.");
    assert_holds(&speaker.env.lazy(&["log", "t"]).stdout, "for a rate limit");
}

#[test]
fn the_wait_is_shown_and_can_be_stopped() {
    let script = "on_prompt() { echo half >a.txt; refuse 429 'Try again in 2 hours.'; }";
    let speaker = Speaker::new(script, "");
    let env = &speaker.env;
    let before = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_millis() as u64;
    env.lazy(&["unblock", "t", "--message", "Add jitter."])
        .success();
    let retry_at = || env.json(&["list"])["tasks"][0]["retry_at_ms"].as_u64();
    wait_until("the turn waits", || retry_at().is_some());
    let at = retry_at().unwrap();
    assert_eq!((at - before) / 3_600_000, 2);
    let time = format!("{:02}:{:02}", at / 3_600_000 % 24, at / 60_000 % 60);
    let list = env.lazy(&["list"]).stdout.replace('\u{a0}', " ");
    assert_holds(&list, "waits for a rate limit until ");
    assert_holds(&list, &time);
    assert_holds(
        &env.lazy(&["show", "t"]).stdout,
        "waits for a rate limit until ",
    );

    env.lazy(&["stop", "t"]).success();
    assert_eq!(
        (env.turns("t"), retry_at()),
        (vec!["interrupted: work".into()], None)
    );
    assert_eq!(env.git(&["show", "lazy/t:a.txt"]).trim(), "half");
    assert_eq!(env.json(&["show", "t"])["comments"][0]["status"], "queued");
}

#[test]
fn the_wait_has_a_bound() {
    for (words, prompts) in [("Too many requests.", 2), ("Try again in 2 hours.", 1)] {
        let script = format!("on_prompt() {{ refuse 429 '{words}'; }}");
        let speaker = Speaker::new(&script, "rate_limit_wait = 1");
        speaker.turn(&[]).refused(words);
        assert_holds(&cause(&speaker.env, "t"), "`rate_limit_wait`");
        assert_eq!(speaker.sessions().len(), prompts);
    }
}
