//! Every gate holds for every task of a batch.

use super::*;
use crate::common::accepting::*;
use crate::common::read;
use crate::hooks::install;

#[test]
fn pre_accept_is_bisected_like_the_check() {
    let more = "[automation.pre_accept]\nenabled = true\ncommands = ['test ! -e d']";
    let env = project(more, &["c", "d", "e"]);
    assert_eq!(
        land(&env, &["c", "d", "e"]),
        ["accepted", "pre-accept-failed", "accepted"]
    );
}

#[test]
fn hooks_see_each_commit_and_the_batch_is_checked_again_without_one_that_they_refuse() {
    let env = project("", &["c", "d", "e"]);
    install(&env, "pre-merge-commit", "test ! -e d");
    install(&env, "commit-msg", r#"echo 'Hooked: yes' >> "$1""#);
    install(
        &env,
        "post-merge",
        "echo $(git diff --name-only ORIG_HEAD HEAD) >> ~/merged",
    );
    assert_eq!(
        land(&env, &["c", "d", "e"]),
        ["accepted", "hook-refused", "accepted"]
    );
    assert_eq!(runs(&env), ["c d e", "c e"]);
    assert_eq!(
        env.git(&["log", "--format=%B"])
            .matches("Hooked: yes")
            .count(),
        2
    );
    assert_eq!(read(&env.home, "merged"), "c e\n");
}

#[test]
fn the_tasks_after_one_that_changes_lazy_toml_are_judged_by_the_new_one() {
    let env = project("", &[]);
    sh(&env, &env.repo, "save");
    env.task(
        "stricter",
        &[("lazy.toml", "automation.accept_check = 'test ! -e c'\n")],
    );
    env.task("c", &[("c", "")]);
    env.lazy(&["approve", "stricter", "lazy.toml"]).success();
    assert_eq!(land(&env, &["stricter", "c"]), ["accepted", "check-failed"]);
}

#[test]
fn a_check_that_is_changed_during_the_run_runs_too() {
    let env = project("", &["c"]);
    hold(&env, &["c"]);
    set_check(&env, "false", "");
    assert_eq!(release(&env, &["c"]), ["check-failed"]);
}

#[test]
fn a_file_that_an_earlier_task_moves_under_protection_needs_approval() {
    let env = project("[permissions]\nprotected = ['tests']", &[]);
    sh(&env, &env.repo, "seq 30 > a.txt; git commit -qam Lines");
    sh(
        &env,
        &env.task("mover", &[]),
        "mkdir tests; git mv a.txt tests; save",
    );
    sh(&env, &env.task("editor", &[]), "echo edit >> a.txt; save");
    assert_eq!(
        land(&env, &["mover", "editor"]),
        ["accepted", "protected-pending"]
    );
}

#[test]
fn an_approval_that_is_taken_back_during_the_check_refuses() {
    let env = project("[permissions]\nprotected = ['a.txt']", &["c"]);
    env.task("t", &[("a.txt", "edit\n")]);
    env.lazy(&["approve", "t", "a.txt"]).success();
    hold(&env, &["t", "c"]);
    env.lazy(&["approve", "t", "a.txt", "--undo"]).success();
    assert_eq!(
        release(&env, &["t", "c"]),
        ["protected-pending", "accepted"]
    );
    assert_eq!(land(&env, &["t", "--approve-file", "a.txt"]), ["accepted"]);
}

#[test]
fn allow_broken_carries_no_other_task() {
    let env = project("", &["blocker", "c", "bad", "d"]);
    hold(&env, &["blocker"]);
    for args in [&["c"][..], &["bad", "--allow-broken"], &["d"]] {
        env.lazy(&[&["accept", "--queue"], args].concat()).success();
    }
    assert_eq!(
        release(&env, &["c", "bad", "d"]),
        ["accepted", "accepted", "check-failed"]
    );
    assert_eq!(
        env.git(&["log", "--format=%B"])
            .matches("Lazy-Check-Overridden")
            .count(),
        1
    );
}

#[test]
fn an_edit_in_the_way_of_one_task_refuses_only_that_one() {
    let env = project("", &["c", "d", "e"]);
    hold(&env, &["c", "d", "e"]);
    write(&env.repo, "d", "mine\n");
    assert_eq!(
        release(&env, &["c", "d", "e"]),
        ["accepted", "target-busy", "accepted"]
    );
    assert_eq!(read(&env.repo, "d"), "mine\n");
}

#[test]
fn a_check_that_edits_tracked_files_does_not_count() {
    let env = project("", &["editor", "c", "d"]);
    set_check(
        &env,
        "test ! -e editor || echo edit >> a.txt",
        "accept_check_in = 'merge'",
    );
    assert_eq!(
        land(&env, &["editor", "c", "d"]),
        ["dirty-worktree", "accepted", "accepted"]
    );
}

#[test]
fn every_head_of_a_batch_needs_a_signature_if_git_asks_for_one() {
    let env = project("", &["c", "d"]);
    env.git(&["config", "merge.verifySignatures", "true"]);
    assert_eq!(
        (land(&env, &["c", "d"]), moves(&env)),
        (vec!["target-busy".into(); 2], 0)
    );
}

#[test]
fn each_commit_is_signed_and_nothing_lands_while_the_key_is_locked() {
    if crate::common::program("signing", "ssh-keygen").is_none() {
        return;
    }
    let env = project("", &["c", "d"]);
    let script = "ssh-keygen -qt ed25519 -N sesame -f ~/key
        echo test@example.com $(cat ~/key.pub) > ~/signers
        git config gpg.ssh.allowedSignersFile ~/signers
        git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key";
    sh(&env, &env.repo, script);
    assert_eq!(land(&env, &["c", "d"]), ["signing-failed"; 2]);
    assert_eq!(moves(&env), 0);
    assert!(message(&result(&env, "d")["blockers"], "signing-failed").contains("`lazy accept d`"));

    sh(&env, &env.home, "ssh-keygen -qp -P sesame -N '' -f key");
    assert_eq!(land(&env, &["c", "d"]), ["accepted"; 2]);
    assert_eq!(
        env.git(&["log", "--first-parent", "--format=%G?", "-2"]),
        "G\nG"
    );
}

#[test]
fn an_ignored_source_file_in_the_worktree_does_not_pass_a_batch() {
    let env = project("", &["c"]);
    set_check(&env, "test ! -e c || test -e lib/retry.sh", "");
    write(&env.repo, ".git/info/exclude", "lib/\n");
    write(&env.task("d", &[("d", "")]), "lib/retry.sh", "");
    assert_eq!(land(&env, &["c", "d"]), ["check-failed", "accepted"]);
}
