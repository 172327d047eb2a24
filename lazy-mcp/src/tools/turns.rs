//! Running the agents of other tasks: any task's for a lead, its own subtasks' for a task's agent.

use std::time::Duration;

use lazy_core::internal::frontend::json;
use lazy_core::{Started, Status, TaskCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Tool};
use crate::answer::{Reply, Text, done};
use crate::background::{Running, Waiting};
use crate::call::Call;

const WAIT_SECONDS: u64 = 240;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("lazy_start", Audience::Both, START, start),
        Tool::new("lazy_unblock", Audience::Both, UNBLOCK, unblock),
        Tool::new("lazy_wait", Audience::Both, WAIT, wait).waiting(),
        Tool::new("lazy_result", Audience::Both, RESULT, result).waiting(),
    ]
}

const START: &str = "\
Have another agent work on a task, in a worktree of its own. It returns at once, so several can run \
side by side; follow it with lazy_wait. A task's agent may start only subtasks that it created, \
and should first commit any work that they depend on.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StartArgs {
    /// The task's code.
    task_id: String,
}

/// A turn was started.
#[derive(Serialize, JsonSchema)]
struct Working {
    /// The task's code.
    task: TaskCode,
    /// Always `working`.
    status: Status,
    /// The turn's number, from 1.
    turn: usize,
    /// Other messages, such as warnings about `lazy.toml`.
    notes: Vec<String>,
}

fn start(call: &Call, args: StartArgs) -> Reply<Working> {
    let task = args.task_id.parse()?;
    let started = call
        .project
        .agents()
        .start(&call.actor()?, &task, &call.watch)?;
    working(task, started)
}

const UNBLOCK: &str = "\
Send a parked task back to its agent, which continues with your feedback. If an agent is the task's \
reviewer, the feedback also answers its open blocking items, so answer all of them in it. If the \
task conflicts with its target, its agent is given that merge to resolve. It returns at once; follow \
it with lazy_wait.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UnblockArgs {
    /// The task's code.
    task_id: String,
    /// What to change, and the answers to what it asked.
    feedback: String,
}

fn unblock(call: &Call, args: UnblockArgs) -> Reply<Working> {
    let (task, feedback) = (args.task_id.parse()?, Some(args.feedback.as_str()));
    let started = (call.project)
        .agents()
        .unblock(&call.actor()?, &task, feedback, &call.watch)?;
    working(task, started)
}

fn working(task: TaskCode, started: Started) -> Reply<Working> {
    done(Working {
        task,
        status: Status::Working,
        turn: started.turn(),
        notes: started.notes().into(),
    })
}

const WAIT: &str = "\
Wait until a task is no longer working, and get how its turn ended: done, needs_decision, stopped, \
failed or interrupted. Review it with lazy_show and lazy_diff before you accept it. If the time runs \
out first, `timed_out` is true and the turn keeps running: call again.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WaitArgs {
    /// The task's code.
    task_id: String,
    /// The longest time to wait, in seconds. Default: 240. The wait also ends before your client
    /// would give up on the call.
    timeout: Option<u64>,
}

/// A task after the wait.
#[derive(Serialize, JsonSchema)]
struct Waited {
    #[serde(flatten)]
    progress: json::Progress,
    /// Whether the time ran out while the task was still working.
    timed_out: bool,
}

fn wait(call: &Call, args: WaitArgs) -> Reply<Waited> {
    let timeout = Duration::from_secs(args.timeout.unwrap_or(WAIT_SECONDS));
    let timeout = Some(timeout.min(call.waiting.patience));
    let codes = [args.task_id.parse()?];
    (call.project)
        .agents()
        .wait(&call.actor()?, &codes, timeout, &call.watch)?;
    let task = call.project.tasks().task(&codes[0])?;
    done(Waited {
        progress: json::progress(&task),
        timed_out: task.status() == Status::Working,
    })
}

const RESULT: &str = "\
Wait for a slow call that answered `running: true`, and get that call's own result or refusal. If \
the answer is `running: true` once more, call again.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ResultArgs {
    /// The `call_id` that the slow call returned.
    call_id: usize,
}

fn result(call: &Call, args: ResultArgs) -> Reply<Running> {
    let Waiting {
        background,
        patience,
        cancel,
    } = &call.waiting;
    background
        .wait(args.call_id, *patience, cancel)
        .map(Text::relayed)
}
