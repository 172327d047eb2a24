//! A request that cannot be met is refused before it changes anything.

use std::fs;
use std::os::unix::fs::symlink;

use super::{last_consultation, statuses, task_with_agent};
use crate::common::LAZY;
use crate::turns::acp::Speaker;

#[test]
fn several_comments_are_kept_or_dismissed_together_or_not_at_all() {
    let (env, _) = task_with_agent("say 1 One.; say 2 Two.", "");
    env.lazy(&["review", "t", "--wait"]).success();
    for flag in ["--keep", "--dismiss"] {
        (env.lazy(&["comments", "t", flag, "c1,c9"])).refused("no comment `c9`");
        assert_eq!(statuses(&env), ["c1 suggested", "c2 suggested"]);
    }
    env.lazy(&["comments", "t", "--keep", "c1,c2,c1"]).success();
    assert_eq!(statuses(&env), ["c1 queued", "c2 queued"]);
}

#[test]
fn a_command_is_run_only_as_the_agent_that_it_is_named_for() {
    let (env, _) = task_with_agent("", "");
    for command in ["review", "unblock"] {
        (env.lazy(&[command, "t", "--agent", "acp"])).refused("names no program");
    }

    let toml = "[review]\nagent = 'custom'\ncommand = ['echo', 'Custom.']";
    let Speaker { env, .. } = Speaker::new("", toml);
    env.task("u", &[("f", "one\n")]);
    for (agent, message) in [("acp", "Answer 1."), ("custom", "Custom.")] {
        let ended = env.json(&["review", "u", "--agent", agent, "--wait"]);
        assert_eq!(ended["review"]["message"], message);
    }
}

#[test]
fn an_agent_that_is_not_installed_does_not_get_the_task() {
    let speaker = Speaker::new("", "");
    let env = &speaker.env;
    speaker.turn(&[]).success();
    let only_git = env.root.join("only-git");
    fs::create_dir(&only_git).unwrap();
    symlink(which::which("git").unwrap(), only_git.join("git")).unwrap();
    for verb in ["unblock", "review"] {
        let mut command = env.command(LAZY, &env.repo);
        command.env("PATH", &only_git);
        (env.run(command.args([verb, "t", "--agent", "codex"]))).refused("`codex` is not on PATH");
    }
    assert!(last_consultation(env).is_null());
    speaker.turn(&[]).success();
    assert_eq!(speaker.sessions(), ["s:1", "s:1"]);
}
