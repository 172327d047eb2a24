//! An agent's turns.

use schemars::JsonSchema;
use serde::Serialize;

use super::feedback::{RaisedItem, raised_item};
use crate::base::TaskCode;
use crate::task::{self, Ending, Status, Task};

/// The tasks that were waited for and are not working.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProgressList {
    /// In the order given.
    pub tasks: Vec<Progress>,
}

/// A task after its last turn.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Progress {
    /// The task's code.
    pub code: TaskCode,
    /// Its status.
    pub status: Status,
    /// How its last turn ended.
    pub ending: Option<Ending>,
    /// Its last turn.
    pub turn: Option<Turn>,
    /// Its open blocking items.
    pub blocking: Vec<RaisedItem>,
    /// The agent's last message in that turn.
    pub final_message: Option<String>,
}

/// One turn of a task's agent.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Turn {
    /// Its number, from 1.
    pub number: usize,
    /// How it ended. Null while it is open.
    pub ending: Option<Ending>,
    /// The steps that lazy ran, in order, such as `work` and `present`.
    pub steps: Vec<&'static str>,
    /// While it waits for a rate limit: when it goes on, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at_ms: Option<u64>,
    /// Why it failed or was interrupted.
    pub cause: Option<String>,
    /// The note with which the agent declared the work done.
    pub note: Option<String>,
    /// How long it took, in milliseconds.
    pub elapsed_ms: Option<u64>,
    /// What it cost, if the agent says.
    pub usage: Option<Usage>,
    /// The run of the `post_turn` check.
    pub post_turn: Option<PostTurn>,
    /// Whether the accept check passed at the end of the turn. Null if it did not run then.
    pub check_passed: Option<bool>,
}

/// The tokens that a turn used.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Usage {
    /// The tokens that the model read, cached or not.
    pub input_tokens: u64,
    /// The part of `input_tokens` that came from the cache.
    pub cached_tokens: u64,
    /// The tokens that the model wrote.
    pub output_tokens: u64,
    /// The price in US dollars, if the agent says.
    pub cost_usd: Option<f64>,
}

/// A run of the `post_turn` check.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PostTurn {
    /// The command that ran.
    pub command: String,
    /// Whether it exited with 0.
    pub passed: bool,
    /// The result in words, such as `failed (exit 2)`.
    pub outcome: String,
    /// How long it ran, in milliseconds.
    pub elapsed_ms: u64,
    /// The last lines of its output.
    pub last_lines: Vec<String>,
}

pub fn progress(task: &Task) -> Progress {
    let last = task.turns.last();
    Progress {
        code: task.code.clone(),
        status: task.status(),
        ending: last.and_then(|turn| turn.ending),
        turn: last.map(turn),
        blocking: (task.blocking_items())
            .map(|item| raised_item(&task.code, item))
            .collect(),
        final_message: last.and_then(task::Turn::final_message).map(Into::into),
    }
}

pub(super) fn turn(turn: &task::Turn) -> Turn {
    Turn {
        number: turn.number,
        ending: turn.ending,
        steps: (turn.steps.iter())
            .map(|record| record.step.as_str())
            .collect(),
        retry_at_ms: turn.retry_at.map(|at| at.0),
        cause: turn.cause.clone(),
        note: turn.note.clone(),
        elapsed_ms: turn.elapsed().map(|elapsed| elapsed.as_millis() as u64),
        usage: turn.usage().map(|usage| Usage {
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_tokens,
            output_tokens: usage.output_tokens,
            cost_usd: usage.cost_usd(),
        }),
        check_passed: turn.check_passed,
        post_turn: turn.post_turn.as_ref().map(|run| PostTurn {
            command: run.command.clone(),
            passed: run.passed(),
            outcome: run.outcome(),
            elapsed_ms: run.millis,
            last_lines: run.last_lines(),
        }),
    }
}
