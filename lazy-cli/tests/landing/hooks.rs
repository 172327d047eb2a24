//! Signing, and which hooks run.

use crate::common::accepting::*;
use crate::common::{TestEnv, program};

#[test]
fn the_commit_is_signed_if_git_is_set_to_sign_and_nothing_lands_if_that_fails() {
    if program("signing", "ssh-keygen").is_none() {
        return;
    }
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    sh(
        &env,
        &env.repo,
        "git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key",
    );
    env.lazy(&["accept", "t"]).refused("could not be signed");
    assert_eq!(
        (files(&env, "main"), status(&env)),
        ("a.txt b.txt".into(), "".into())
    );
    sh(
        &env,
        &env.home,
        "ssh-keygen -qt ed25519 -N '' -f key; echo test@example.com $(cat key.pub) > signers",
    );
    lands(&env, &["t"]);
    sh(
        &env,
        &env.repo,
        "git -c gpg.ssh.allowedSignersFile=~/signers verify-commit main",
    );
}

#[test]
fn no_hook_that_a_task_could_have_written_runs() {
    let env = TestEnv::new();
    set_check(&env, "true", "accept_check_in = 'merge'");
    let script = r"mkdir hooks
        for hook in post-checkout post-index-change post-merge post-commit pre-commit commit-msg reference-transaction; do
            printf '#!/bin/sh\ntouch ~/ran\n' > hooks/$hook; chmod +x hooks/$hook
        done; save";
    let tree = env.task("t", &[]);
    sh(&env, &tree, script);
    env.task("next", &[("c.txt", "c\n")]);
    env.git(&["config", "core.hooksPath", "hooks"]);
    env.lazy_in(&tree, &["accept"]).success();
    assert!(!env.home.join("ran").exists());
    // The hooks now belong to the target.
    lands(&env, &["next"]);
    assert!(env.home.join("ran").exists());
}

#[test]
fn the_user_s_own_ref_hook_can_refuse_before_any_file_changes() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    sh(
        &env,
        &env.repo,
        r"hook=.git/hooks/reference-transaction; mkdir -p .git/hooks
        printf '#!/bin/sh\necho main is frozen >&2; exit 1\n' > $hook; chmod +x $hook",
    );
    assert!(refuses(&env, &["t"], "target-busy").contains("main is frozen"));
    assert_eq!(
        (files(&env, "main"), status(&env)),
        ("a.txt b.txt".into(), "".into())
    );
}
