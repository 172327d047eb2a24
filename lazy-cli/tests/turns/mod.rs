//! Turns that lazy runs: with a custom agent, and with the real CLIs on a scripted model.

pub mod acp;
mod check;
mod clis;
mod delivery;
mod feedback;
mod model;
pub mod processes;
mod retries;
mod steps;
mod subtasks;
mod unfinished;

use std::path::PathBuf;

use crate::common::TestEnv;

fn worktree(env: &TestEnv, code: &str) -> PathBuf {
    env.lazy(&["path", code]).success().stdout.trim_end().into()
}

/// Why the task's last turn failed or was interrupted.
fn cause(env: &TestEnv, code: &str) -> String {
    let shown = env.json(&["show", code]);
    let last = shown["turns"].as_array().unwrap().last().unwrap();
    last["cause"].as_str().unwrap().into()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
