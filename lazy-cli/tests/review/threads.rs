//! Replying to, editing and deleting comments, and suggested changes.

use insta::assert_snapshot;
use lazy_core::{Actor, LineRange, Side, Watch};
use serde_json::{Value, json};

use super::{column, unread};
use crate::common::accepting::blocked;
use crate::common::{Output, Terminal, TestEnv, read, write};
use crate::hooks::install;

fn act(env: &TestEnv, args: &[&str]) -> Output {
    env.lazy(&[&["comments", "t"], args].concat())
}

fn comments(env: &TestEnv) -> Value {
    env.json(&["comments", "t"])["comments"].clone()
}

fn suggest(env: &TestEnv, lines: [&str; 2], text: &str) -> Output {
    let place = ["--file", "f", "--line", lines[0], "--end", lines[1]];
    env.lazy(&[&["comment", "t", "--suggest", text], &place[..]].concat())
}

#[test]
fn a_reply_and_an_edit_reach_the_agent_with_their_thread() {
    let env = TestEnv::new();
    let script = r#"[ $LAZY_STEP = work ] || exit 0
        call lazy_reply '{"comment_id":"c1","body":"It is usual."}'"#;
    let agent = env.script_agent(script, "");
    env.task("t", &[("f", "one\n")]);
    env.lazy(&["comment", "t", "-m", "Why one?"]).success();
    suggest(&env, ["1", "1"], "two").success();
    env.lazy(&["start", "t", "--wait"]).success();
    assert!(
        agent
            .prompt("t", 1, "work")
            .contains("```suggestion\ntwo\n```")
    );

    act(&env, &["--resolve", "c1"]).success();
    act(&env, &["--reply", "c1", "-m", "Not here."]).success();
    act(&env, &["--edit", "c1.2", "-m", "Not in this file."]).success();
    assert_eq!(
        column(&comments(&env), "status"),
        json!(["queued", "delivered"])
    );
    let refusal = blocked(&env, "t", "feedback-undelivered");
    assert!(refusal.contains("Not in this file."), "{refusal}");
    env.lazy(&["unblock", "t", "--wait"]).success();
    let prompt = agent.prompt("t", 2, "work");
    let thread = "Why one?\n\n### Your reply\n\nIt is usual.\n\n### New reply from Test User\n\nNot in this file.";
    assert!(
        prompt.contains(thread) && !prompt.contains("c2"),
        "{prompt}"
    );

    act(&env, &["--resolve", "c1"]).success();
    act(&env, &["--reopen", "c1"]).success();
    assert_eq!(comments(&env)[0]["status"], "answered");
}

#[test]
fn only_its_author_edits_or_deletes_a_text() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("f", "one\n")]));
    for text in ["First", "Second"] {
        env.lazy(&["comment", "t", "-m", text]).success();
    }
    agent.ok("lazy_reply", json!({"comment_id": "c2", "body": "Done."}));
    act(&env, &["--edit", "c2.1", "-m", "No."]).refused("only its author");
    act(&env, &["--delete", "c2.1"]).refused("only its author");
    act(&env, &["--delete", "c2.2"]).refused("It has: c1, c2, c2.1");
    act(&env, &["--edit", "c1", "-m", " "]).refused("is empty");

    act(&env, &["--delete", "c1"]).success();
    act(&env, &["--delete", "c2"]).success();
    act(&env, &["--edit", "c2", "-m", "Back"]).refused("is deleted");
    act(&env, &["--reply", "c2", "-m", "Thanks."]).success();
    env.lazy(&["comment", "t", "-m", "Third"]).success();
    assert_snapshot!(act(&env, &[]), @r"
    ┃ c2 Test User · queued
    ┃ (deleted)
    ┃ ↳ the agent of t c2.1
    ┃   Done.
    ┃ ↳ Test User c2.2
    ┃   Thanks.

    ┃ c3 Test User · queued
    ┃ Third
    ");
    let shown = agent.ok("lazy_show", json!({}));
    assert_eq!(shown["comments"][0]["replies"][1]["body"], "Thanks.");
    assert_eq!(
        column(&comments(&env), "status"),
        json!(["delivered", "delivered"])
    );
}

