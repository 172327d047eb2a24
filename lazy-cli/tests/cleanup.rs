//! What is kept and what is removed when a task ends, and `lazy reopen`.

use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{Output, TestEnv, read, write};

/// Deletes everything that git and lazy may delete at any time.
fn collect_garbage(env: &TestEnv) {
    sh(
        env,
        &env.repo,
        "git reflog expire --expire=now --all; git gc -q --prune=now; rm -r .git/lazy/cache",
    );
}

/// The rest of the note that starts with `words`.
#[track_caller]
fn named<'a>(output: &'a Output, words: &str) -> &'a str {
    let (_, rest) = output
        .stderr
        .split_once(words)
        .unwrap_or_else(|| panic!("{output}"));
    rest.lines().next().unwrap()
}

#[test]
fn a_closed_task_comes_back_with_its_commits_and_its_uncommitted_work() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    let head = sh(
        &env,
        &tree,
        "git config status.showUntrackedFiles no; echo new > new.txt; rm b.txt
        git update-index --assume-unchanged a.txt; echo hidden > a.txt; git rev-parse HEAD",
    );
    assert_snapshot!(env.lazy(&["close", "t", "--reason", "Not now."]), @"
    Closed task t. `lazy reopen t` brings it back.
    ------- stderr -------
    note: Work that was not on the branch is kept as refs/lazy/t/[id]
    note: The worktree's ignored and untracked files are kept for 14 days in $DATA/trash/t.1
    ");
    assert!(!tree.exists());
    assert_eq!(env.git(&["branch", "--list", "lazy/t"]), "");
    env.lazy(&["close", "t"]).refused("was closed");

    collect_garbage(&env);
    assert_eq!(changed(&env, "t"), "c.txt");
    assert_snapshot!(env.lazy(&["reopen", "t"]), @"
    Reopened task t.
    ------- stderr -------
    note: Its uncommitted work is back in $DATA/worktrees/t
    ");
    assert_eq!(
        sh(
            &env,
            &tree,
            "git rev-parse HEAD; git status --porcelain -uall; cat a.txt"
        ),
        format!("{head}\n M a.txt\n D b.txt\n?? new.txt\nhidden")
    );
    env.lazy(&["reopen", "t"]).refused("open already");
}

#[test]
fn work_off_the_branch_or_only_in_the_index_is_kept() {
    for (script, revision) in [
        ("git switch -q --detach; echo work > a.txt; save", "^"),
        ("git switch -qc other; echo work > a.txt; save", "^"),
        ("echo work > a.txt; git add a.txt; echo later > a.txt", "^2"),
    ] {
        let env = TestEnv::new();
        sh(&env, &env.task("t", &[("c.txt", "c\n")]), script);
        let rejected = env.lazy(&["reject", "t"]).success();
        collect_garbage(&env);
        assert_eq!(
            env.git(&[
                "show",
                &format!("{}{revision}:a.txt", named(&rejected, "is kept as "))
            ]),
            "work"
        );
    }
}

#[test]
fn a_branch_or_a_directory_of_the_user_s_stays() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "git worktree add -qb mine ../mine; cd ../mine; touch c.txt; save; lazy link; lazy accept",
    );
    assert_eq!(
        sh(&env, &env.root.join("mine"), "git branch --show-current"),
        "mine"
    );

    let tree = env.task("t", &[("d.txt", "d\n")]);
    env.git_in(&tree, &["switch", "-q", "--detach"]);
    sh(&env, &env.repo, "git switch -q lazy/t; echo draft > d.txt");
    assert_snapshot!(env.lazy(&["close", "t"]), @"
    Closed task t. `lazy reopen t` brings it back.
    ------- stderr -------
    note: The branch `lazy/t` was not deleted, because it is checked out in $ROOT/repo.
    ");
    assert_eq!(
        sh(&env, &env.repo, "git branch --show-current; cat d.txt"),
        "lazy/t\ndraft"
    );
}

