//! The results of an accept.

use schemars::JsonSchema;
use serde::Serialize;

use super::Message;
use crate::base::TaskCode;
use crate::diff::ObjectId;
use crate::task::{QueueMessage, QueueOutcome, QueueResult};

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
    /// True if `--queue` without `--wait` has queued the task. Otherwise it is left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub queued: bool,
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
    pub fn of_queue(task: &TaskCode, result: &QueueResult) -> Self {
        let message = |it: &QueueMessage| Message {
            code: it.code.clone().into(),
            message: it.message.clone(),
        };
        Self {
            task: task.clone(),
            accepted: result.outcome == QueueOutcome::Accepted,
            queued: false,
            commit: result.commit.clone(),
            blockers: result.blockers.iter().map(message).collect(),
            notices: result.notices.iter().map(message).collect(),
            notes: result.notes.clone(),
        }
    }

    /// The result for one of several tasks whose accept ended in an error.
    pub fn failed(task: &TaskCode, error: Message) -> Self {
        Self {
            task: task.clone(),
            accepted: false,
            queued: false,
            commit: None,
            blockers: vec![error],
            notices: Vec::new(),
            notes: Vec::new(),
        }
    }
}