#[test]
fn a_suggestion_is_committed_where_its_lines_are_now() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("f", "a\r\nb\r\nc\r\nd\r\ne\r\n")]);
    suggest(&env, ["2", "3"], "\tB").success();
    suggest(&env, ["4", "5"], "").success();
    suggest(&env, ["1", "1"], "a").success();
    env.commit(&tree, &[("f", "0\r\na\r\nb\r\nc\r\nd\r\nnew\r\ne\r\n")]);
    env.lazy(&["read", "t"]).success();

    // Each refusal leaves the branch and the worktree alone.
    let head = env.git(&["rev-parse", "lazy/t"]);
    act(&env, &["--apply", "c2"]).refused("have changed since");
    act(&env, &["--apply", "c3"]).refused("is the same as");
    write(&tree, "f", "unsaved\n");
    act(&env, &["--apply", "c1"]).refused("would overwrite");
    assert_eq!(read(&tree, "f"), "unsaved\n");
    env.git_in(&tree, &["checkout", "f"]);
    install(&env, "commit-msg", "grep -q ^fix: \"$1\"");
    act(&env, &["--apply", "c1"]).refused("A hook refused");
    assert_eq!(env.git(&["rev-parse", "lazy/t"]), head);

    write(&tree, "a.txt", "other work\n");
    act(&env, &["--apply", "c1", "-m", "fix: b"]).success();
    assert_eq!(read(&tree, "f"), "0\r\na\r\n\tB\r\nd\r\nnew\r\ne\r\n");
    assert_eq!(read(&tree, "a.txt"), "other work\n");
    let log = env.git(&["log", "-1", "--format=%P %s", "--name-only", "lazy/t"]);
    assert_eq!(log, format!("{head} fix: b\n\nf"));
    let applied = &comments(&env)[0];
    assert_eq!(applied["status"], "resolved");
    assert_eq!(applied["applied"], env.git(&["rev-parse", "lazy/t"]));
    assert_eq!(unread(&env, "t"), json!([1]));
    act(&env, &["--apply", "c1"]).refused("already committed");
}

#[test]
fn an_embedder_suggests_and_only_a_person_applies() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "one\n")]);
    let (project, task) = (lazy_cli::open(&env.repo).unwrap(), &"t".parse().unwrap());
    let (reviews, watch) = (project.reviews(), &Watch::default());
    let details = project.show(&Actor::Lead, task).unwrap();
    let suggest = |side| {
        let lines = LineRange::new(details.files()[0], side, 1..=1);
        reviews.suggest_change(&Actor::Lead, &details, "Better:", &lines, "two")
    };
    assert_eq!(suggest(Side::Old).unwrap_err().code(), "no-such-lines");
    let id = suggest(Side::New).unwrap();
    let comments = reviews.comments(task).unwrap();
    let message = comments[0].thread()[0];
    assert_eq!(message.suggestion().unwrap(), "two\n");
    assert!(message.belongs_to(&Actor::Lead) && !message.belongs_to(&Actor::Owner));
    for actor in [Actor::TrustedLead, Actor::Agent(task.clone())] {
        let refused = reviews.apply_suggestion(&actor, task, &id, None, watch);
        assert_eq!(refused.unwrap_err().code(), "not-allowed");
    }
    act(&env, &["--apply", &id]).success();
    assert_eq!(read(&tree, "a.txt"), "two\n");
}

#[test]
fn the_terminal_ui_has_threads_suggestions_and_undo() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("f", "one\n"), ("g", "other\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (100, 30)) else {
        return;
    };
    terminal.shows("0/2 read");
    terminal.press(&["Space"], "1 + one");
    terminal.press(&["Space"], "1/2 read");
    terminal.press(&["s", "y"], "2/2 read");
    terminal.press(&["Z"], "1/2 read");
    terminal.press(&["Z"], "Marked 1 hunk unread again");
    assert_eq!(unread(&env, "t"), json!([1, 1]));
    terminal.press(&["Z"], "no mark or sign-off");

    terminal.press(&["/", "one", "Enter"], "Match 1 of 1");
    terminal.press(&["i", " more", "Enter"], "+one more");
    terminal.press(&["Down", "c", "Please", "Enter"], "Replied to c1");
    terminal.press(&["E"], "Edit which?");
    terminal.press(&["Enter", " do", "Enter"], "Edited c1.1");
    terminal.shows("Please do");
    terminal.press(&["D", "Enter", "y"], "Deleted c1.1");
    terminal.press(&["x"], "Resolved c1");
    terminal.press(&["O", "Enter"], "Reopened c1");
    terminal.press(&["Down", "A", "y"], "Committed the suggestion");
    assert_eq!(read(&tree, "f"), "one more\n");
}
