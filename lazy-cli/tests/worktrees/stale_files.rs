//! Files that `setup` or a check generated from another tree must not affect the check.

use crate::common::accepting::*;
use crate::common::{TestEnv, read};

/// Installs the packages that `deps.lock` lists, and checks for those that a `*.uses` file names.
fn with_packages() -> TestEnv {
    let env = TestEnv::new();
    let install = "rm -rf node_modules; mkdir node_modules; cd node_modules
        xargs touch < ../deps.lock; echo ran >> ~/log";
    let files = [
        (".gitignore", "node_modules\n"),
        ("install.sh", install),
        ("deps.lock", "old\n"),
    ];
    env.commit(&env.repo, &files);
    let check = "cd node_modules && cat ../*.uses | xargs cat";
    set_check(&env, check, "[worktrees]\nsetup = 'sh install.sh'");
    env
}

#[test]
fn the_check_has_the_dependencies_that_the_merge_lists() {
    let env = with_packages();
    env.task("old", &[("a.uses", "old\n")]);
    env.task("any", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("deps.lock", "new\n"), ("b.uses", "new\n")]);
    refuses(&env, &["old"], "check-failed");
    lands(&env, &["any"]);

    // The worktree now has the merge's packages, which do not serve the task's own list either.
    env.commit(&env.repo, &[("deps.lock", "old\n"), ("b.uses", "old\n")]);
    lands(&env, &["old"]);
}

#[test]
fn dependencies_are_reused_while_their_list_is_the_same() {
    let env = with_packages();
    env.task("t", &[("a.uses", "old\n")]);
    env.commit(&env.repo, &[("a.txt", "moved\n")]);
    lands(&env, &["t"]);
    assert_eq!(read(&env.home, "log"), "ran\n");
}

#[test]
fn the_dependencies_of_the_main_checkout_are_left_alone() {
    let env = with_packages();
    env.git(&["branch", "t"]);
    env.commit(&env.repo, &[("deps.lock", "new\n")]);
    sh(
        &env,
        &env.repo,
        "git switch -q t; sh install.sh; echo old > a.uses; git add a.uses; git commit -qm Use",
    );
    env.lazy(&["link", "t"]).success();
    assert!(refuses(&env, &["t"], "check-failed").contains("fresh"));
    assert_eq!(sh(&env, &env.repo, "ls node_modules"), "old");
}

#[test]
fn what_setup_generated_is_made_again_from_the_tree_that_lands() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[(".gitignore", "gen\n"), ("api/v1", "good\n")]);
    let setup = "[worktrees]\nsetup = 'mkdir gen && cp api/* gen'";
    set_check(&env, "grep -q good gen/v1", setup);
    let tree = env.task("t", &[("api/v1", "bad\n")]);
    let said = refuses(&env, &["t"], "check-failed");
    assert!(!said.contains("ran without"), "{said}");
    assert_eq!(read(&tree, "gen/v1"), "good\n");
    env.commit(&tree, &[("api/v1", "good again\n")]);
    lands(&env, &["t"]);
}

#[test]
fn the_output_of_a_deleted_source_does_not_help_a_later_check() {
    let env = TestEnv::new();
    let files = [
        (".gitignore", "dist\n"),
        ("src/main", "dist/util\n"),
        ("src/util", ""),
    ];
    env.commit(&env.repo, &files);
    let build = "test ! -e ~/offline && mkdir -p dist && cp src/* dist && xargs cat < dist/main";
    set_check(&env, build, "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    env.lazy(&["check", "t"]).success();
    sh(&env, &tree, "git rm -q src/util; save; touch ~/offline");
    // A run that builds nothing leaves the old output in place, and no more trusted than before.
    refuses(&env, &["t"], "check-failed");
    sh(&env, &tree, "test -e dist/util; rm ~/offline");
    for _ in 0..2 {
        refuses(&env, &["t"], "check-failed");
    }
    env.commit(&tree, &[("src/main", "dist/main\n")]);
    lands(&env, &["t"]);
}
