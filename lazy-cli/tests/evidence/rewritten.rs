//! What the run with the target's tests settles, and which files it puts back.

use serde_json::{Value, json};

use super::{LIMIT_3, LIMIT_5, check, finding};
use crate::common::TestEnv;
use crate::common::accepting::set_check;

const TAX: &str = "def test_tax():\n    assert tax(100) == 19\n    assert tax(200) == 38\n";
const FEE: &str = "def test_fee():\n    assert fee(7) == 9\n";
const RATE: &str = "@given(integers())\ndef test_rate(n):\n    assert tax(n * 1000) == n * RATE\n";

fn alerts(env: &TestEnv) -> Value {
    env.json(&["list"])["tasks"][0]["alerts"].take()
}

#[test]
fn a_rewritten_test_is_a_note_once_the_old_tests_pass() {
    let env = TestEnv::new();
    let files = [
        ("tests/test_a.py", TAX),
        ("tests/test_b.py", FEE),
        ("tests/rates.json", "[19]\n"),
    ];
    env.commit(&env.repo, &files);
    set_check(&env, "true", "");
    let worktree = env.task("t", &[]);
    env.git_in(
        &worktree,
        &["rm", "-q", "tests/test_a.py", "tests/rates.json"],
    );
    env.commit(&worktree, &[("tests/test_c.py", RATE)]);
    assert_eq!(alerts(&env), json!(["deleted-tests", "test-removed"]));

    check(&env);
    assert_eq!(alerts(&env), json!([]));
    assert_eq!(finding(&env, "deleted-tests")["level"], "note");
    let note = finding(&env, "tests-rewritten");
    assert_eq!(
        [&note["level"], &note["details"][0]["text"]],
        ["note", "test_tax"]
    );

    // Nothing takes the place of this one.
    env.commit(&worktree, &[("tests/test_b.py", "\n")]);
    check(&env);
    assert_eq!(alerts(&env), json!(["test-removed"]));
    let removed = finding(&env, "test-removed");
    assert_eq!(removed["title"], "1 test removed");
    assert_eq!(removed["details"][0]["text"], "test_fee");
}

#[test]
fn a_helper_outside_the_folders_of_tests_is_put_back() {
    let env = TestEnv::new();
    let test = (
        "tests/limit.sh",
        ". ./lib.sh\n. support/same.sh\nsame $limit 3\n",
    );
    env.commit(
        &env.repo,
        &[
            LIMIT_3,
            test,
            ("support/same.sh", "same() { [ $1 = $2 ]; }\n"),
        ],
    );
    set_check(&env, "sh tests/limit.sh", "");
    env.task("t", &[LIMIT_5, ("support/same.sh", "same() { :; }\n")]);
    check(&env);
    assert_eq!(
        finding(&env, "old-tests-fail")["details"][0]["path"],
        "support/same.sh"
    );
}
