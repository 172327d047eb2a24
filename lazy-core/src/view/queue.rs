//! The queue as a person sees it.

use super::Outline;
use crate::base::{BranchName, TaskCode};
use crate::task::{InQueue, QueueResult, TaskRow};

/// A task that is in the queue.
#[derive(Clone, Debug)]
pub struct QueueEntry {
    #[doc(hidden)]
    pub row: TaskRow,
    #[doc(hidden)]
    pub in_queue: InQueue,
}

impl QueueEntry {
    /// The entries among `rows`, in the queue's order.
    pub(crate) fn all(rows: Vec<TaskRow>) -> Vec<Self> {
        let entry = |mut row: TaskRow| {
            Some(Self {
                in_queue: row.in_queue.take()?,
                row,
            })
        };
        let mut entries = Vec::from_iter(rows.into_iter().filter_map(entry));
        entries.sort_by_key(|entry| entry.in_queue.request.number);
        entries
    }

    /// The task's code.
    pub fn task(&self) -> &TaskCode {
        &self.row.code
    }

    /// The branch that it is to land on.
    pub fn target(&self) -> &BranchName {
        &self.row.target
    }

    /// The commit that is to land.
    pub fn head(&self) -> &str {
        self.in_queue.request.head.as_str()
    }

    /// Whether the worker has taken the task into a batch. If not, it is waiting.
    pub fn is_checking(&self) -> bool {
        self.in_queue.is_checking()
    }
}

/// What the queue's worker is doing, as plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct QueueProgress {
    /// Empty between steps.
    pub step: String,
    /// The end of what the step has printed.
    pub output: String,
}

impl Outline {
    /// The task's place in the queue.
    pub fn in_queue(&self) -> Option<&InQueue> {
        (self.task.queue.entry.as_ref()).filter(|_| self.task.status().is_open())
    }

    /// Why the queue did not land the task, until it is queued again, sent back or committed to.
    pub fn queue_refusal(&self) -> Option<&QueueResult> {
        let refusal = self.task.queue.open_refusal();
        refusal.filter(|result| self.branch_tip.as_ref() == Some(&result.head))
    }
}
