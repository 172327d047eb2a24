//! Targets that were rewritten, tasks that were merged by hand, and edits that both sides made.

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read};

fn history_of(env: &TestEnv, path: &str) -> String {
    env.git(&["log", "--oneline", "--full-history", "main", "--", path])
}

#[test]
fn a_dropped_commit_stays_out_however_the_task_got_it() {
    let amend = "git rm -q secret; touch other; git add .; git commit -q --amend -m Other";
    for got in [
        "lazy sync",
        "git merge -q --no-edit main",
        "git rebase -q main",
    ] {
        for (rewrite, then) in [
            ("git reset -q --hard HEAD~", "true"),
            (amend, "lazy sync"),
            (amend, "git merge -q --no-edit main"),
            (amend, "git merge -q --no-edit main; lazy sync"),
        ] {
            let env = TestEnv::new();
            let tree = env.task("t", &[("c.txt", "c\n")]);
            env.commit(&env.repo, &[("secret", "secret\n")]);
            sh(&env, &tree, got);
            sh(&env, &env.repo, rewrite);
            sh(&env, &tree, then);
            let case = format!("{got}; {rewrite}; {then}");
            assert_eq!(changed(&env, "t"), "c.txt", "{case}");
            let accepted = env.lazy(&["accept", "t", "--style", "merge"]).success();
            assert!(accepted.to_string().contains("lands as a squash"), "{case}");
            assert_eq!(history_of(&env, "secret"), "", "{case}");
            assert_eq!(read(&env.repo, "c.txt"), "c\n");
        }
    }
}

#[test]
fn the_copy_that_a_rebase_makes_of_a_dropped_commit_stays_out() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "echo secret > secret; echo kept > kept; save",
    );
    let tree = env.task("t", &[("c.txt", "c\n")]);
    sh(
        &env,
        &env.repo,
        "git rm -q secret; git commit -q --amend --no-edit",
    );
    sh(&env, &tree, "git rebase -q main; test -f secret");
    assert_eq!(changed(&env, "t"), "c.txt");
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt kept");
    assert_eq!(history_of(&env, "secret"), "");
}

