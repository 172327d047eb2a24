//! Clones: a target that is behind its remote branch, and blobs that are not here yet.

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read};

/// `repo` is a clone of `~/origin`, made with `options`.
fn clone(options: &str) -> TestEnv {
    let env = TestEnv::without_repo();
    let script = format!(
        "git init -qb main ~/origin; (cd ~/origin; touch a.txt b.txt; save
        git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true)
        git clone -q {options} file://$HOME/origin ."
    );
    sh(&env, &env.repo, &script);
    env
}

/// The task `work` was made from `origin/main`, which has two commits that `main` lacks.
fn behind() -> TestEnv {
    let env = clone("");
    let script = "(cd ~/origin; echo up > a.txt; git commit -qam 'First upstream'; touch up; save)
        git fetch -q; git worktree add -qb work ../work origin/main; lazy link work";
    sh(&env, &env.repo, script);
    env.config("[permissions]\nprotected = ['a.txt']");
    env
}

#[test]
fn upstream_commits_are_named_and_are_not_the_task_s_change() {
    for on_main in ["true", "touch local; git add local; git commit -qm Local"] {
        for style in ["merge", "squash"] {
            let env = behind();
            sh(&env, &env.repo, on_main);
            blocked(&env, "work", "no-changes");
            sh(
                &env,
                &env.repo,
                "cd ../work; touch c.txt; save; lazy diff --full",
            );
            assert_eq!(changed(&env, "work"), "c.txt");
            let notices = &lands(&env, &["work", "--style", style])["notices"];
            assert!(!codes(notices).contains(&"history-only-files"));
            let named = message(notices, "upstream-commits");
            assert!(named.contains("2 upstream commits") && named.contains(" First upstream"));
            env.git(&["merge-base", "--is-ancestor", "origin/main", "main"]);
            assert_eq!(read(&env.repo, "a.txt"), "up\n");
            assert_eq!(env.repo.join("local").exists(), on_main != "true");
        }
    }
}

#[test]
fn a_task_s_own_commits_stay_in_its_diff_once_they_are_pushed() {
    let env = behind();
    let script =
        "cd ../work; touch c.txt; save; git -C ~/origin pull -q \"$PWD\" work; git fetch -q";
    sh(&env, &env.repo, script);
    assert_eq!(changed(&env, "work"), "c.txt");
}

#[test]
fn commits_that_the_remote_has_dropped_are_shown_again() {
    let env = behind();
    assert_eq!(changed(&env, "work"), "");
    sh(
        &env,
        &env.repo,
        "git -C ~/origin reset -q --hard HEAD~; git fetch -q",
    );
    assert_eq!(changed(&env, "work"), "up");
}

#[test]
fn a_blobless_clone_fetches_a_change_in_one_batch() {
    let env = clone("--filter=blob:none");
    let script = r#"(cd ~/origin; git switch -qc work; for n in $(seq 30); do seq $n > f$n; done; save)
        git fetch -q origin work:work; lazy link work
        git config remote.origin.uploadpack 'echo fetch >> ~/fetches; git upload-pack'
        lazy diff work --full | grep -c '^+1$'; lazy show work > /dev/null; cat ~/fetches"#;
    assert!(sh(&env, &env.repo, script).ends_with("\n30\nfetch"));
}
