//! `lazy init`.

use insta::assert_snapshot;

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read};

#[test]
fn init_writes_a_config_in_the_main_checkout_that_sets_nothing() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    assert_snapshot!(env.lazy_in(&tree, &["init"]), @r#"
    Wrote $ROOT/repo/lazy.toml. Set accept_check there, and accept will refuse work that does not build.

    lazy configures the agents that it starts. For an agent that you start yourself, register lazy's
    MCP server:

      claude mcp add lazy -- lazy mcp
      codex mcp add lazy -- lazy mcp --shell-env
      gemini mcp add --scope user lazy lazy mcp --shell-env

    That agent can run any shell command, so deny it the commands that make review decisions:

      lazy accept, queue cancel, approve, reject, close, reopen, revert, read, raised, regions,
      comments, retarget, member, dashboard, review, mcp

    In Claude Code that is a rule such as "Bash(lazy accept *)" under permissions.deny.
    "#);
    assert_eq!(status(&env), "?? lazy.toml");
    let result = lands(&env, &["t"]);
    assert_eq!(
        (codes(&result["notices"]), &result["notes"]),
        (vec!["check-skipped"], &serde_json::json!([]))
    );
}

#[test]
fn init_leaves_an_existing_config_alone_even_a_broken_one() {
    let env = TestEnv::new();
    env.config("[broken");
    assert!(
        env.lazy(&["init"])
            .success()
            .stdout
            .contains("was not changed")
    );
    assert_eq!(read(&env.repo, "lazy.toml"), "[broken");
}
