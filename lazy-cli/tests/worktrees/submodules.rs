//! Submodules in lazy's checkouts. Their remotes are gone, so all comes from the local copies.

use serde_json::json;

use super::{add_submodules, path_in};
use crate::common::accepting::*;
use crate::common::{TestEnv, read};

fn with_submodules() -> TestEnv {
    let env = TestEnv::new();
    add_submodules(&env, &env.repo);
    env
}

#[test]
fn submodules_are_checked_out_for_the_task_and_its_check_and_leave_no_trash() {
    for check_in in ["worktree", "merge"] {
        let env = with_submodules();
        let more = format!("accept_check_in = '{check_in}'");
        set_check(&env, "cat lib/lib.txt lib/deep/deep.txt", &more);
        let tree = env.task("t", &[("c.txt", "c\n")]);
        let script = "git submodule update --recursive; git status --porcelain
                      git submodule status --recursive | grep -c '^ '";
        assert_eq!(sh(&env, &tree, script), "2");
        assert_eq!(lands(&env, &["t"])["notes"], json!([]));
        let script = "git status --porcelain; git -C lib fsck; cat lib/deep/deep.txt";
        assert_eq!(sh(&env, &env.repo, script), "?? lazy.toml\ndeep");
    }
}

#[test]
fn a_submodule_that_is_not_initialised_in_the_main_checkout_stays_empty() {
    let env = with_submodules();
    env.git(&["-C", "lib", "submodule", "-q", "deinit", "deep"]);
    let tree = env.task("t", &[]);
    assert_eq!(sh(&env, &tree, "cat lib/lib.txt; ls -A lib/deep"), "lib");
    env.git(&["submodule", "-q", "deinit", "lib"]);
    assert_eq!(sh(&env, &env.task("u", &[]), "ls -A lib"), "");
}

#[test]
fn a_commit_in_a_submodule_is_checked_and_reaches_the_main_checkout_s_copy() {
    for embedded in [false, true] {
        let env = TestEnv::new();
        if embedded {
            let script = "git init -q lib; (cd lib; echo lib > lib.txt; save)
                          git submodule -q add ./lib lib; save; test -d lib/.git";
            sh(&env, &env.repo, script);
        } else {
            add_submodules(&env, &env.repo);
        }
        set_check(&env, "grep new lib/lib.txt", "accept_check_in = 'merge'");
        let tree = env.task("t", &[]);
        sh(&env, &tree, "echo new > lib/lib.txt");
        assert_eq!(show(&env, "t")["uncommitted"], json!(["lib"]));
        sh(&env, &tree, "(cd lib; save); save");
        assert_eq!(read(&env.repo, "lib/lib.txt"), "lib\n");
        lands(&env, &["t"]);
        let script = "git submodule -q update --no-fetch; cat lib/lib.txt";
        assert_eq!(sh(&env, &env.repo, script), "new");
    }
}

#[test]
fn a_submodule_follows_the_target_without_counting_as_the_task_s_work() {
    let env = with_submodules();
    let [tree, by_hand] = ["t", "by-hand"].map(|code| env.task(code, &[(code, "c\n")]));
    sh(&env, &tree, "touch lib/built.o");
    sh(
        &env,
        &env.repo,
        "(cd lib; echo new > lib.txt; save); save; lazy sync t",
    );
    let script = "git status --porcelain; cat lib/lib.txt; ls lib/*.o";
    assert_eq!(sh(&env, &tree, script), "new\nlib/built.o");

    assert_eq!(
        sh(&env, &by_hand, "git merge -q --no-edit main; git status -s"),
        " M lib"
    );
    assert_eq!(show(&env, "by-hand")["uncommitted"], json!([]));
    set_check(&env, "grep new lib/lib.txt", "");
    lands(&env, &["by-hand"]);

    // A commit that no local copy has, and then no submodule at all.
    let script = "rm lazy.toml; git update-index --cacheinfo 160000,$(git rev-parse HEAD),lib
                  git commit -qm Move; lazy sync t";
    sh(&env, &env.repo, script);
    assert_eq!(sh(&env, &tree, "git status --porcelain; ls -A lib"), "");
    sh(&env, &env.repo, "save; lazy sync t");
    assert_eq!(read(&tree, "lib/deep/deep.txt"), "deep\n");
    sh(&env, &env.repo, "git rm -qf lib; save; lazy sync t");
    assert_eq!(sh(&env, &tree, "git status --porcelain; test ! -e lib"), "");
}

#[test]
fn work_in_a_submodule_is_restored_on_reopen() {
    for work in [
        "touch lib/built.o",
        "echo edit > lib/deep/deep.txt; touch lib/new.txt",
        "cd lib; git switch -qc mine; echo work > lib.txt; save",
    ] {
        let env = with_submodules();
        let tree = env.task("t", &[]);
        sh(&env, &tree, work);
        let state = "git status -s; git -C lib status -sb --ignored; git -C lib/deep status -s
                     git -C lib log --oneline; cat lib/lib.txt lib/deep/deep.txt";
        let before = sh(&env, &tree, state);
        env.lazy(&["close", "t"]).success();
        let reopened = env.lazy(&["reopen", "t"]).success();
        assert!(!reopened.stderr.contains("still in"), "{reopened}");
        assert_eq!(sh(&env, &tree, state), before, "{work}");
    }
}

#[test]
fn a_bare_repository_has_its_submodules_in_its_main_worktree() {
    let env = TestEnv::new();
    let script = "git clone -q --bare repo bare.git; git -C bare.git worktree add -q ../main main";
    sh(&env, &env.root, script);
    let main = env.root.join("main");
    add_submodules(&env, &main);
    sh(&env, &main, "lazy create --code t --goal Goal");
    let tree = path_in(&env, &main, "t");
    sh(
        &env,
        &tree,
        "(cd lib; cp deep/deep.txt lib.txt; save); save",
    );
    let script = "lazy accept t >&2; git submodule -q update --no-fetch; cat lib/lib.txt";
    assert_eq!(sh(&env, &main, script), "deep");
    assert!(!tree.exists());
}

#[test]
fn an_ignored_file_in_a_submodule_does_not_help_the_check() {
    let env = with_submodules();
    set_check(&env, "test -e lib/helper.o", "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    sh(&env, &tree, "echo kept > lib/helper.o");
    assert!(refuses(&env, &["t"], "check-failed").contains("lib/helper.o"));
    assert_eq!(read(&tree, "lib/helper.o"), "kept\n");
}
