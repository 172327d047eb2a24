//! Hooks that many projects have: a message linter, a code generator, a tool in `node_modules`.

use super::install;
use crate::common::TestEnv;
use crate::common::accepting::*;

#[test]
fn a_goal_that_commit_msg_refuses_lands_under_another_subject() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    env.task("u", &[("d.txt", "d\n")]);
    install(&env, "commit-msg", r#"head -1 "$1" | grep -q '^feat: '"#);
    let refusal = refuses(&env, &["t"], "hook-refused");
    assert!(refusal.contains("--subject TEXT"), "{refusal}");
    let refusal = refuses(&env, &["t", "--subject", "Add c"], "hook-refused");
    assert!(refusal.contains("'Add c' --no-verify"), "{refusal}");
    let both = env.lazy(&["accept", "t", "u", "--subject", "feat: add both"]);
    assert!(both.stderr.contains("a single task"), "{both}");

    for (task, style) in [("t", "merge"), ("u", "squash")] {
        lands(&env, &[task, "--style", style, "--subject", "feat: add it"]);
        let message = env.git(&["show", "-s", "--format=%B", "main"]);
        assert_eq!(message, format!("feat: add it\n\nLazy-Task: {task}"));
    }
}

#[test]
fn the_check_s_fresh_checkout_has_what_post_checkout_generates() {
    let env = TestEnv::new();
    set_check(&env, "grep moved generated", "accept_check_in = 'merge'");
    env.task("t", &[("c.txt", "c\n")]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    install(&env, "post-checkout", "git show $2:b.txt > generated");
    lands(&env, &["t"]);
    assert!(!files(&env, "main").contains("generated"));
}

#[test]
fn a_hook_whose_tool_is_not_in_the_worktree_points_to_setup() {
    let env = TestEnv::new();
    env.script_agent("echo c > c.txt", "");
    install(&env, "pre-commit", "node_modules/.bin/lint");
    let turn = env.first_turn("t").to_string();
    assert!(turn.contains("`setup` under [worktrees]"), "{turn}");
}
