//! The hooks of a landing and of a sync.

use super::{install, log_all, take_log};
use crate::common::accepting::*;
use crate::common::{TestEnv, codes, program, read, wait_until, write};

/// A task that adds `c.txt`, on a target that has moved.
fn diverged() -> TestEnv {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    env
}

#[test]
fn a_merge_s_hooks_see_what_they_see_under_git_merge() {
    let env = diverged();
    log_all(&env);
    let old = env.git(&["rev-parse", "HEAD"]);
    env.git(&["merge", "--no-edit", "lazy/t"]);
    let by_hand = take_log(&env);
    insta::assert_snapshot!(by_hand, @r"
    pre-merge-commit on main: c.txt c
    prepare-commit-msg on main: MERGE_MSG merge merging
    commit-msg on main: MERGE_MSG merging
    post-merge on main: 0 c.txt
    ");
    env.git(&["reset", "--hard", &old]);
    env.git(&["update-ref", "-d", "ORIG_HEAD"]);
    lands(&env, &["t"]);
    assert_eq!(take_log(&env), by_hand);
    assert_eq!(env.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_squash_has_the_hooks_of_a_commit() {
    let env = diverged();
    log_all(&env);
    lands(&env, &["t", "--style", "squash"]);
    insta::assert_snapshot!(take_log(&env), @r"
    pre-commit on main: c.txt c
    prepare-commit-msg on main: COMMIT_EDITMSG message
    commit-msg on main: COMMIT_EDITMSG
    post-merge on main: 1 c.txt
    post-commit on main:
    ");
}

#[test]
fn a_sync_is_a_merge_into_the_task_and_a_fast_forward_only_has_post_merge() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    env.task("behind", &[]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    log_all(&env);
    env.lazy(&["sync", "t"]).success();
    env.lazy(&["sync", "behind"]).success();
    insta::assert_snapshot!(take_log(&env), @r"
    pre-merge-commit on lazy/t: b.txt c
    prepare-commit-msg on lazy/t: MERGE_MSG merge merging
    commit-msg on lazy/t: MERGE_MSG merging
    post-merge on lazy/t: 0 b.txt
    post-merge on lazy/behind: 0 b.txt
    ");
}

#[test]
fn a_target_with_no_checkout_has_the_hooks_that_can_refuse() {
    let env = diverged();
    env.git(&["switch", "-c", "other"]);
    log_all(&env);
    lands(&env, &["t"]);
    insta::assert_snapshot!(take_log(&env), @r"
    pre-merge-commit on main: c.txt c
    prepare-commit-msg on main: MERGE_MSG merge merging
    commit-msg on main: MERGE_MSG merging
    ");
}

#[test]
fn a_refusal_changes_nothing_and_no_verify_lifts_it() {
    for hook in ["pre-merge-commit", "prepare-commit-msg", "commit-msg"] {
        let env = diverged();
        install(&env, hook, "echo Not on a Friday >&2; exit 3");
        let branches = || env.git(&["for-each-ref", "refs/heads"]);
        let before = branches();
        let refusal = refuses(&env, &["t"], "hook-refused");
        for part in [
            hook,
            "exit 3",
            "Not on a Friday",
            "lazy accept t --no-verify",
        ] {
            assert!(refusal.contains(part), "{refusal}");
        }
        env.lazy(&["sync", "t"])
            .refused("Not on a Friday")
            .refused("lazy sync t --no-verify");
        assert_eq!((branches(), status(&env)), (before, String::new()));

        env.lazy(&["sync", "t", "--no-verify"]).success();
        let result = lands(&env, &["t", "--no-verify"]);
        assert!(codes(&result["notices"]).contains(&"hooks-skipped"));
        sh(&env, &env.repo, "grep -q no_verify .git/lazy/lazy.db*");
    }
}

#[test]
fn a_hook_can_edit_the_message_and_not_the_tree() {
    let env = diverged();
    let format = "echo formatted > c.txt; touch extra; git add -A";
    install(&env, "pre-merge-commit", format);
    install(
        &env,
        "commit-msg",
        r#"git interpret-trailers --in-place --trailer 'Change-Id: I1234' "$1""#,
    );
    install(&env, "post-merge", "echo No network; exit 1");
    write(&env.repo, "a.txt", "my edit\n");
    let notes = lands(&env, &["t"])["notes"].to_string();
    assert!(
        notes.contains("hook edited c.txt") && notes.contains("No network"),
        "{notes}"
    );
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt");
    assert_eq!(
        (read(&env.repo, "c.txt"), status(&env)),
        ("c\n".into(), " M a.txt".into())
    );
    let trailers = env.git(&["show", "-s", "--format=%(trailers)"]);
    assert_eq!(trailers, "Lazy-Task: t\nChange-Id: I1234");
}

#[test]
fn a_hook_finds_the_main_checkout_s_dependencies_and_leaves_them_there() {
    let env = diverged();
    env.commit(&env.repo, &[(".gitignore", "node_modules/\n")]);
    super::script(&env.repo, "node_modules/.bin/lint", "cat c.txt >> ~/log");
    let hook = "node_modules/.bin/lint && test -z \"$(git ls-files -o --exclude-standard)\"";
    install(&env, "pre-merge-commit", hook);
    lands(&env, &["t"]);
    assert_eq!(take_log(&env), "c\n");
    assert!(env.repo.join("node_modules/.bin/lint").exists());
}

#[test]
fn a_slow_hook_holds_up_no_other_merge_and_runs_again_on_the_moved_target() {
    let env = diverged();
    env.task("quick", &[("d.txt", "d\n")]);
    let hook = "echo $(ls) >> ~/log; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done";
    install(&env, "pre-merge-commit", hook);
    let slow = spawn(&env, &["accept", "t"]);
    wait_until("the hook runs", || env.home.join("log").exists());
    lands(&env, &["quick", "--no-verify"]);
    write(&env.home, "go", "");
    finish(&env, slow).success();
    assert_eq!(
        take_log(&env),
        "a.txt b.txt c.txt\na.txt b.txt c.txt d.txt\n"
    );
}

#[test]
fn with_no_hook_no_merge_is_checked_out() {
    let Some(git) = program("hooks", "git") else {
        return;
    };
    let env = diverged();
    let spy = format!("echo \"$*\" >> ~/log; exec {} \"$@\"", git.display());
    super::script(&env.home, "bin/git", &spy);
    sh(&env, &env.repo, "PATH=~/bin:$PATH; lazy accept t");
    let log = take_log(&env);
    assert!(!log.contains("worktree add"), "{log}");
    let asks = |line: &&str| line.contains("hookspath") || line.contains("path core.hooksPath");
    assert_eq!(log.lines().filter(asks).count(), 1, "{log}");
}
