//! The results of an accept.

use schemars::JsonSchema;
use serde::Serialize;

use super::Message;
use crate::base::{Error, TaskCode};
use crate::diff::ObjectId;

/// The results of accepting one or more tasks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AcceptResults {
    /// One for each task, in the order given.
    pub results: Vec<AcceptResult>,
}

/// The result of accepting one task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AcceptResult {
    /// The task's code.
    pub task: TaskCode,
    /// Whether the task is now accepted.
    pub accepted: bool,
    /// The commit that landed. Null if the task was refused, or its work was already on the target.
    pub commit: Option<ObjectId>,
    /// Why the task was refused.
    pub blockers: Vec<Message>,
    /// Warnings, which never refuse a task.
    pub notices: Vec<Message>,
    /// Other messages, such as what clean-up could not remove.
    pub notes: Vec<String>,
}

impl AcceptResult {
    /// The result for one of several tasks whose accept ended in an error.
    pub fn failed(task: &TaskCode, error: &Error) -> Self {
        Self {
            task: task.clone(),
            accepted: false,
            commit: None,
            blockers: vec![Message::new(error.code(), error)],
            notices: Vec::new(),
            notes: Vec::new(),
        }
    }
}
