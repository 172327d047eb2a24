//! A credential in any commit that would land, and one that an agent leaves uncommitted.

use serde_json::json;

use crate::common::accepting::*;
use crate::common::{Terminal, TestEnv, codes, read, write};

/// A made-up GitHub token. It is put together here, so that this file contains no credential.
pub fn token(last: char) -> String {
    format!("ghp_{}{last}", "aB3dE5g".repeat(5))
}

#[test]
fn a_key_that_a_later_commit_removes_blocks_a_merge_and_not_a_squash() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let with_key = format!("one\nkey = {}\n", token('1'));
    let commit = env.commit(&tree, &[("conf/app.ini", &with_key), ("c.txt", "c\n")]);
    refuses(&env, &["t", "--style", "squash"], "secret");
    sh(&env, &tree, "rm -r conf; save");

    let message = blocked(&env, "t", "secret");
    let place = format!("conf/app.ini:2: a GitHub token, in commit {commit:.12} (removed since)");
    assert!(message.contains(&place), "{message}");
    let said = sh(
        &env,
        &env.repo,
        "lazy show t; lazy show t --json; lazy accept t 2>&1 || true",
    );
    let to_agent = env.agent(&tree).ok("lazy_show", json!({})).to_string();
    for output in [said, to_agent] {
        assert!(output.contains(&place) && !output.contains(&token('1')[4..]));
    }
    lands(&env, &["t", "--style", "squash"]);
    assert!(!env.git(&["log", "-p", "main"]).contains(&token('1')));
}

#[test]
fn a_key_that_only_a_merge_commit_adds_is_found() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("fixture.txt", &token('1'))]);
    let script = format!(
        "git merge -q --no-commit main; echo {} >>a.txt; save; git checkout main a.txt; save",
        token('2')
    );
    sh(&env, &tree, &script);
    let message = blocked(&env, "t", "secret");
    let merge = env.git(&["rev-parse", "--short=12", "lazy/t^"]);
    assert!(
        message.contains("1 credential")
            && message.contains(&format!("a.txt:2: a GitHub token, in commit {merge}")),
        "{message}"
    );
}

#[test]
fn moving_or_editing_around_the_target_s_test_data_adds_nothing() {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[("one.txt", &token('1')), ("two.txt", &token('2'))],
    );
    let tree = env.task("t", &[("one.txt", &format!("# A key\n{}", token('1')))]);
    sh(&env, &tree, "cat two.txt >>a.txt; rm two.txt; save");
    lands(&env, &["t"]);
}

#[test]
fn an_approval_covers_those_values_and_no_later_one() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("key.txt", &token('1'))]);
    let approved = env.lazy(&["approve", "t", "key.txt"]).success();
    assert!(
        approved.stdout.contains("credentials in key.txt"),
        "{approved}"
    );
    env.lazy(&["approve", "t", "key.txt", "--undo"]).success();
    blocked(&env, "t", "secret");
    env.lazy(&["approve", "t", "key.txt"]).success();
    sh(&env, &tree, "git mv key.txt moved.txt; save");
    assert_eq!(codes(&show(&env, "t")["blockers"]), [""; 0]);

    env.commit(&tree, &[("key.txt", &token('2'))]);
    sh(&env, &tree, "rm key.txt; save");
    assert!(blocked(&env, "t", "secret").contains("1 credential"));
    env.lazy(&["approve", "t", "key.txt"]).success();
    lands(&env, &["t"]);
}

#[test]
fn the_terminal_ui_approves_test_data() {
    let env = TestEnv::new();
    env.task("t", &[("key.txt", &token('1'))]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (100, 30)) else {
        return;
    };
    terminal.shows("t → main");
    terminal.press(&["a"], "key.txt:1: a GitHub token");
    terminal.press(&["t"], "Approved the credentials in key.txt");
    lands(&env, &["t"]);
}

#[test]
fn lazy_commit_leaves_out_a_new_or_a_tracked_file_with_a_key() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    write(&tree, "logs/debug.env", format!("GH={}\n", token('1')));
    write(&tree, "logs/fine.txt", "fine\n");
    write(&tree, "a.txt", token('2'));
    sh(&env, &tree, "git add a.txt");
    let agent = env.agent(&tree);
    let answer = agent.ok(
        "lazy_commit",
        json!({ "message": "Work", "files": ["a.txt"] }),
    );
    assert_eq!(
        (&answer["commit"], &answer["left_out"][0]),
        (&json!(null), &json!("a.txt:1: a GitHub token"))
    );
    let answer = agent.ok("lazy_commit", json!({ "message": "Work" }));
    assert_eq!(answer["left_out"][1], "logs/debug.env:1: a GitHub token");
    assert_eq!(changed(&env, "t"), "logs/fine.txt");
    assert_eq!(read(&tree, "a.txt"), token('2'));
}

#[test]
fn a_merge_is_concluded_with_the_target_s_test_data_and_not_with_a_new_key() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "ours\n")]);
    env.commit(
        &env.repo,
        &[("a.txt", "theirs\n"), ("fixture.txt", &token('1'))],
    );
    let agent = env.agent(&tree);
    agent.ok("lazy_sync", json!({}));
    write(&tree, "a.txt", token('2'));
    let refusal = agent.refused("lazy_commit", json!({ "message": "Merge" }));
    assert!(
        refusal.contains("a.txt:1") && !refusal.contains("fixture"),
        "{refusal}"
    );
    write(&tree, "a.txt", "both\n");
    agent.ok("lazy_commit", json!({ "message": "Merge" }));
    lands(&env, &["t"]);
}

#[test]
fn a_turn_s_commit_leaves_the_file_out_and_the_agent_is_told() {
    let env = TestEnv::new();
    let script = format!(
        "case $LAZY_STEP$TURN in
            work1) echo new >c.txt; echo GH_TOKEN={} >debug.env; call lazy_final ;;
            work2) rm debug.env; call lazy_final ;;
            present*) present ;;
        esac",
        token('1')
    );
    let agent = env.script_agent(&script, "");
    env.first_turn("t").success();
    assert_eq!(changed(&env, "t"), "c.txt");
    blocked(&env, "t", "dirty-worktree");
    env.lazy(&["unblock", "t", "--wait"]).success();
    let log = env.lazy(&["log", "t"]).stdout;
    for told in [
        agent.prompt("t", 1, "present"),
        agent.prompt("t", 2, "work"),
        log,
    ] {
        assert!(
            told.contains("debug.env:1: a GitHub token") && !told.contains(&token('1')),
            "{told}"
        );
    }
    lands(&env, &["t"]);
}
