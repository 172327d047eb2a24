//! A run of the accept check.

use schemars::JsonSchema;
use serde::Serialize;

use super::Message;
use crate::base::TaskCode;
use crate::check::{CheckRecord, Exit};
use crate::config::CheckIn;
use crate::diff::ObjectId;
use crate::wording::{Blocker, FindingView};

/// A run of the accept check.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Check {
    /// The command that ran.
    pub command: String,
    /// Whether it exited with 0.
    pub passed: bool,
    /// Null if it was killed, timed out or could not be started.
    pub exit_code: Option<i32>,
    /// Whether it ran out of time.
    pub timed_out: bool,
    /// How long it ran, in milliseconds.
    pub elapsed_ms: u64,
    /// Where it ran: in the task's worktree, or in a fresh checkout of the merge.
    pub check_in: CheckIn,
    /// The task's commit when it ran.
    pub head: ObjectId,
    /// Whether it ran on the tree that would land now, with the current command and runner.
    pub current: bool,
    /// The commit that it ran on, if the task landed in a batch and only that later commit was checked. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_commit: Option<ObjectId>,
}

/// A run of the accept check, with its output.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckOutput {
    #[serde(flatten)]
    pub check: Check,
    /// The task's code.
    pub task: TaskCode,
    /// The first 16 KiB and the last 48 KiB of its standard output.
    pub stdout: String,
    /// The first 16 KiB and the last 48 KiB of its standard error.
    pub stderr: String,
    /// What an accept would be refused with for this result. Empty if it passed.
    pub blockers: Vec<Message>,
    /// What the runs with the target's tests and with its code found, and the coverage.
    pub findings: Vec<FindingView>,
}

/// The runs of the accept check on several tasks.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct CheckOutputs {
    /// One for each task whose check ran, in order.
    pub results: Vec<CheckOutput>,
    /// One for each task whose check could not run.
    pub errors: Vec<CheckError>,
}

/// Why a task's check could not run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckError {
    /// The task's code.
    pub task: TaskCode,
    /// The cause.
    pub error: Message,
}

/// A task's alerts.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AlertList {
    /// The task's code.
    pub task: TaskCode,
    /// Its alerts, dismissed or not, and the notes that can be sent to its agent.
    pub alerts: Vec<FindingView>,
}

pub fn check(record: &CheckRecord, current: bool) -> Check {
    let run = &record.run;
    Check {
        command: run.command.clone(),
        passed: run.passed(),
        exit_code: match run.exit {
            Exit::Code(code) => Some(code),
            _ => None,
        },
        timed_out: run.exit == Exit::TimedOut,
        elapsed_ms: run.millis,
        check_in: record.check_in,
        head: record.head.clone(),
        current,
        batch_commit: record.batch_commit.clone(),
    }
}

pub fn check_output(
    task: &TaskCode,
    record: &CheckRecord,
    current: bool,
    blockers: &[Blocker],
    findings: Vec<FindingView>,
) -> CheckOutput {
    CheckOutput {
        findings,
        check: check(record, current),
        task: task.clone(),
        stdout: record.run.stdout.0.clone(),
        stderr: record.run.stderr.0.clone(),
        blockers: Message::blockers(blockers),
    }
}
