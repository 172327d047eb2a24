//! Changed lines that no test ran.

use serde_json::json;

use super::*;

/// Writes an lcov file in which the lines of `lib.txt` that say `cold` never ran.
pub const LCOV: &str = r#"mkdir -p cov; { echo "SF:$PWD/lib.txt"; awk '{ print "DA:" NR "," (/cold/ ? 0 : 1) }' lib.txt; } >cov/lcov.info"#;
pub const READ_IT: &str = "[evidence]\ncoverage = 'cov/lcov.info'";

#[test]
fn only_added_lines_count_and_they_are_numbered_as_in_the_diff() {
    for check_in in ["worktree", "merge"] {
        let env = TestEnv::new();
        let old = "cold\n1\n2\n3\n4\n5\n6\n7\n";
        env.commit(&env.repo, &[("lib.txt", old)]);
        set_check(
            &env,
            LCOV,
            &format!("accept_check_in = '{check_in}'\n{READ_IT}"),
        );
        env.task(
            "t",
            &[("lib.txt", &format!("{old}cold\ncold\nhot\ncold\n"))],
        );
        env.commit(&env.repo, &[("lib.txt", &format!("moved\n{old}"))]);
        assert_eq!(check(&env), ["No test ran 3 changed lines"]);
        let detail = &finding(&env, "lines-not-covered")["details"][0];
        assert_eq!(
            [&detail["path"], &detail["line"], &detail["text"]],
            [&json!("lib.txt"), &json!(9), &json!("lines 9-10, 12")]
        );
    }
}

#[test]
fn a_file_that_the_check_did_not_write_is_not_believed() {
    let env = TestEnv::new();
    set_check(&env, "true", READ_IT);
    env.task(
        "t",
        &[
            ("lib.txt", "cold\n"),
            ("cov/lcov.info", "SF:lib.txt\nDA:1,1\n"),
        ],
    );
    assert_eq!(check(&env), ["The coverage file could not be used"]);
    let detail = &finding(&env, "coverage-not-read")["details"][0];
    assert_eq!(detail["text"], "the check did not write it");
}
