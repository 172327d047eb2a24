//! The runs after a turn.

use super::*;
use crate::common::accepting::lands;
use crate::common::{wait_until, write};

/// Counts the runs with the target's tests, and holds them while there is a `~/hold`.
const HOLD: &str = r#"if grep -q 5 lib.sh && grep -q 3 tests/limit.sh; then
    echo >>"$HOME/runs"; while [ -e "$HOME/hold" ]; do sleep 0.05; done; fi; sh tests/limit.sh"#;

/// The agent of `t` raises the limit and its test, after it has run `first`.
fn turn(check: &str, first: &str) -> TestEnv {
    let env = project("");
    env.commit(
        &env.repo,
        &[(".gitignore", "node_modules\n.venv\n.cache\n")],
    );
    let script = format!(
        "case $LAZY_STEP in
            work) {first}; for f in lib.sh tests/limit.sh; do t=$(tr 3 5 <$f); echo \"$t\" >$f; done; call lazy_final ;;
            present) present ;;
        esac"
    );
    let toml = format!("[automation]\naccept_check = {}", Value::from(check));
    env.script_agent(&script, &toml);
    write(&env.home, "hold", "");
    write(&env.home, "runs", "");
    env.first_turn("t").success();
    env
}

fn held() -> TestEnv {
    let env = turn(HOLD, ":");
    wait_until("the run is held", || runs(&env) == 1);
    env
}

fn inbox(env: &TestEnv) -> String {
    env.lazy(&["list"]).success().stdout.replace('\u{a0}', " ")
}

fn finish(env: &TestEnv) {
    std::fs::remove_file(env.home.join("hold")).unwrap();
    wait_until("the runs have finished", || {
        finding(env, "tests-not-run").is_null()
    });
}

#[test]
fn they_leave_the_worktree_alone_and_go_on_after_a_sync() {
    let env = held();
    let worktree = std::path::PathBuf::from(env.lazy(&["path", "t"]).stdout.trim_end());
    assert_eq!(read(&worktree, TEST_5.0), TEST_5.1);
    assert_eq!(finding(&env, "tests-not-run")["level"], "note");
    assert!(inbox(&env).contains("tests not yet tested"));
    env.commit(&env.repo, &[("a.txt", "moved\n")]);
    env.lazy(&["sync", "t"]).success();
    wait_until("the run starts again", || runs(&env) == 2);
    write(&worktree, "draft.txt", "mine");
    finish(&env);
    assert_eq!(finding(&env, "old-tests-fail")["title"], CHANGED_TO_PASS);
    assert_eq!(finding(&env, "tests-prove-change")["title"], CIRCULAR);
    assert_eq!(read(&worktree, "draft.txt"), "mine");
}

#[test]
fn they_give_way_to_an_accept_the_queue_and_a_close() {
    let env = held();
    lands(&env, &["t"]);
    assert_eq!(read(&env.repo, TEST_5.0), TEST_5.1);
    for args in [&["accept", "t", "--queue", "--wait"][..], &["close", "t"]] {
        let env = held();
        env.lazy(args).success();
        assert_eq!(runs(&env), 1);
    }
}

#[test]
fn they_give_way_to_the_next_turn() {
    let env = held();
    env.lazy(&["unblock", "t", "-m", "Again.", "--wait"])
        .success();
    finish(&env);
    assert_eq!(finding(&env, "old-tests-fail")["level"], "alert");
}

#[test]
fn a_check_that_needs_the_worktrees_files_raises_no_alert_without_them() {
    let env = turn(
        "test -e .cache/dep && sh tests/limit.sh",
        "mkdir .cache; touch .cache/dep",
    );
    finish(&env);
    assert!(inbox(&env).contains("tests could not be tested"));
    assert_eq!(finding(&env, "fresh-checkout-fails")["level"], "note");
    assert!(finding(&env, "old-tests-fail").is_null());
    assert_eq!(check(&env), [CHANGED_TO_PASS, CIRCULAR]);
}

#[test]
fn they_get_the_worktrees_dependencies_which_lead_to_their_own_code() {
    let env = turn(
        r#"cmp node_modules/own lib.sh && cmp "$(cat .venv/own.pth)" lib.sh && sh tests/limit.sh"#,
        r#"mkdir node_modules .venv; ln -s ../lib.sh node_modules/own; touch .venv/pyvenv.cfg; echo "$PWD/lib.sh" >.venv/own.pth"#,
    );
    finish(&env);
    assert_eq!(finding(&env, "old-tests-fail")["title"], CHANGED_TO_PASS);
    assert_eq!(finding(&env, "tests-prove-change")["title"], CIRCULAR);
    assert!(!inbox(&env).contains("tested"));
}
