//! A task in brief, and the list of tasks.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{BranchName, RepoPath, TaskCode};
use crate::check::Untested;
use crate::task::{self, Behind, Reviewer, Status};
use crate::view::{Bucket, InboxRow, TaskConflict};

/// A task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Task {
    /// The task's code.
    pub code: TaskCode,
    /// What the task is to do, in one line.
    pub goal: String,
    /// Its status.
    pub status: Status,
    /// Its branch. Null while it is in the backlog.
    pub branch: Option<BranchName>,
    /// The branch that it lands on.
    pub target: BranchName,
    /// The task that it is a subtask of.
    pub parent: Option<TaskCode>,
    /// Who may accept it.
    pub reviewer: Reviewer,
}

/// The tasks that were created from a list.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CreatedTasks {
    /// In the order of the list.
    pub tasks: Vec<Task>,
}

/// A new task that undoes an accepted one.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Revert {
    #[serde(flatten)]
    pub task: Task,
    /// The task that it undoes.
    pub reverts: Option<TaskCode>,
    /// The files in which it conflicts with later changes on its target.
    pub conflicts: Vec<RepoPath>,
}

/// Where a task's worktree is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TaskPath {
    /// The task's code.
    pub code: TaskCode,
    /// The absolute path of its worktree.
    pub path: String,
}

/// The list of tasks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TaskList {
    /// Sorted by who must act.
    pub tasks: Vec<ListedTask>,
}

/// A task in the list.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ListedTask {
    /// The task's code.
    pub code: TaskCode,
    /// What the task is to do, in one line.
    pub goal: String,
    /// Its status.
    pub status: Status,
    /// The part of the inbox that it is in.
    pub inbox: Bucket,
    /// Where it stands with the queue. Null unless it is queued, or was refused at its present head.
    pub queue: Option<QueueState>,
    /// Its branch. Null while it is in the backlog.
    pub branch: Option<BranchName>,
    /// The branch that it lands on.
    pub target: BranchName,
    /// The task that it is a subtask of.
    pub parent: Option<TaskCode>,
    /// Who may accept it.
    pub reviewer: Reviewer,
    /// While its turn waits for a rate limit: when it goes on, in milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at_ms: Option<u64>,
    /// The first line of the latest report's `behavior_change` section.
    pub headline: Option<String>,
    /// The number of its open blocking items.
    pub blocking: usize,
    /// The number of comments that wait for a person to keep or dismiss them.
    pub suggested: usize,
    /// The time, tokens and cost of its turns, reviews and questions.
    pub spending: super::consultations::Spending,
    /// Whether its turn waits for a free agent. Its status is then `working`.
    pub waiting: bool,
    /// Whether `post_turn` failed in its last turn.
    pub post_turn_failed: bool,
    /// The number of protected files that wait for approval. Null when `files` is.
    pub protected: Option<usize>,
    /// The number of changed files. Null if it has no branch, has ended or has a `problem`.
    pub files: Option<usize>,
    /// The number of added and removed lines that are outside any fold. Null when `files` is.
    pub to_read: Option<u64>,
    /// The number of hunks that you have not marked read. Null when `files` is.
    pub unread: Option<usize>,
    /// The number of files in which it conflicts with its target. Null when `files` is.
    pub conflicts: Option<usize>,
    /// The open tasks with the same target that it will conflict with.
    pub conflicts_with: Vec<TaskConflict>,
    /// How far its target is behind its upstream branch, as last fetched. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind: Option<Behind>,
    /// Whether the last check passed. Null if none ran, or its result is out of date.
    pub check_passed: Option<bool>,
    /// The codes of the alerts from running the check and from reading the diff, less those that are dismissed.
    pub alerts: Vec<String>,
    /// Why the runs that test its tests lack a result. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untested: Option<Untested>,
    /// Its pull request, as of the last publish or pull.
    pub pull_request: Option<task::PullSummary>,
    /// Why its change could not be read.
    pub problem: Option<String>,
}

/// Where a task stands with the queue.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QueueState {
    Waiting,
    Checking,
    Refused,
}

impl QueueState {
    pub(super) fn of(entry: Option<&task::InQueue>, is_refused: bool) -> Option<Self> {
        match entry {
            Some(entry) if entry.is_checking() => Some(Self::Checking),
            Some(_) => Some(Self::Waiting),
            None => is_refused.then_some(Self::Refused),
        }
    }
}

pub fn task(task: &task::Task) -> Task {
    Task {
        code: task.code.clone(),
        goal: task.brief.goal.clone(),
        status: task.status(),
        branch: task.branch_name().cloned(),
        target: task.target.clone(),
        parent: task.parent.clone(),
        reviewer: task.reviewer,
    }
}

pub fn revert(new: &task::Task, conflicts: &[RepoPath]) -> Revert {
    Revert {
        task: task(new),
        reverts: new.reverts.clone(),
        conflicts: conflicts.into(),
    }
}

pub fn list(rows: &[InboxRow]) -> TaskList {
    TaskList {
        tasks: rows.iter().map(listed).collect(),
    }
}

fn listed(row: &InboxRow) -> ListedTask {
    let (task, read) = (&row.task, row.summary.as_ref().map(Result::as_ref));
    let summary = read.and_then(Result::ok);
    ListedTask {
        code: task.code.clone(),
        goal: task.goal.clone(),
        status: task.status,
        inbox: row.bucket,
        queue: QueueState::of(
            task.in_queue.as_ref().filter(|_| task.status.is_open()),
            summary.is_some_and(|it| task.refused_head.as_ref() == Some(&it.head)),
        ),
        branch: task.branch.clone(),
        target: task.target.clone(),
        parent: task.parent.clone(),
        reviewer: task.reviewer,
        retry_at_ms: task.retry_at.map(|at| at.0),
        headline: task.headline.clone(),
        blocking: task.blocking,
        suggested: task.suggested,
        spending: super::consultations::spending(task.spending),
        waiting: task.waiting_since.is_some(),
        post_turn_failed: task.post_turn_failed,
        protected: summary.map(|summary| summary.protected),
        files: summary.map(|summary| summary.tally.files),
        to_read: summary.and_then(|summary| Some(summary.to_read?.lines())),
        unread: summary.map(|summary| summary.tally.unread),
        conflicts: summary.map(|summary| summary.conflicts),
        conflicts_with: row.conflicts_with.clone(),
        behind: row.behind.clone(),
        pull_request: task.pull_request.clone(),
        check_passed: row.check_passed(),
        alerts: summary.map(|it| it.alerts.clone()).unwrap_or_default(),
        untested: summary.and_then(|it| it.untested),
        problem: read.and_then(Result::err).cloned(),
    }
}
