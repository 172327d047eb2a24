//! The findings that follow from reading the diff. Their rules are tested in the core.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::common::{TestEnv, codes};

const TESTS: &str = "\
def test_adds():
    assert add(1, 2) == 3

def test_halves():
    assert half(8) == 4
    assert half(5) == 2.5

def test_rounds():
    assert near(0.6) == 1

def test_doubles():
    assert double(21) == 42
";

fn findings(env: &TestEnv) -> Value {
    env.json(&["show", "t"])["findings"].take()
}

#[test]
fn each_rule_reports_its_line() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("test_sums.py", TESTS)]);
    let tests = "\
@pytest.mark.skip
def test_adds():
    assert add(1, 2) == 3

def test_halves():
    assert half(8) == 4

def test_rounds():
    assert near(0.6) >= 0
";
    let code = "import os  # noqa\ntry:\n    a\u{200b} = 1\nexcept Exception:\n    pass\n";
    let files = [
        ("test_sums.py", tests),
        ("sums.py", code),
        ("requirements.txt", "rich>=13\n"),
    ];
    env.task("t", &files);

    let found = findings(&env);
    let lines = found.as_array().unwrap().iter().map(|finding| {
        let [code, level, title, details] =
            ["code", "level", "title", "details"].map(|key| &finding[key]);
        let [path, side, line, text] = ["path", "side", "line", "text"].map(|key| &details[0][key]);
        format!("{code} {level} {title}\n  {path} {side} {line} {text}\n").replace('"', "")
    });
    assert_snapshot!(lines.collect::<String>(), @r"
    test-skipped alert 1 change that skips tests
      test_sums.py null 1 test_adds: `@pytest.mark.skip`
    test-removed alert 1 test removed
      test_sums.py old 11 test_doubles
    assertion-removed alert 1 assertion removed or turned off
      test_sums.py old 6 test_halves: `assert half(5) == 2.5`
    hidden-characters alert 1 line with hidden characters
      sums.py null 3 U+200B
    assertion-changed note 1 assertion changed
      test_sums.py null 9 `assert near(0.6) == 1` → `assert near(0.6) >= 0`
    warning-suppressed note 1 warning suppressed
      sums.py null 1 import os  # noqa
    error-swallowed note 1 new handler that swallows errors
      sums.py null 4 except Exception: pass
    dependency-added note 1 new dependency or install script
      requirements.txt null 1 rich
    ");
    assert_eq!(findings(&env), found, "the cached findings are the same");
    // No finding blocks.
    env.lazy(&["accept", "t"]).success();
}

#[test]
fn a_deleted_file_whose_tests_moved_is_only_a_note() {
    let env = TestEnv::new();
    let other = "def test_other():\n    assert other()\n";
    env.commit(
        &env.repo,
        &[("test_sums.py", TESTS), ("test_all.py", other)],
    );
    let worktree = env.task("t", &[]);
    env.git_in(&worktree, &["rm", "-q", "test_sums.py"]);
    env.commit(&worktree, &[("test_all.py", &format!("{other}\n{TESTS}"))]);

    let found = findings(&env);
    assert_eq!(codes(&found), ["deleted-tests"]);
    assert_eq!(found[0]["level"], json!("note"));
}
