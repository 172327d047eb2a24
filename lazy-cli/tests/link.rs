//! `lazy link`.

use insta::assert_snapshot;

use crate::common::TestEnv;
use crate::common::accepting::*;

#[test]
fn the_branch_that_is_checked_out_here_lands_and_stays_checked_out() {
    let env = TestEnv::new();
    env.git(&["switch", "-qc", "feature/parser"]);
    env.commit(&env.repo, &[("c.txt", "c\n")]);
    assert_snapshot!(env.lazy(&["link"]), @"
    Linked task feature-parser, to land on main.
    ------- stderr -------
    Read it with `lazy show feature-parser`.
    ");
    assert_snapshot!(env.lazy(&["path"]), @"$ROOT/repo");
    env.lazy(&["accept"]).success();
    assert_eq!(
        env.git(&["log", "-1", "--format=%s", "main"]),
        "Change c.txt"
    );
    assert_eq!(
        (env.git(&["branch", "--show-current"]), status(&env)),
        ("feature/parser".into(), "".into())
    );
}

#[test]
fn a_worktree_that_lazy_made_for_a_linked_branch_goes_and_the_branch_stays() {
    let env = TestEnv::new();
    let tree = sh(
        &env,
        &env.repo,
        "git switch -qc work; touch c.txt; save; git switch -q main; lazy link work --code t >&2; lazy path t",
    );
    lands(&env, &["t"]);
    assert!(!std::path::Path::new(&tree).exists());
    assert_eq!(files(&env, "work"), "a.txt b.txt c.txt");
}

#[test]
fn a_branch_can_be_linked_under_a_task_that_has_none_yet() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "lazy create --code parent --goal Goal; git switch -qc work; touch c.txt; save; lazy link --parent parent",
    );
    lands(&env, &["work"]);
    assert_eq!(changed(&env, "parent"), "c.txt");
}

#[test]
fn what_cannot_be_a_task_is_refused_with_its_cause() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "git branch work; lazy link work; git tag tagged; git switch -q --orphan apart; touch x; save; git switch -q --detach main",
    );
    let refusals = [
        &[][..],
        &["main"],
        &["work"],
        &["tagged"],
        &["apart"],
        &["main", "--parent", "work"],
    ];
    assert_snapshot!(refusals.map(|args| env.lazy(&[&["link"], args].concat()).to_string()).concat(), @"
    ------- stderr -------
    error: No branch is checked out here. Create one with `git switch -c NAME`.
    [exit status: 1]
    ------- stderr -------
    error: `main` is a branch that tasks land on, so it cannot be a task. Create a branch for the work with `git switch -c NAME`.
    [exit status: 1]
    ------- stderr -------
    error: The branch `work` already belongs to task work. `lazy show work` shows it.
    [exit status: 1]
    ------- stderr -------
    error: There is no local branch `tagged`. `git branch` lists the local branches, and `git branch NAME REMOTE/NAME` creates one from a remote branch.
    [exit status: 1]
    ------- stderr -------
    error: The branch and its target have no commit in common. Rebase the branch onto its target, or give the task another target.
    [exit status: 1]
    ------- stderr -------
    error: `work` cannot be the target, since the task's work would land on itself. Choose another branch.
    [exit status: 1]
    ");
}
