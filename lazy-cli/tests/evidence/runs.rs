//! Which runs a change calls for, and what each result means.

use std::path::Path;

use insta::assert_snapshot;

use super::*;
use crate::common::accepting::{lands, sh};

#[test]
fn a_test_that_was_changed_to_pass_is_an_alert_that_does_not_block() {
    let env = project("");
    env.task("t", &[LIMIT_5, TEST_5]);
    assert_snapshot!(env.lazy(&["check", "t"]).success().stdout.split_once('\n').unwrap().1, @r"
    ! The tests of `main` fail on the task's code. These tests were changed to pass
      tests/limit.sh
      FAIL limit is 5
    ✓ The task's tests fail without its change
      tests/limit.sh
      FAIL limit is 3
    ");
    let found = finding(&env, "old-tests-fail");
    assert_eq!(found["level"], "alert");
    assert_eq!(found["details"][0]["path"], "tests/limit.sh");
    assert_eq!(finding(&env, "tests-prove-change")["level"], "good");
    assert_eq!(runs(&env), 4);

    assert_eq!(check(&env), [CHANGED_TO_PASS, PROVEN]);
    assert_eq!(runs(&env), 5, "the results are kept by tree");
    lands(&env, &["t"]);
    assert_eq!(runs(&env), 6, "an accept runs only the check");
}

#[test]
fn findings_outlast_a_move_of_the_target_but_not_a_new_commit() {
    let env = project("");
    let worktree = env.task("t", &[LIMIT_5, TEST_5]);
    check(&env);
    env.commit(&env.repo, &[("a.txt", "moved\n")]);
    env.lazy(&["sync", "t"]).success();
    let moved = &finding(&env, "old-tests-fail")["details"][1];
    assert_eq!(moved["text"], "`main` has moved since this run.");
    env.commit(&worktree, &[LIMIT_3, TEST_3]);
    assert!(finding(&env, "old-tests-fail").is_null());
}

#[test]
fn the_runs_use_the_targets_latest_tests() {
    let env = project("");
    let tidied = format!("# Tidied.\n{}", TEST_3.1);
    env.task("t", &[(TEST_3.0, &tidied), ("b.txt", "other\n")]);
    env.commit(
        &env.repo,
        &[("tests/a.sh", "grep -q moved a.txt"), ("a.txt", "moved")],
    );
    let unproven = "The task's tests pass without its change";
    assert_eq!(check(&env), [STILL_PASS, unproven]);
    assert_eq!(finding(&env, "tests-pass-without-change")["level"], "note");
    assert_eq!(runs(&env), 3);
}

#[test]
fn a_change_without_tests_and_the_switches_run_nothing_more() {
    let env = project("");
    let worktree = env.task("t", &[("a.txt", "other\n")]);
    assert!(check(&env).is_empty());
    env.commit(&worktree, &[LIMIT_5, TEST_5]);
    env.lazy(&["check", "t", "--no-evidence"]).success();
    set_check(&env, CHECK, "[evidence]\nrun = false");
    assert!(check(&env).is_empty());
    set_check(&env, CHECK, "[evidence]\ntests = ['elsewhere']");
    assert!(check(&env).is_empty());
    assert_eq!(runs(&env), 4);
    set_check(&env, CHECK, "[evidence]\ntests = ['**/limit.sh']");
    assert_eq!(check(&env), [CHANGED_TO_PASS, PROVEN]);
}

#[test]
fn a_target_that_fails_by_itself_is_named() {
    let env = project("");
    env.commit(&env.repo, &[("lib.sh", "limit=4\n")]);
    env.task("t", &[LIMIT_5, TEST_5]);
    assert_eq!(
        check(&env),
        [
            "The tests of `main` fail on the task's code. `main` fails by itself too",
            "`main` fails by itself, so the task's tests prove nothing by failing on it"
        ]
    );
}

#[test]
fn a_deleted_test_runs_again() {
    let env = project("");
    let worktree = env.task("t", &[LIMIT_5, ("tests/other.sh", "true\n")]);
    sh(&env, &worktree, "rm tests/limit.sh; save");
    assert_eq!(check(&env)[0], CHANGED_TO_PASS);
}

#[test]
fn a_manifest_keeps_the_tasks_dependencies_and_gets_the_targets_test_script() {
    let env = TestEnv::new();
    let manifest = |script: &str, dependency: &str| {
        format!(r#"{{"scripts": {{"test": "{script}"}}, "dependencies": {{{dependency}}}}}"#)
    };
    env.commit(
        &env.repo,
        &[
            ("package.json", &manifest("sh ok.sh", "")),
            ("ok.sh", "true"),
        ],
    );
    set_check(
        &env,
        r#"eval "$(sed -n 's/.*"test": "\([^"]*\)".*/\1/p' package.json)""#,
        "",
    );
    let (needs, has) = ("grep -q left-pad package.json", r#""left-pad": "1""#);
    let worktree = env.task(
        "t",
        &[
            ("package.json", &manifest("sh -e ok.sh", has)),
            ("ok.sh", needs),
        ],
    );
    assert_eq!(check(&env), [STILL_PASS]);
    env.commit(
        &worktree,
        &[("package.json", &manifest("true", has)), ("ok.sh", "false")],
    );
    assert_eq!(check(&env), [CHANGED_TO_PASS]);
}

#[test]
fn inline_rust_tests_count_and_a_compile_error_is_told_from_a_failure() {
    let source = |name: &str, value: u8| {
        format!(
            "fn {name}() -> u8 {{\n    {value}\n}}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    \
             fn it() {{\n        assert_eq!(super::{name}(), {value});\n    }}\n}}\n"
        )
    };
    let env = TestEnv::new();
    env.commit(&env.repo, &[("lib.rs", &source("limit", 3))]);
    let rustc = Path::new(env!("CARGO")).with_file_name("rustc");
    let command = format!(
        r#"'{}' --test lib.rs -o "$HOME/t" && "$HOME/t""#,
        rustc.display()
    );
    set_check(&env, &command, "");
    let worktree = env.task("t", &[("lib.rs", &source("limit", 5))]);
    assert_eq!(check(&env), [CHANGED_TO_PASS, PROVEN]);
    env.commit(&worktree, &[("lib.rs", &source("most", 3))]);
    assert_eq!(
        check(&env),
        [
            "The tests of `main` failed to compile on the task's code",
            "The task's tests failed to compile without its change"
        ]
    );
}
