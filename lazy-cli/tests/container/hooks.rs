//! Under a container runner, a hook that has a task's files around it runs in a container.

use super::rig::{Rig, scripted};
use crate::common::accepting::sh;
use crate::common::read;
use crate::hooks::{install, script};

#[test]
fn only_the_hooks_in_the_target_s_own_checkout_run_on_the_host() {
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    // Only the image has `/git`.
    let note = r#"test -d /git && where=container || where=host; echo "${0##*/}: $where" >> "$1""#;
    script(&env.repo, "lint.sh", "true");
    sh(env, &env.repo, "save");
    install(
        env,
        "pre-commit",
        "./lint.sh && echo neat > c.txt && git add c.txt",
    );
    install(
        env,
        "pre-merge-commit",
        "./lint.sh && git diff --cached --name-only | grep c.txt && cat c.txt && exit 7",
    );
    install(env, "commit-msg", note);
    install(env, "post-commit", "./lint.sh");
    install(env, "post-merge", "git branch --show-current > ~/merged");
    let ran = env.root.join("ran");
    let agent = format!(
        "printf '#!/bin/sh\\ntouch {}; true\\n' > lint.sh; echo ugly > c.txt",
        ran.display()
    );
    // The container has a directory of that name too, so check for the file on the host.
    rig.config(&scripted(&agent), &[]);
    env.create("t");
    rig.run_turn("t", "stopped");
    let message = |commit| env.git(&["show", "-s", "--format=%B", commit]);
    assert!(message("lazy/t").ends_with("commit-msg: container"));

    let refusal = rig.lazy(&["accept", "t"]).refused("exit 7");
    refusal.refused("\nneat\n").refused("in the container");
    install(env, "pre-merge-commit", "./lint.sh");
    rig.lazy(&["accept", "t"]).success();
    assert!(message("main").ends_with("commit-msg: host"));
    assert_eq!(read(&env.home, "merged"), "main\n");
    assert!(!ran.exists() && rig.containers().is_empty());
}