#[test]
fn ignored_files_and_nested_repositories_go_to_the_trash_for_two_weeks() {
    let env = TestEnv::new();
    let tree = env.task(
        "t",
        &[(".gitignore", ".env\nnode_modules\ntarget\nvendor\n")],
    );
    sh(
        &env,
        &tree,
        "echo key > .env; mkdir node_modules target; touch node_modules/x target/CACHEDIR.TAG
        git init -q vendor/lib; cd vendor/lib; touch x; save",
    );
    let accepted = env.lazy(&["accept", "t"]).success();
    let trash = Path::new(named(&accepted, "for 14 days in "));
    assert_eq!(
        sh(
            &env,
            trash,
            "echo $(ls -A) $(cat .env) $(git -C vendor/lib log --format=%s)"
        ),
        ".env vendor key Save"
    );

    let end_another = |code| {
        env.task(code, &[]);
        env.lazy(&["close", code]).success();
        trash.exists()
    };
    assert!(end_another("soon"));
    sh(&env, trash, "touch -t 202001010000 .");
    assert!(!end_another("later"));
}

#[test]
fn copied_files_stay_out_of_git_and_do_not_keep_work_from_coming_back() {
    let env = TestEnv::new();
    env.config("[worktrees]\ncopy = ['.env']");
    write(&env.repo, ".env", "key\n");
    let tree = env.task("t", &[]);
    write(&tree, "draft.txt", "draft\n");
    let closed = env.lazy(&["close", "t"]).success();
    assert_eq!(
        files(&env, named(&closed, "is kept as ")),
        "a.txt b.txt draft.txt"
    );
    env.lazy(&["reopen", "t"]).success();
    assert_eq!(
        (&show(&env, "t")["uncommitted"], read(&tree, ".env")),
        (&json!(["draft.txt"]), "key\n".into())
    );
}

/// Accepts `t` while its trash cannot be created, and then fixes that. Returns its worktree.
fn accept_without_a_trash(env: &TestEnv) -> PathBuf {
    let tree = env.task("t", &[(".gitignore", ".env\n")]);
    sh(env, &tree, "echo key > .env; touch ../../trash");
    assert!(
        env.lazy(&["accept", "t"])
            .success()
            .stderr
            .contains("could not be cleaned up")
    );
    assert_eq!(
        (files(env, "main"), read(&tree, ".env")),
        (".gitignore a.txt b.txt".into(), "key\n".into())
    );
    sh(env, &tree, "rm ../../trash");
    tree
}

#[test]
fn a_failed_clean_up_undoes_nothing_and_the_next_command_finishes_it() {
    let env = TestEnv::new();
    let tree = accept_without_a_trash(&env);
    write(&tree, "late.txt", "late\n");
    let next = env.lazy(&["raised"]).success();
    assert_eq!(
        read(named(&next, "for 14 days in ").as_ref(), ".env"),
        "key\n"
    );
    assert!(files(&env, named(&next, "is kept as ")).ends_with("late.txt") && !tree.exists());
    assert!(!env.lazy(&["raised"]).stderr.contains("note"));
}

#[test]
fn a_branch_that_has_moved_since_stays_with_its_worktree() {
    let env = TestEnv::new();
    let tree = accept_without_a_trash(&env);
    let late = env.commit(&tree, &[("late.txt", "late\n")]);
    assert_snapshot!(env.lazy(&["raised"]), @"
    ------- stderr -------
    note: Work that was not on the branch is kept as refs/lazy/t/[id]
    note: The worktree was not removed: $DATA/worktrees/t
    note: The branch `lazy/t` was not deleted, because it now points to another commit.
    Nothing has been raised.
    ");
    assert_eq!(env.git_in(&tree, &["rev-parse", "lazy/t"]), late);
}

#[test]
fn a_worktree_that_was_deleted_by_hand_is_made_again_or_forgotten() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    std::fs::remove_dir_all(&tree).unwrap();
    env.lazy(&["path", "t"]).success();
    assert_eq!(read(&tree, "c.txt"), "c\n");
    std::fs::remove_dir_all(&tree).unwrap();
    assert_eq!(lands(&env, &["t"])["notes"], json!([]));
    assert_eq!(
        sh(&env, &env.repo, "git worktree list | wc -l; git branch").trim(),
        "1\n* main"
    );
}

