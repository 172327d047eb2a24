//! `lazy sync` and `lazy retarget`.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{TestEnv, read, write};

#[test]
fn a_sync_brings_the_target_in_and_keeps_uncommitted_work() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    assert_snapshot!(env.lazy(&["sync", "t"]), @"Task t already has all of main.");
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    write(&tree, "b.txt", "draft\n");
    assert_snapshot!(env.lazy(&["sync", "t"]), @"
    ------- stderr -------
    error: `lazy/t` is checked out in $DATA/worktrees/t, where the merge would overwrite edited, untracked or ignored files:
      - b.txt

    Commit them or move them away, then try again. lazy has not touched them.
    [exit status: 1]
    ");
    sh(&env, &tree, "git checkout b.txt; echo draft > a.txt");
    assert_snapshot!(env.lazy_in(&tree, &["sync"]), @"Merged main into task t, which is now at [id].");
    assert_eq!(
        sh(&env, &tree, "git status --porcelain; cat a.txt b.txt"),
        " M a.txt\ndraft\nmoved"
    );
    assert_eq!(changed(&env, "t"), "c.txt");
}

#[test]
fn a_subtask_syncs_from_its_parent_alone() {
    let env = TestEnv::new();
    let parent = env.task("parent", &[]);
    env.task_with("sub", &["--parent", "parent"], &[("sub", "")]);
    env.commit(&parent, &[("parent", "")]);
    env.commit(&env.repo, &[("target", "")]);
    env.lazy(&["sync", "sub"]).success();
    assert_eq!(files(&env, "lazy/sub"), "a.txt b.txt parent sub");
}

#[test]
fn a_conflict_changes_nothing_until_it_is_left_to_be_resolved() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "task\n")]);
    env.commit(&env.repo, &[("a.txt", "target\n"), ("b.txt", "moved\n")]);
    assert_snapshot!(env.lazy(&["sync", "t"]), @"
    ------- stderr -------
    error: Task t conflicts with `main` in:
      - a.txt

    Nothing was changed. To leave the merge in its worktree, to be resolved there:

      lazy sync t --resolve
    [exit status: 1]
    ");
    write(&tree, "draft.txt", "");
    env.lazy(&["sync", "t", "--resolve"]).refused("draft.txt");
    assert_eq!(sh(&env, &tree, "rm draft.txt; git status --porcelain"), "");

    assert_snapshot!(env.lazy(&["sync", "t", "--resolve"]), @"
    The merge of main is left in $DATA/worktrees/t, with conflicts in:
      - a.txt

    Resolve them and commit, or have the agent do so with `lazy unblock t`.
    ");
    sh(&env, &tree, "git merge --abort");
    assert_eq!(changed(&env, "t"), "a.txt");
    blocked(&env, "t", "conflict");

    let agent = env.agent(&tree);
    agent.ok("lazy_sync", json!({}));
    assert!(
        agent
            .refused("lazy_commit", json!({ "message": "Merge" }))
            .contains("conflict markers")
    );
    write(&tree, "a.txt", "both\n");
    agent.ok("lazy_commit", json!({ "message": "Merge" }));
    assert_eq!(changed(&env, "t"), "a.txt");
    lands(&env, &["t"]);
    assert_eq!(read(&env.repo, "a.txt"), "both\n");
}

#[test]
fn a_merge_that_git_concluded_counts_as_a_sync_when_the_target_is_rewritten() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "task\n")]);
    env.commit(&env.repo, &[("a.txt", "target\n")]);
    env.commit(&env.repo, &[("dropped", "")]);
    sh(&env, &tree, "lazy sync --resolve; echo both > a.txt; save");
    env.git(&["reset", "-q", "--hard", "HEAD~"]);
    assert_eq!(changed(&env, "t"), "a.txt");
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt");
}

#[test]
fn only_a_task_that_is_on_its_branch_is_synced() {
    let env = TestEnv::new();
    env.lazy(&["create", "--code", "t", "--goal", "Goal"])
        .success();
    env.lazy(&["sync", "t"]).refused("backlog");
    sh(
        &env,
        &env.repo,
        r#"git -C "$(lazy path t)" switch -q --detach"#,
    );
    env.lazy(&["sync", "t"]).refused("detached HEAD");
}

#[test]
fn a_retargeted_task_shows_all_that_its_new_target_lacks() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "git branch release; touch unreleased; save",
    );
    let tree = env.task("t", &[("c.txt", "c\n")]);
    assert_snapshot!(env.lazy_in(&tree, &["retarget", "release"]), @"Task t now lands on release.");
    assert_eq!(changed(&env, "t"), "c.txt unreleased");
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt unreleased");
    assert_eq!(files(&env, "release"), "a.txt b.txt c.txt unreleased");
}

#[test]
fn a_task_can_move_under_another_but_never_under_itself() {
    let env = TestEnv::new();
    env.task_with("t", &["--reviewer", "agent"], &[("c.txt", "c\n")]);
    env.lazy(&["create", "--code", "parent", "--goal", "Goal"])
        .success();
    env.lazy(&["retarget", "t", "parent"]).success();
    let shown = show(&env, "t");
    assert!(
        shown["parent"] == "parent"
            && shown["target"] == "lazy/parent"
            && shown["reviewer"] == "human"
    );
    for target in ["parent", "t", "lazy/t"] {
        env.lazy(&["retarget", "parent", target])
            .refused("would land on itself");
    }
    env.lazy(&["retarget", "t", "nowhere"])
        .refused("no task or local branch");
}
