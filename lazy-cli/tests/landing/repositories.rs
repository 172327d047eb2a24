//! Repositories of every kind and setting.

use crate::common::accepting::*;
use crate::common::{TestEnv, read, write};

/// Lands a task on a target that has moved, by way of a checked merge.
#[track_caller]
fn assert_lands(env: &TestEnv) {
    env.task("t", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    set_check(env, "test -e c.txt", "accept_check_in = 'merge'");
    assert_eq!(changed(env, "t"), "c.txt");
    assert_eq!(lands(env, &["t"])["notes"], serde_json::json!([]));
    assert_eq!(
        (status(env), read(&env.repo, "c.txt")),
        ("?? lazy.toml".into(), "c\n".into())
    );
}

/// A repository whose main checkout is made by `git clone ARGS` of another with three commits.
fn cloned(args: &str) -> TestEnv {
    let env = TestEnv::without_repo();
    sh(
        &env,
        &env.root,
        &format!(
            "git init -qb main origin; cd origin; git config uploadpack.allowFilter true
         seq 20 > a.txt; touch b.txt; save; git switch -qc old; seq 21 > a.txt; save
         git switch -q main; seq 0 20 > a.txt; save; echo b > b.txt; save
         git clone -q {args} file://$PWD ../repo"
        ),
    );
    env
}

#[test]
fn object_ids_may_be_sha256() {
    assert_lands(&TestEnv::with_init(&[
        "-b",
        "main",
        "--object-format=sha256",
    ]));
}

#[test]
fn refs_may_be_in_a_reftable_where_git_has_them() {
    let probe = TestEnv::without_repo();
    let help = probe
        .run(probe.command("git", &probe.repo).args(["init", "-h"]))
        .stdout;
    if help.contains("ref-format") {
        assert_lands(&TestEnv::with_init(&[
            "-b",
            "main",
            "--ref-format=reftable",
        ]));
    }
}

#[test]
fn diff_settings_change_nothing() {
    let env = TestEnv::new();
    for setting in [
        "diff.mnemonicPrefix true",
        "diff.noprefix true",
        "diff.external false",
        "color.ui always",
    ] {
        sh(&env, &env.repo, &format!("git config {setting}"));
    }
    assert_lands(&env);
}

#[test]
fn the_branch_is_the_target_although_a_tag_has_its_name() {
    let env = TestEnv::with_init(&["-b", "trunk"]);
    let tagged = sh(&env, &env.repo, "git tag trunk; git rev-parse HEAD");
    env.commit(&env.repo, &[("later", "")]);
    assert_lands(&env);
    assert_eq!(files(&env, "refs/heads/trunk"), "a.txt b.txt c.txt later");
    assert_eq!(env.git(&["rev-parse", "refs/tags/trunk"]), tagged);
}

#[test]
fn without_an_identity_accept_says_so_before_the_check() {
    let env = TestEnv::new();
    set_check(&env, "touch ~/ran", "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    write(&env.home, ".gitconfig", "[user]\nuseConfigOnly = true\n");
    env.lazy(&["accept", "t"])
        .refused("git config --global user.name");
    assert!(!env.home.join("ran").exists());
    write(&tree, "draft.txt", "");
    assert!(
        env.lazy(&["close", "t"])
            .success()
            .stderr
            .contains("is kept as refs/lazy/t/")
    );
}

#[test]
fn a_sparse_checkout_stays_sparse_whatever_a_task_adds() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let env = TestEnv::new();
        sh(
            &env,
            &env.repo,
            &format!(
                "mkdir in out; touch in/x out/x; save; git sparse-checkout set --cone {index} in"
            ),
        );
        let tree = env.task("t", &[("in/x", "task\n")]);
        let script = "git sparse-checkout add out; echo task > out/new; save";
        sh(&env, &tree, script);
        lands(&env, &["t"]);
        assert_eq!(
            (status(&env), read(&env.repo, "in/x")),
            ("".into(), "task\n".into())
        );
        assert!(!env.repo.join("out").exists() && files(&env, "main").contains("out/new out/x"));
    }
}

#[test]
fn a_shallow_clone_lands_or_says_how_to_deepen_it() {
    let env = cloned("--depth 1 --no-single-branch");
    env.git(&["branch", "old", "origin/old"]);
    env.lazy(&["link", "old"]).refused("git fetch --unshallow");
    assert_lands(&env);
}

#[test]
fn a_partial_clone_that_cannot_fetch_refuses_and_changes_nothing() {
    let env = cloned("--filter=blob:none");
    sh(
        &env,
        &env.repo,
        "git branch old origin/old; lazy link old; mv ../origin ../away",
    );
    let tip = env.git(&["rev-parse", "main"]);
    env.lazy(&["accept", "old"]).refused("git");
    assert_eq!(
        (env.git(&["rev-parse", "main"]), status(&env)),
        (tip, "".into())
    );
    sh(&env, &env.root, "mv away origin");
    lands(&env, &["old"]);
}

#[test]
fn a_bare_repository_lands_in_its_worktree_under_the_committed_config() {
    let env = TestEnv::without_repo();
    sh(&env, &env.root, "git init -qb main seed; cd seed; echo \"automation.accept_check = 'touch ~/ran'\" > lazy.toml; save
        git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../repo main
        git config --global safe.bareRepository explicit");
    env.task("t", &[("c.txt", "c\n")]);
    assert!(
        env.lazy(&["accept", "t"])
            .success()
            .stderr
            .contains("the repository is bare")
    );
    assert_eq!(
        (status(&env), read(&env.repo, "c.txt")),
        ("".into(), "c\n".into())
    );
    assert!(
        env.home.join("ran").exists()
            && env
                .git(&["reflog", "main"])
                .contains("lazy: merge for task t")
    );
}

#[test]
fn a_submodule_s_bump_is_pointed_out_and_its_only_commit_is_kept() {
    let env = TestEnv::new();
    sh(&env, &env.root, "git config --global protocol.file.allow always
        git init -qb main sub; cd sub; touch x; save; cd ../repo; git submodule -q add ../sub sm; save");
    let tree = env.task("t", &[]);
    let commit = sh(
        &env,
        &tree,
        "git submodule -q update --init; (cd sm; touch y; save); save; git -C sm rev-parse HEAD",
    );
    assert!(
        env.lazy(&["accept", "t"])
            .success()
            .stderr
            .contains("submodule update")
    );
    assert!(!tree.exists());
    assert_eq!(
        sh(
            &env,
            &env.repo,
            "git -C sm gc -q --prune=now; git submodule -q update; git -C sm rev-parse HEAD"
        ),
        commit
    );
}