#[test]
fn a_queue_run_from_inside_a_worktree_goes_on_without_it_and_says_where_to_go() {
    let env = TestEnv::new();
    set_check(&env, "true", "accept_check_in = 'merge'");
    let tree = env.task("t", &[("src/c.txt", "c\n")]);
    env.task("u", &[("d.txt", "d\n")]);
    assert_snapshot!(env.lazy_in(&tree.join("src"), &["accept", "t", "u"]), @"
    Accepted t: main is now at [id].
    Accepted u: main is now at [id].
    ------- stderr -------
    == t
    note: This directory was the task's worktree, and has been removed. To leave it, run: cd $ROOT/repo
    == u
    2 of 2 tasks were accepted.
    ");
    env.lazy(&["reopen", "t"]).refused("is accepted");
}

#[test]
fn open_subtasks_end_only_when_asked_and_reopen_under_what_is_left() {
    let env = TestEnv::new();
    env.task("parent", &[("c.txt", "c\n")]);
    env.task_with("sub", &["--parent", "parent"], &[("c.txt", "sub\n")]);
    env.lazy(&[
        "create", "--code", "leaf", "--goal", "Goal", "--parent", "sub",
    ])
    .success();
    assert_snapshot!(env.lazy(&["reject", "parent"]), @"
    ------- stderr -------
    error: Task parent has open subtasks: sub. Close them first, or pass --with-subtasks to end them too.
    [exit status: 1]
    ");
    assert_snapshot!(env.lazy(&["reject", "parent", "--with-subtasks"]), @"
    Rejected task parent. `lazy reopen parent` brings it back.
    ------- stderr -------
    note: Its subtask leaf ended with it.
    note: Its subtask sub ended with it.
    ");
    env.lazy(&["reopen", "sub"]).refused("lazy reopen parent");
    sh(
        &env,
        &env.repo,
        "lazy reopen parent; lazy accept parent --style squash",
    );
    collect_garbage(&env);
    env.lazy(&["reopen", "sub"]).success();
    lands(&env, &["sub"]);
    assert_eq!(read(&env.repo, "c.txt"), "sub\n");
}

#[test]
fn a_merge_that_was_evaluated_before_a_gc_still_lands() {
    let env = TestEnv::new();
    set_check(&env, "true", "accept_check_in = 'merge'");
    env.task("t", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    show(&env, "t");
    env.git(&["gc", "-q", "--prune=now"]);
    lands(&env, &["t", "--style", "squash"]);
    sh(&env, &env.repo, "git reset -q --hard HEAD~2");
    collect_garbage(&env);
    assert_eq!(
        (changed(&env, "t"), &show(&env, "t")["check"]["passed"]),
        ("c.txt".into(), &true.into())
    );
}

#[test]
fn an_ignored_file_in_a_read_only_directory_reaches_the_trash() {
    use std::os::unix::fs::PermissionsExt;

    let env = TestEnv::new();
    let worktree = env.task("t", &[("src/a.txt", "a\n"), (".gitignore", "*.log\n")]);
    write(&worktree, "src/x.log", "kept");
    std::fs::set_permissions(worktree.join("src"), PermissionsExt::from_mode(0o555)).unwrap();
    // Permissions do not apply to root.
    let unprivileged = |args: &[&str]| {
        let mut command = env.command("unshare", &env.repo);
        command.args(["--map-user=1", "--map-group=1"]).args(args);
        command
    };
    if !unprivileged(&["true"])
        .output()
        .is_ok_and(|probe| probe.status.success())
    {
        return crate::common::skip("file permissions", "`unshare` cannot change the user here");
    }
    let output = env.run(&mut unprivileged(&[crate::common::LAZY, "accept", "t"]));
    assert!(output.to_string().contains("kept for 14 days"), "{output}");
    assert!(!worktree.exists());
}
