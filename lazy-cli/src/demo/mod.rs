//! The script of `lazy demo`: one task is taken through to accept, three land through the queue, and
//! three are left for the user to review.
//!
//! `assets/` holds the little project and the agent's edits to it, as patches that apply in the
//! order of the script, and two screenshots of its page, from before and after the last of them.

mod agent;
mod more_tasks;
mod narrator;
mod reports;
mod stage;

use lazy_core::internal::frontend::text::shell_quote;
use serde_json::json;
pub use stage::Stage;

use self::agent::Agent;
use crate::ui::failure::Outcome;

const ACCEPTED: &str = "time-ago";
const PARKED: &str = "slow-services";
const PROTECTED: &str = "test/status.test.js";

/// Runs the demo, and prints what to try next.
pub fn play(stage: &Stage<'_>) -> Outcome {
    stage.narrator.say(&format!(
        "This is a scratch repository with a small status page in it: `{}`",
        stage.repo
    ))?;
    stage.narrator.say(
        "The agent is scripted, so no model is called. Its MCP calls, git, the check and every \
         command's output are real.",
    )?;
    stage.build_repository(include_str!("assets/project.patch"))?;
    accept_one(stage)?;
    more_tasks::queue_three(stage)?;
    more_tasks::fold_a_move(stage)?;
    more_tasks::catch_a_cheat(stage)?;
    park_another(stage)?;
    stage
        .narrator
        .say("Three tasks are yours to review. Things to try:")?;
    stage.narrator.suggest(&[
        (format!("cd {}", shell_quote(stage.repo.as_str())), ""),
        (
            format!("lazy dashboard {PARKED} --port 0"),
            "review them in the browser",
        ),
        (format!("lazy review {PARKED}"), "or in the terminal"),
        (format!("lazy show {PARKED}"), "or just print its report"),
        (
            format!("lazy raised respond {PARKED} r1 Yes"),
            "answer its question",
        ),
        (
            format!("lazy approve {PARKED} {PROTECTED}"),
            "allow the changed test",
        ),
        (format!("lazy accept {PARKED}"), "check it and merge it"),
    ])
}

/// Replaces this process with the dashboard, opened on the last task.
pub fn serve(stage: &Stage<'_>) -> Outcome {
    stage
        .narrator
        .say("Here is the dashboard. Ctrl-C stops it and keeps the repository.")?;
    stage.hand_over(&["dashboard", PARKED, "--port", "0"])
}

fn accept_one(stage: &Stage<'_>) -> Outcome {
    stage
        .narrator
        .scene("1. An agent works on a task, in its own worktree, and files a report")?;
    stage.lazy(&[
        "create",
        "--code",
        ACCEPTED,
        "--goal",
        "Say how long ago a service was checked",
    ])?;
    let agent = Agent::start(stage, ACCEPTED)?;
    agent.edit(include_str!("assets/time-ago.patch"))?;
    agent.call(
        "lazy_commit",
        json!({ "message": "Show times as minutes ago" }),
    )?;
    agent.call("lazy_report", reports::time_ago())?;
    agent.call("lazy_final", json!({}))?;

    stage
        .narrator
        .scene("2. You read what changed for a user, and mark the code as read")?;
    stage.lazy(&["show", ACCEPTED])?;
    stage.lazy(&["read", ACCEPTED])?;

    stage
        .narrator
        .scene("3. The code looks fine, but accept runs the project's check first")?;
    stage.lazy_refused(&["accept", ACCEPTED])?;

    stage
        .narrator
        .scene("4. You send feedback, and the agent fixes the code")?;
    stage.lazy(&[
        "comment",
        ACCEPTED,
        "--message",
        "The card still imports clockTime.",
    ])?;
    agent.call("lazy_show", json!({}))?;
    agent.edit(include_str!("assets/time-ago-fix.patch"))?;
    agent.call(
        "lazy_commit",
        json!({ "message": "Use timeAgo in the card too" }),
    )?;
    let body = "I missed that caller. It now uses `timeAgo`.";
    agent.call("lazy_reply", json!({ "comment_id": "c1", "body": body }))?;
    agent.call("lazy_report", reports::time_ago())?;
    agent.call("lazy_final", json!({}))?;

    stage
        .narrator
        .scene("5. You read only what is new, and accept")?;
    stage.lazy(&["diff", ACCEPTED, "--unread", "--full"])?;
    stage.lazy(&["accept", ACCEPTED])?;
    stage.git(&["log", "--graph", "--format=%h %s"])
}

fn park_another(stage: &Stage<'_>) -> Outcome {
    stage
        .narrator
        .scene("9. A larger task, with screenshots, a changed test and a question for you")?;
    stage.lazy(&[
        "create",
        "--code",
        PARKED,
        "--goal",
        "Show when a service is slow",
    ])?;
    let agent = Agent::start(stage, PARKED)?;
    agent.edit(include_str!("assets/degraded.patch"))?;
    agent.call(
        "lazy_commit",
        json!({ "message": "Add a degraded status and a history strip" }),
    )?;
    agent.attach("after.png", include_bytes!("assets/after.png"))?;
    agent.attach("before.png", include_bytes!("assets/before.png"))?;
    let reason = "One test expected a slow service to be operational, which is the behavior that this task changes.";
    agent.call(
        "lazy_justify_protected",
        json!({ "file": PROTECTED, "reason": reason }),
    )?;
    agent.call("lazy_raise", reports::question())?;
    agent.call("lazy_report", reports::degraded())?;
    stage.lazy(&["check", PARKED])?;
    stage.lazy(&["list"])
}
