//! What accept warns about without refusing. `lazy show` says the same beforehand.

use crate::common::accepting::*;
use crate::common::{TestEnv, codes};

/// Asserts that `t` lands with this notice alone, which `lazy show` listed beforehand, and returns
/// its message.
#[track_caller]
fn lands_with(env: &TestEnv, notice: &str) -> String {
    let (ahead, result) = (show(env, "t"), lands(env, &["t"]));
    assert_eq!(codes(&result["notices"]), [notice]);
    assert_eq!(ahead["notices"], result["notices"]);
    message(&result["notices"], notice)
}

#[test]
fn no_check_is_guessed() {
    let env = TestEnv::new();
    env.task("t", &[("Makefile", "check:\n\tfalse\n")]);
    lands_with(&env, "check-skipped");
}

#[test]
fn a_task_that_changes_what_the_check_runs_is_pointed_out() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("ci/check.sh", "false\n")]);
    set_check(&env, "sh ci/check.sh", "");
    env.task(
        "t",
        &[
            ("ci/check.sh", "true\n"),
            ("package.json", "{}\n"),
            ("c.txt", "c\n"),
        ],
    );
    assert!(
        lands_with(&env, "check-inputs-changed")
            .contains(":\n  - ci/check.sh\n  - package.json\n\n")
    );
}

#[test]
fn files_that_changed_since_they_were_last_viewed_are_named() {
    let env = TestEnv::new();
    set_check(&env, "true", "");
    let tree = env.task("t", &[("c.txt", "c\n"), ("d.txt", "d\n")]);
    env.lazy(&["show", "t"]).success();
    sh(
        &env,
        &tree,
        "echo other > d.txt; git commit -qa --amend -m Amended; git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    assert!(lands_with(&env, "unseen-changes").ends_with(":\n  - d.txt"));
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_an_unseen_change_is_asked_about_and_a_subtask_may_go_first() {
    if crate::common::program("accept on a terminal", "script").is_none() {
        return;
    }
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    env.lazy(&["show", "t"]).success();
    env.commit(&tree, &[("d.txt", "d\n")]);
    env.task_with("sub", &["--parent", "t"], &[("e.txt", "e\n")]);
    let answering = |answer| {
        sh(
            &env,
            &env.repo,
            &format!(r#"echo {answer} | script -qc "$0 accept sub t" /dev/null"#),
        )
    };
    assert!(answering("n").contains("Accept t anyway?"));
    assert_eq!(files(&env, "lazy/t"), "a.txt b.txt c.txt d.txt");
    answering("y");
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt d.txt e.txt");
}

#[test]
fn a_file_that_only_history_holds_is_named_and_a_squash_leaves_it_out() {
    let script = "echo secret > dump.sql; save; git rm -q dump.sql; save";
    let env = TestEnv::new();
    set_check(&env, "true", "");
    sh(&env, &env.task("squashed", &[("d.txt", "d\n")]), script);
    assert!(codes(&lands(&env, &["squashed", "--style", "squash"])["notices"]).is_empty());
    assert_eq!(
        env.git(&[
            "log",
            "--oneline",
            "--full-history",
            "main",
            "--",
            "dump.sql"
        ]),
        ""
    );
    sh(&env, &env.task("t", &[("c.txt", "c\n")]), script);
    assert!(lands_with(&env, "history-only-files").contains("  - dump.sql"));
}

#[test]
fn a_pattern_that_protects_nothing_is_named() {
    let env = TestEnv::new();
    set_check(
        &env,
        "true",
        "[permissions]\nprotected = ['a.txt', 'tets/**']",
    );
    env.task("t", &[("c.txt", "c\n")]);
    assert!(lands_with(&env, "pattern-matches-nothing").ends_with(":\n  - tets/**"));
}

#[test]
fn protected_files_that_were_put_back_are_named_and_the_target_s_are_not() {
    let env = TestEnv::new();
    set_check(
        &env,
        "true",
        "[permissions]\nprotected = ['p']\n[git]\nmerge_style = 'squash'",
    );
    sh(&env, &env.repo, "mkdir p; for f in amended deleted edited in-merge mode shared side theirs; do seq 9 > p/$f; done
        git add p; git commit -qm Add");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    sh(&env, &tree, "echo x >> p/amended; save; lazy show t; git reset -q --hard HEAD~
        echo x >> p/edited; echo x >> p/shared; touch p/added; rm p/deleted; chmod +x p/mode; save; git revert --no-edit HEAD
        git switch -qc side; echo x >> p/side; save; git revert --no-edit HEAD; git switch -q -; git merge --no-ff -m Side side");
    env.commit(&env.repo, &[("p/theirs", "one\n"), ("p/shared", "one\n")]);
    env.lazy(&["sync", "t"]).success();
    env.commit(&env.repo, &[("p/theirs", "two\n")]);
    sh(
        &env,
        &tree,
        "git merge --no-commit main; echo x >> p/in-merge; save; git checkout main p/in-merge; save
        git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    env.lazy(&["show", "t"]).success();
    let expected = [
        "added", "amended", "deleted", "edited", "in-merge", "mode", "shared", "side",
    ]
    .map(|name| format!("p/{name}"));
    assert_eq!(show(&env, "t")["reverted"], serde_json::json!(expected));
    assert!(
        lands_with(&env, "reverted-protected")
            .starts_with("8 protected files were reverted during this task:\n  - p/added\n")
    );
}
