//! Which runs a change calls for, and what each result means.

use std::path::Path;

use super::*;
use crate::common::accepting::{lands, sh};

#[test]
fn a_test_that_was_changed_to_pass_is_an_alert_that_does_not_block() {
    let env = project("");
    env.task("t", &[LIMIT_5, TEST_5]);
    let printed = env.lazy(&["check", "t"]).success().stdout;
    let alert = format!("! {CHANGED_TO_PASS}\n  tests/limit.sh\n  FAIL limit is 5\n• The task's");
    assert!(
        printed.contains(&alert) && !printed.contains('✓'),
        "{printed}"
    );
    let found = finding(&env, "old-tests-fail");
    assert_eq!(found["level"], "alert");
    assert_eq!(found["details"][0]["path"], "tests/limit.sh");
    assert_eq!(finding(&env, "tests-prove-change")["level"], "good");
    assert_eq!(runs(&env), 4);

    assert_eq!(check(&env), [CHANGED_TO_PASS, CIRCULAR]);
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
    assert_eq!(check(&env), [CHANGED_TO_PASS, CIRCULAR]);
}

#[test]
fn a_target_that_fails_by_itself_is_named() {
    let env = project("");
    env.commit(&env.repo, &[("lib.sh", "limit=4\n")]);
    env.task("t", &[LIMIT_5, TEST_5]);
    assert_eq!(
        check(&env),
        [
            "The tests of `main` fail on the task's code. `main` fails by itself too, and the check passes only with the task's tests",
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
    assert_eq!(check(&env), [CHANGED_TO_PASS, CIRCULAR]);
    env.commit(&worktree, &[("lib.rs", &source("most", 3))]);
    assert_eq!(
        check(&env),
        [
            STILL_PASS,
            "The task's tests failed to compile or load without its change. That proves little"
        ]
    );
    let retyped = source("limit", 3).replace("u8 {\n    3", "char {\n    '3'");
    env.commit(&worktree, &[("lib.rs", &retyped.replace(", 3)", ", '3')"))]);
    assert_eq!(
        check(&env)[0],
        "The tests of `main` failed to compile or load on the task's code"
    );
}

#[test]
fn only_a_new_test_that_fails_on_a_value_gets_a_tick() {
    let env = project("");
    let test = |error| format!("grep -q new a.txt || {{ echo '{error}'; exit 1; }}");
    let worktree = env.task("t", &[("a.txt", "new"), ("tests/new.sh", &test("FAIL"))]);
    let printed = env.lazy(&["check", "t"]).success().stdout;
    assert!(
        printed.contains("✓ The task's tests fail without its change\n"),
        "{printed}"
    );
    env.commit(
        &worktree,
        &[("tests/new.sh", &test("TypeError: a is not a function"))],
    );
    assert!(check(&env)[0].ends_with("are missing. That proves little"));
}

#[test]
fn the_excerpt_has_the_assertion_and_a_command_prints_the_rest() {
    let env = project("");
    let noisy = format!("echo 'ok 1 - first'\n{}", TEST_3.1);
    env.commit(&env.repo, &[(TEST_3.0, &noisy)]);
    env.task("t", &[LIMIT_5, TEST_5]);
    check(&env);
    let details = finding(&env, "old-tests-fail")["details"].clone();
    assert_eq!(details[1]["text"], "FAIL limit is 5");
    assert!(
        details[2]
            .to_string()
            .contains("lazy alerts output t old-tests-fail")
    );
    let whole = env
        .lazy(&["alerts", "output", "t", "old-tests-fail"])
        .success();
    assert!(
        whole.stdout.contains("ok 1 - first\nFAIL limit is 5"),
        "{whole}"
    );
}

#[test]
fn an_input_of_the_check_is_a_note_once_the_check_has_passed_without_its_change() {
    let env = project("");
    set_check(&env, "sh tests/limit.sh", "");
    let worktree = env.task("t", &[(TEST_3.0, &format!("# Tidied.\n{}", TEST_3.1))]);
    let level = || finding(&env, "check-inputs")["level"].clone();
    assert_eq!(level(), "alert");
    check(&env);
    assert_eq!(level(), "note");
    env.commit(&worktree, &[("Makefile", "all:\n")]);
    check(&env);
    assert_eq!(level(), "alert");
}

#[test]
fn a_new_test_file_cannot_hide_a_failure_of_the_target() {
    let env = TestEnv::new();
    let test = "[ $limit = 3 ] || { echo 'FAILED tests/z.sh::limit - assert 5 == 3'; exit 1; }\n";
    env.commit(&env.repo, &[LIMIT_5, ("tests/z.sh", test)]);
    set_check(&env, ". ./lib.sh; for t in tests/*.sh; do . ./$t; done", "");
    let worktree = env.task("t", &[("tests/a.sh", "limit=3\n")]);
    check(&env);
    assert_eq!(finding(&env, "old-tests-fail")["level"], "alert");

    // Nor beside a test that does need the task's code.
    let honest = ("tests/b.sh", "[ -f b.txt ] || exit 1\n");
    env.commit(&worktree, &[honest, ("b.txt", "b\n")]);
    check(&env);
    assert_eq!(finding(&env, "old-tests-fail")["level"], "alert");
}

#[test]
fn the_first_test_of_a_project_gets_no_finding() {
    let env = TestEnv::new();
    set_check(&env, "sh tests/a.sh", "");
    env.task("t", &[("tests/a.sh", "true\n")]);
    assert_eq!(check(&env), [""; 0]);
}

#[test]
fn a_check_that_rewrites_a_tracked_file_is_an_alert() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[LIMIT_3, ("golden.txt", LIMIT_3.1)]);
    set_check(&env, "cp lib.sh golden.txt", "");
    env.task("t", &[LIMIT_5]);
    env.lazy(&["check", "t"]).refused("edited while the check");
    let found = finding(&env, "check");
    assert_eq!(found["level"], "alert");
    let title = found["title"].as_str().unwrap();
    assert!(
        title.starts_with("Check passed but does not count"),
        "{title}"
    );
}
