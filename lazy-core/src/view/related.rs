//! How a task relates to other tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{RepoPath, TaskCode};
use crate::task::Status;

/// Another open task with the same target. Whichever of the two lands second will conflict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TaskConflict {
    /// The other task's code.
    pub task: TaskCode,
    /// The files that will conflict.
    pub files: Vec<RepoPath>,
}

/// A task that `lazy revert` made to undo this one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RevertTask {
    /// That task's code.
    pub task: TaskCode,
    /// That task's status. This one is reverted once it is `accepted`.
    pub status: Status,
}

impl RevertTask {
    /// The words before its code. `None` if it ended without landing.
    pub fn label(&self) -> Option<&'static str> {
        match self.status {
            Status::Accepted => Some("Reverted by task"),
            Status::Rejected | Status::Closed => None,
            Status::Backlog | Status::Working | Status::Parked => Some("A revert is open as task"),
        }
    }
}