#[test]
fn a_task_that_was_undone_by_a_reset_can_be_merged_again() {
    let env = TestEnv::new();
    env.task("first", &[("first", "1\n")]);
    let head = env.git(&["rev-parse", "lazy/first"]);
    lands(&env, &["first"]);
    env.task("second", &[("second", "2\n")]);
    env.git(&["reset", "-q", "--hard", "HEAD~"]);
    lands(&env, &["second"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt second");
    env.git(&["merge", "-q", "--no-edit", &head]);
    assert_eq!(files(&env, "main"), "a.txt b.txt first second");
}

#[test]
fn a_commit_that_was_dropped_before_the_link_stays_out() {
    let env = TestEnv::new();
    let script = "touch secret; save; git switch -qc work; echo c > c; save; git switch -q main
        git mv secret other; git commit -q --amend -m Other; lazy link work";
    sh(&env, &env.repo, script);
    assert_eq!(changed(&env, "work"), "c");
    lands(&env, &["work"]);
    assert_eq!(history_of(&env, "secret"), "");
}

#[test]
fn work_that_was_on_the_target_for_a_while_is_still_the_task() {
    for script in [
        "git switch -qc work; touch c; save; touch d; save; git switch -q main; lazy link work
         git merge -q work; git reset -q --hard HEAD~2",
        "git switch -qc work; touch c; save; touch d; save; git switch -q main; lazy link work
         git merge -q --no-ff --no-edit work; git reset -q --hard HEAD~",
        "touch c; save; touch d; save; git branch work; git reset -q --hard HEAD~2; lazy link work",
        "git switch -q -d; touch c; save; touch d; save; git tag v; git switch -q main; git merge -q v
         git checkout -qB main v~2; git branch work v; lazy link work",
        "touch c; save; touch d; save; git tag v; git reset -q --hard v~2; git switch -qc work
         lazy link work; git reset -q --hard v; git switch -q main",
    ] {
        let env = TestEnv::new();
        sh(&env, &env.repo, script);
        assert_eq!(changed(&env, "work"), "c d", "{script}");
        lands(&env, &["work"]);
        assert_eq!(
            env.git(&["rev-parse", "main^2"]),
            env.git(&["rev-parse", "work"])
        );
    }
}

const MERGE: &str = "git merge -q --no-ff --no-edit lazy/t";
const REVERT: &str = "git revert --no-edit -m 1 HEAD";

#[test]
fn a_task_whose_merge_was_reverted_is_not_accepted() {
    let both = "a.txt\n  - c.txt";
    for (on_main, on_task, named) in [
        (format!("{MERGE}; {REVERT}"), "true", both),
        (format!("{MERGE}; {REVERT}"), "git merge -q main", both),
        (format!("{MERGE}; {REVERT}"), "touch more; save", both),
        (
            format!("{MERGE}; {REVERT}; echo x | tee a.txt c.txt; save"),
            "true",
            both,
        ),
        (format!("{MERGE} -s ours"), "true", both),
        (
            "git merge -q lazy/t; git revert --no-edit HEAD~".into(),
            "true",
            "a.txt",
        ),
    ] {
        let env = TestEnv::new();
        let tree = env.task("t", &[("a.txt", "task\n")]);
        env.commit(&tree, &[("c.txt", "c\n")]);
        sh(&env, &env.repo, &on_main);
        sh(&env, &tree, on_task);
        let message = blocked(&env, "t", "reverted-on-target");
        assert!(
            message.contains(&format!(":\n  - {named}\n\n")),
            "{on_main}: {message}"
        );
    }
}

#[test]
fn a_task_whose_work_is_on_the_target_is_accepted() {
    for on_main in [
        format!("{MERGE}; {REVERT}; git revert --no-edit HEAD"),
        format!("{MERGE}; echo further > a.txt; save"),
    ] {
        let env = TestEnv::new();
        env.task("t", &[("a.txt", "task\n")]);
        sh(&env, &env.repo, &on_main);
        assert!(lands(&env, &["t"])["commit"].is_null(), "{on_main}");
    }
}

#[test]
fn a_sync_lets_the_newer_work_of_a_reverted_task_land() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    sh(&env, &env.repo, &format!("{MERGE}; {REVERT}"));
    sh(&env, &tree, "touch more; save; lazy sync");
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt more");
}

#[test]
fn an_edit_that_the_target_made_too_is_not_named_as_reverted() {
    let same = "echo 21 >> kept";
    let put_back = "lazy sync; echo 22 >> kept; save; git revert --no-edit HEAD";
    for (on_main, on_task, is_reverted) in [
        (same, "lazy sync", false),
        (same, "git merge -q --no-edit main", false),
        (same, "lazy diff --full; git rebase -q main", false),
        ("seq 0 21 > kept", "lazy sync", false),
        ("git mv kept renamed", "lazy sync", false),
        (same, put_back, true),
        (
            "seq 0 20 > kept",
            "git revert --no-edit HEAD~; lazy sync",
            true,
        ),
        (
            "echo 99 >> kept",
            "git merge -q --no-edit -X theirs main",
            true,
        ),
    ] {
        let env = TestEnv::new();
        sh(&env, &env.repo, "seq 20 > kept; save");
        let tree = env.task("t", &[]);
        sh(&env, &tree, &format!("{same}; save; touch c.txt; save"));
        sh(
            &env,
            &env.repo,
            &format!("{on_main}; echo moved > b.txt; save"),
        );
        env.config("[permissions]\nprotected = ['kept']");
        sh(&env, &tree, on_task);
        let shown = show(&env, "t");
        for notice in ["reverted-protected", "history-only-files"] {
            let is_named = codes(&shown["notices"]).contains(&notice);
            assert_eq!(is_named, is_reverted, "{notice}: {on_main}; {on_task}");
        }
    }
}

#[test]
fn a_branch_named_lazy_is_in_no_task_s_way() {
    let env = TestEnv::new();
    let script =
        "lazy create --code parent --goal Parent; lazy create --code t --goal T --parent parent
        git branch lazy; cd \"$(lazy path t)\"; touch c.txt; save";
    sh(&env, &env.repo, script);
    assert_eq!(show(&env, "t")["target"], "lazy-parent");
    env.lazy(&["accept", "t", "parent"]).success();
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt");
    assert_eq!(
        env.git(&["branch", "--format=%(refname:lstrip=2)"]),
        "lazy\nmain"
    );
}

#[test]
fn a_file_that_the_target_renamed_after_a_merge_by_hand_is_still_there() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "one\ntwo\n")]);
    let script = "git merge -q --no-ff --no-edit lazy/t; git mv c.txt d.txt; save";
    sh(&env, &env.repo, script);
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt d.txt");
}
