//! Nobody reads the same hunk twice, and nothing is marked read for them.

use serde_json::json;

use super::{numbered, unread, walk, with_two_files};
use crate::common::{TestEnv, write};

#[test]
fn viewing_marks_nothing_and_marks_can_be_undone() {
    let env = with_two_files();
    let edited = numbered(&[(10, "ten"), (40, "forty")]);
    let worktree = env.task("t", &[("one.txt", &edited), ("two.txt", &edited)]);
    walk(&env, &worktree, &[("first", &["one.txt"])]);
    env.lazy(&["show", "t"]).success();
    env.lazy(&["diff", "t", "--full"]).success();
    assert_eq!(unread(&env, "t"), json!([2, 2]));

    env.lazy(&["read", "t", "--region", "first"]).success();
    assert_eq!(unread(&env, "t"), json!([0, 2]));
    env.lazy(&["read", "t", "--file", "two.txt"]).success();
    assert_eq!(unread(&env, "t"), json!([0, 0]));
    env.lazy(&["read", "t", "--undo"]).success();
    assert_eq!(unread(&env, "t"), json!([2, 2]));
    env.lazy(&["read", "t", "--file", "three.txt"])
        .refused("It has: one.txt, two.txt");
}

#[test]
fn marks_survive_a_rebase_a_sync_and_garbage_collection() {
    let env = with_two_files();
    let worktree = env.task("t", &[("one.txt", &numbered(&[(30, "thirty")]))]);
    env.lazy(&["read", "t"]).success();

    env.commit(
        &env.repo,
        &[("one.txt", &numbered(&[(2, "two\nand more\nand more")]))],
    );
    env.git_in(&worktree, &["rebase", "-q", "main"]);
    assert_eq!(unread(&env, "t"), json!([0]));

    env.commit(&env.repo, &[("one.txt", &numbered(&[(50, "fifty")]))]);
    env.lazy(&["sync", "t"]).success();
    env.git(&["reflog", "expire", "--expire=now", "--all"]);
    env.git(&["gc", "-q", "--prune=now"]);
    std::fs::remove_dir_all(env.repo.join(".git/lazy/cache")).unwrap();
    assert_eq!(unread(&env, "t"), json!([0]));
}

#[test]
fn a_follow_up_leaves_one_hunk_unread_and_its_patch_applies() {
    let env = with_two_files();
    let worktree = env.task(
        "t",
        &[
            ("one.txt", &numbered(&[(10, "ten"), (40, "forty")])),
            ("a.txt", "A\n"),
        ],
    );
    env.lazy(&["read", "t"]).success();
    env.commit(
        &worktree,
        &[("one.txt", &numbered(&[(10, "ten"), (40, "FORTY")]))],
    );

    let files = env.json(&["diff", "t", "--unread"])["files"].clone();
    assert_eq!(
        (
            super::column(&files, "path"),
            super::column(&files, "unread")
        ),
        (json!(["one.txt"]), json!([1]))
    );
    write(
        &env.root,
        "unread.patch",
        env.lazy(&["diff", "t", "--unread", "--full"])
            .success()
            .stdout,
    );
    env.git(&["apply", "../unread.patch"]);
    assert_eq!(
        crate::common::read(&env.repo, "one.txt"),
        numbered(&[(40, "FORTY")])
    );
    assert_eq!(env.git(&["status", "--short"]), " M one.txt");
}

#[test]
fn a_line_that_moves_elsewhere_is_unread_again() {
    let env = with_two_files();
    let worktree = env.task("t", &[("one.txt", &numbered(&[(10, "line 10\nunlock()")]))]);
    env.lazy(&["read", "t"]).success();
    env.commit(
        &worktree,
        &[("one.txt", &numbered(&[(40, "line 40\nunlock()")]))],
    );
    assert_eq!(unread(&env, "t"), json!([1]));
}

#[test]
fn a_rename_is_a_mark_of_its_own() {
    let env = with_two_files();
    let worktree = env.task("t", &[("one.txt", &numbered(&[(10, "ten")]))]);
    env.lazy(&["read", "t"]).success();
    env.git_in(&worktree, &["mv", "one.txt", "uno.txt"]);
    env.commit(&worktree, &[]);
    let file = &env.json(&["diff", "t"])["files"][0];
    assert_eq!(
        (&file["old_path"], &file["hunks"], &file["unread"]),
        (&json!("one.txt"), &json!(2), &json!(1))
    );
}

#[test]
fn what_was_read_in_a_subtask_is_read_in_its_parent_and_nowhere_else() {
    let env = TestEnv::new();
    env.task("parent", &[("b.txt", "parent\n")]);
    env.task_with("child", &["--parent", "parent"], &[("a.txt", "same\n")]);
    env.task("stranger", &[("a.txt", "same\n")]);
    env.lazy(&["read", "child"]).success();
    env.lazy(&["accept", "child"]).success();
    assert_eq!(unread(&env, "parent"), json!([0, 1]));
    assert_eq!(unread(&env, "stranger"), json!([1]));
}
