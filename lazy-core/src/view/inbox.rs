//! The inbox: tasks, sorted by who must act.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Tally, TaskConflict, ToRead};
use crate::check::Untested;
use crate::diff::ObjectId;
use crate::task::{Behind, CommitRange, Reviewer, Status, TaskRow};

/// Who must act, most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Bucket {
    NeedsAnswer,
    ReadyToReview,
    InQueue,
    WithAgent,
    Backlog,
    Ended,
}

impl Bucket {
    pub const ALL: [Self; 6] = [
        Self::NeedsAnswer,
        Self::ReadyToReview,
        Self::InQueue,
        Self::WithAgent,
        Self::Backlog,
        Self::Ended,
    ];

    pub fn waits_for_person(self) -> bool {
        matches!(self, Self::NeedsAnswer | Self::ReadyToReview)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NeedsAnswer => "Needs your answer",
            Self::ReadyToReview => "Ready to review",
            Self::InQueue => "In the queue",
            Self::WithAgent => "With the agent",
            Self::Backlog => "Backlog",
            Self::Ended => "Ended",
        }
    }
}

/// An open task's change, in brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeSummary {
    pub head: ObjectId,
    pub(crate) range: CommitRange,
    pub tally: Tally,
    /// `None` until the change's folds have been found.
    pub to_read: Option<ToRead>,
    /// In how many files it conflicts with its target.
    pub conflicts: usize,
    /// How many protected files wait for approval.
    pub protected: usize,
    pub check_passed: Option<bool>,
    /// Whether the project has a check. It may be false for a task that has never been checked.
    pub(crate) has_check: bool,
    /// The codes of the open alerts from running the check and from reading the diff.
    pub alerts: Vec<String>,
    pub untested: Option<Untested>,
    /// How many files a failed or interrupted turn has left uncommitted. Other tasks' worktrees are
    /// not scanned.
    pub left_uncommitted: usize,
    /// Whether someone has committed since that turn. As for accept, a sync or a rebase does not count.
    pub is_taken_over: bool,
}

#[derive(Clone, Debug)]
pub struct InboxRow {
    pub task: TaskRow,
    pub bucket: Bucket,
    /// `None` for a task that has no branch or has ended. An error says why it cannot be read.
    pub summary: Option<Result<ChangeSummary, String>>,
    pub conflicts_with: Vec<TaskConflict>,
    /// How far the target of an open, top-level task is behind its upstream branch.
    pub behind: Option<Behind>,
}

impl InboxRow {
    pub(crate) fn new(task: TaskRow, summary: Option<Result<ChangeSummary, String>>) -> Self {
        let untouched =
            task.turns == 0 && matches!(&summary, Some(Ok(summary)) if summary.tally.files == 0);
        let bucket = match task.status {
            Status::Accepted | Status::Rejected | Status::Closed => Bucket::Ended,
            _ if task.blocking > 0 => Bucket::NeedsAnswer,
            _ if task.in_queue.is_some() => Bucket::InQueue,
            Status::Backlog => Bucket::Backlog,
            Status::Working => Bucket::WithAgent,
            Status::Parked
                if task.reviewer == Reviewer::Agent || task.awaits_agent || untouched =>
            {
                Bucket::WithAgent
            }
            Status::Parked => Bucket::ReadyToReview,
        };
        Self {
            task,
            bucket,
            summary,
            conflicts_with: Vec::new(),
            behind: None,
        }
    }

    /// Sorts rows that are in the order of their creation. Open tasks keep that order, so a row
    /// does not jump when it is commented on. Ended tasks are sorted by most recent first.
    pub(crate) fn sort(rows: &mut [Self]) {
        let place = |row: &Self| {
            let in_queue = row
                .task
                .in_queue
                .as_ref()
                .filter(|_| row.bucket == Bucket::InQueue);
            in_queue.map(|it| it.request.number)
        };
        rows.sort_by_key(|row| (row.bucket, place(row), std::cmp::Reverse(row.task.ended_at)));
    }

    /// Whether the last check passed, if its result still counts.
    pub fn check_passed(&self) -> Option<bool> {
        self.summary.as_ref()?.as_ref().ok()?.check_passed
    }
}
