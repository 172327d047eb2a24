//! Which trees are checked, and what lands.

use super::*;
use crate::common::accepting::*;

#[test]
fn green_tasks_cost_one_run_and_one_move_and_each_has_its_commit() {
    for (style, parents) in [("merge", 2), ("squash", 1)] {
        let env = project("", &["c", "d", "e"]);
        assert_eq!(
            land(&env, &["e", "c", "d", "--style", style]),
            ["accepted"; 3]
        );
        assert_eq!((runs(&env), moves(&env)), (vec!["c d e".into()], 1));
        let log = env.git(&["log", "--first-parent", "--format=%s by %an", "-3"]);
        assert_eq!(
            log,
            "Goal of d by Test User\nGoal of c by Test User\nGoal of e by Test User"
        );
        assert_eq!(env.git(&["rev-parse", "main^@"]).lines().count(), parents);
        assert_eq!(files(&env, "main~"), "a.txt b.txt c e");
        assert!(!env.git(&["log", "--format=%s"]).contains("Merge task"));
        assert_eq!(
            result(&env, "c")["commit"],
            env.git(&["rev-parse", "main~"])
        );
        assert_eq!(show(&env, "c")["check"]["passed"], true);
        assert_eq!(status(&env), "?? lazy.toml");
        assert_eq!(env.git(&["worktree", "list"]).lines().count(), 1);
    }
}

#[test]
fn the_culprit_is_found_by_bisecting_and_the_rest_land() {
    let tasks = ["c", "d", "e", "bad", "f", "g"];
    let env = project("", &tasks);
    let outcomes = land(&env, &tasks).join(" ");
    assert_eq!(
        outcomes,
        "accepted accepted accepted check-failed accepted accepted"
    );
    assert_eq!(
        runs(&env),
        ["bad c d e f g", "c d e", "bad c d e", "c d e f g"]
    );
    assert_eq!(
        (files(&env, "main"), moves(&env)),
        ("a.txt b.txt c d e f g".into(), 2)
    );
    assert!(message(&result(&env, "bad")["blockers"], "check-failed").contains("compiling"));
    assert!(
        env.lazy(&["show", "bad"])
            .stdout
            .contains("The queue did not land it")
    );
    assert_eq!(show(&env, "g")["check"]["passed"], true);
}

#[test]
fn of_two_that_break_together_the_later_is_refused() {
    let env = project("", &["one", "two", "three"]);
    set_check(&env, "! { test -e one && test -e two; }", "");
    assert_eq!(
        land(&env, &["two", "one", "three"]),
        ["accepted", "check-failed", "accepted"]
    );
}

#[test]
fn a_batch_of_one_checks_every_commit() {
    let env = project("[queue]\nbatch = 1", &["c", "d"]);
    assert_eq!(land(&env, &["c", "d"]), ["accepted"; 2]);
    assert_eq!(runs(&env), ["c", "c d"]);
}

#[test]
fn a_task_that_conflicts_with_its_batch_is_set_aside() {
    for (first, expected) in [
        ("fine", ["accepted", "conflict", "accepted"]),
        ("bad", ["check-failed", "accepted", "accepted"]),
    ] {
        let env = project("", &["last"]);
        env.task("first", &[("a.txt", "first\n"), (first, "")]);
        env.task("second", &[("a.txt", "second\n")]);
        assert_eq!(land(&env, &["first", "second", "last"]), expected);
        assert_eq!(runs(&env)[0], format!("{first} last"));
    }
}

#[test]
fn tasks_that_edit_one_file_or_share_commits_land_once_each() {
    let env = project("", &[]);
    sh(&env, &env.repo, "seq 30 > a.txt; git commit -qam Lines");
    sh(
        &env,
        &env.task("top", &[]),
        "sed -i.old 's/^1$/top/' a.txt; rm a.txt.old; save",
    );
    sh(
        &env,
        &env.task("end", &[]),
        "git merge -q lazy/top; echo end >> a.txt; save",
    );
    sh(
        &env,
        &env.task("mid", &[]),
        "sed -i.old 's/^15$/mid/' a.txt; rm a.txt.old; save",
    );
    assert_eq!(land(&env, &["end", "top", "mid"]), ["accepted"; 3]);
    assert_eq!(result(&env, "top")["commit"], Value::Null);
    assert_eq!(sh(&env, &env.repo, "grep '[a-z]' a.txt"), "top\nmid\nend");
    assert_eq!((runs(&env).len(), status(&env)), (1, "?? lazy.toml".into()));
}

#[test]
fn a_batch_is_checked_with_the_ignored_files_of_a_worktree() {
    let env = project("", &["c", "d"]);
    set_check(&env, "test -e node_modules/tool && test -e c", "");
    write(&env.repo, ".git/info/exclude", "node_modules\n");
    sh(
        &env,
        &env.repo,
        r#"for t in c d; do cd "$(lazy path $t)"; mkdir node_modules; touch node_modules/tool; done"#,
    );
    assert_eq!(
        (land(&env, &["c", "d"]), moves(&env)),
        (vec!["accepted".into(); 2], 1)
    );
}

#[test]
fn each_target_has_its_own_batch() {
    let env = project("", &["c", "e"]);
    env.git(&["branch", "release"]);
    env.task_with("d", &["--parent", "release"], &[("d", "")]);
    assert_eq!(land(&env, &["c", "d", "e"]), ["accepted"; 3]);
    assert_eq!(runs(&env), ["c e", "d"]);
    assert_eq!(files(&env, "release"), "a.txt b.txt d");
}

#[test]
fn a_parent_lands_with_the_subtasks_ahead_of_it_unless_its_head_was_named() {
    let env = project("", &["c"]);
    env.task("parent", &[]);
    env.task_with("sub", &["--parent", "parent"], &[("sub", "")]);
    assert_eq!(land(&env, &["c", "sub", "parent"]), ["accepted"; 3]);
    assert_eq!(files(&env, "main"), "a.txt b.txt c sub");

    let env = project("", &["parent"]);
    env.task_with("sub", &["--parent", "parent"], &[("sub", "")]);
    hold(&env, &["sub"]);
    let head = env.git(&["rev-parse", "lazy/parent"]);
    env.lazy(&["accept", "--queue", "parent", "--head", &head])
        .success();
    assert_eq!(
        release(&env, &["sub", "parent"]),
        ["accepted", "head-moved"]
    );
    assert_eq!(moves(&env), 0);
}

#[test]
fn a_plain_accept_lands_meanwhile_and_the_batch_is_checked_again() {
    let env = project("", &["c", "d", "plain"]);
    set_check(&env, &format!("test -e c || exit 0; {CHECK}"), "");
    hold(&env, &["c", "d"]);
    lands(&env, &["plain"]);
    assert_eq!(release(&env, &["c", "d"]), ["accepted"; 2]);
    assert_eq!(runs(&env), ["c d", "c d plain"]);
}

#[test]
fn a_target_that_keeps_moving_is_given_up_on() {
    let env = project("", &["c"]);
    set_check(
        &env,
        "cd ~/../repo; echo more >> b.txt; git commit -qam Move",
        "",
    );
    assert_eq!(land(&env, &["c"]), ["target-busy"]);
}

#[test]
fn a_batch_lands_after_git_gc_during_its_check() {
    let env = project("", &["c", "d", "e"]);
    hold(&env, &["c", "d", "e"]);
    env.git(&["gc", "--quiet", "--prune=now"]);
    assert_eq!(release(&env, &["c", "d", "e"]), ["accepted"; 3]);
    assert_eq!(runs(&env), ["c d e"]);
    env.git(&["fsck", "--no-dangling"]);
}
