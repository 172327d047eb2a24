//! The filters, the badges and `--watch` of `lazy list`.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use super::listed;
use crate::common::accepting::spawn;
use crate::common::agent::DILIGENT;
use crate::common::{LAZY, Terminal, TestEnv, codes};

#[test]
fn a_task_must_pass_every_filter() {
    let env = TestEnv::new();
    env.task("clash", &[("a.txt", "task\n")]);
    env.task("seen", &[("c.txt", "c\n")]);
    env.task_with("part", &["--parent", "seen"], &[("d.txt", "d\n")]);
    env.create("later");
    env.create("old");
    env.lazy(&["close", "old"]).success();
    env.lazy(&["diff", "seen", "--full"]).success();
    env.lazy(&["read", "seen"]).success();
    env.commit(&env.repo, &[("a.txt", "main\n")]);
    for (filter, expected) in [
        (&["GOAL", "la"][..], "clash seen part later"),
        (&["goal", "of CLA"], "clash"),
        (&["old"], ""),
        (&["old", "--all"], "old"),
        (&["--status", "backlog,closed"], "later old"),
        (&["--inbox", "ready_to_review"], "clash seen part"),
        (
            &["--inbox", "ready-to-review", "--parent", "main"],
            "clash seen",
        ),
        (&["--parent", "seen"], "part"),
        (&["--has", "unread"], "clash part"),
        (&["--has", "unread,conflicts"], "clash"),
    ] {
        assert_eq!(listed(&env, filter), expected, "{filter:?}");
    }
    assert_eq!(env.lazy(&["list", "--has", "bugs"]).code, Some(2));
}

#[test]
fn a_row_shows_a_failed_post_turn_and_the_files_that_wait_for_approval() {
    let env = TestEnv::new();
    let config = "[checks]\npost_turn = 'false'\n[permissions]\nprotected = ['*.txt']";
    env.script_agent(DILIGENT, config);
    env.first_turn("t").success();
    let list = env.lazy(&["list"]).stdout;
    assert!(
        list.contains("post_turn failed · 1 protected file pending"),
        "{list}"
    );
    assert_eq!(listed(&env, &["--has", "failure,protected"]), "t");

    let pending = || env.json(&["list"])["tasks"][0]["protected"].clone();
    env.lazy(&["diff", "t", "--full"]).success();
    env.lazy(&["approve", "t", "a.txt"]).success();
    assert_eq!(pending(), 0);
    let worktree = env.lazy(&["path", "t"]).stdout;
    env.commit(
        worktree.trim_end().as_ref(),
        &[("a.txt", "again\n"), ("new.txt", "")],
    );
    assert_eq!(pending(), 1);
}

#[test]
fn watch_prints_the_list_again_for_a_new_task_and_for_a_plain_commit() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[]);
    let mut watch = spawn(&env, &["list", "--watch", "--json"]);
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(next()["tasks"][0]["files"], 0);
    env.commit(&worktree, &[("c.txt", "c\n")]);
    assert_eq!(next()["tasks"][0]["files"], 1);
    env.create("u");
    assert_eq!(codes(&next()["tasks"]), ["t", "u"]);
    watch.kill().unwrap();
    watch.wait().unwrap();
}

#[test]
fn watch_redraws_a_terminal_and_says_what_does_not_fit() {
    let env = TestEnv::new();
    let Some(terminal) = Terminal::start(&env, &format!("{LAZY} list --watch"), (80, 5)) else {
        return;
    };
    terminal.shows("There are no open tasks");
    for code in ["a", "b", "c"] {
        env.task(code, &[(code, "new\n")]);
    }
    let screen = terminal.shows("c  Review  1 file");
    assert!(
        screen.starts_with("Ready to review (3)\na  Review"),
        "{screen}"
    );
    env.create("d");
    let screen = terminal.shows("... and 2 more lines");
    assert!(
        screen.starts_with("Ready to review (3) · Backlog (1)"),
        "{screen}"
    );
}
