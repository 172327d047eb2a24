//! Comments follow their lines, reach the agent, and are answered.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{column, numbered, with_two_files};
use crate::common::TestEnv;

fn comments(env: &TestEnv) -> Value {
    env.json(&["comments", "t"])["comments"].clone()
}

fn comment_on(env: &TestEnv, place: &str) -> crate::common::Output {
    env.lazy(
        &[
            &["comment", "t", "--message", "Why?"],
            &place.split_whitespace().collect::<Vec<_>>()[..],
        ]
        .concat(),
    )
}

#[test]
fn a_comment_follows_its_lines_until_they_change() {
    let env = with_two_files();
    let worktree = env.task("t", &[("one.txt", &numbered(&[(30, "thirty")]))]);
    comment_on(&env, "--file one.txt --line 30 --end 31").success();
    comment_on(&env, "--file one.txt --line 30 --side old").success();
    comment_on(&env, "--file two.txt --line 5").success();

    env.git_in(&worktree, &["mv", "one.txt", "uno.txt"]);
    env.commit(
        &worktree,
        &[("uno.txt", &numbered(&[(1, "one\nmore"), (30, "thirty")]))],
    );
    assert_eq!(
        column(&comments(&env), "file"),
        json!(["uno.txt", "uno.txt", "two.txt"])
    );
    assert_eq!(column(&comments(&env), "line"), json!([31, 30, 5]));

    env.commit(&worktree, &[("uno.txt", &numbered(&[(30, "rewritten")]))]);
    assert_eq!(
        column(&comments(&env), "outdated"),
        json!([true, false, false])
    );
    assert_snapshot!(env.lazy(&["comments", "t"]), @"
    ┃ c1 Test User · one.txt:30-31 (outdated) · queued
    ┃ > thirty
    ┃ > line 31
    ┃ Why?

    ┃ c2 Test User · uno.txt:30 (old side) · queued
    ┃ > line 30
    ┃ Why?

    ┃ c3 Test User · two.txt:5 · queued
    ┃ > line 5
    ┃ Why?
    ");
}

#[test]
fn a_comment_is_queued_delivered_answered_and_then_resolved_by_a_person() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "A\n")]);
    let status = || comments(&env)[0]["status"].clone();
    comment_on(&env, "--file a.txt --line 1").success();
    env.lead().ok("lazy_show", json!({"task_id": "t"}));
    assert_eq!(status(), "queued");

    let agent = env.agent(&worktree);
    let delivered = &agent.ok("lazy_show", json!({}))["comments"][0];
    assert_eq!(
        (
            &delivered["body"],
            delivered["quote"].as_str().unwrap().trim()
        ),
        (&json!("Why?"), "A")
    );
    assert_eq!(status(), "delivered");

    assert!(
        agent
            .refused("lazy_reply", json!({"comment_id": "c9", "body": "So."}))
            .contains("It has: c1")
    );
    agent.ok(
        "lazy_reply",
        json!({"comment_id": "c1", "body": "It is shouted."}),
    );
    assert_eq!(
        (status(), &comments(&env)[0]["replies"][0]["body"]),
        (json!("answered"), &json!("It is shouted."))
    );
    env.lazy(&["comments", "t", "--resolve", "c1"]).success();
    assert_eq!(status(), "resolved");
}

#[test]
fn a_comment_on_lines_that_are_not_there_is_refused() {
    let env = TestEnv::new();
    env.task("t", &[("new.txt", "one\ntwo\n"), ("data.bin", "\0")]);
    for (place, cause) in [
        ("--file new.txt --line 3", "has lines 1 to 2"),
        ("--file new.txt --line 2 --end 1", "has lines 1 to 2"),
        (
            "--file new.txt --line 1 --side old",
            "does not exist on that side",
        ),
        ("--file data.bin --line 1", "is not shown as text"),
        ("--file old.txt --line 1", "has no changed file `old.txt`"),
    ] {
        comment_on(&env, place).refused(cause);
    }
    env.lazy(&["comment", "t", "--message", " "])
        .refused("The comment is empty");
    assert_eq!(comments(&env), json!([]));
}
