//! The reasons to refuse an accept.

use super::{ForgeRefusal, HookFailure, PushRefusal, Secret, UnfinishedTurn, WorktreeStatus};
use crate::base::{BranchName, CommentId, RaisedId, RepoPath, TaskCode};
use crate::check::Run;
use crate::diff::ObjectId;
use crate::task::{Busy, Job, Status};

/// Why an accept is refused. A variant holds what its message needs, and its name in kebab case is
/// the blocker's code.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum BlockerKind {
    /// `lazy.toml` has these problems.
    InvalidConfig(String),
    /// A port failed with this message.
    CannotJudge(String),
    BranchMissing {
        branch: BranchName,
        last_seen: Option<ObjectId>,
    },
    TargetMissing,
    NotParked(NotParked),
    /// An agent asks to accept a task that a person reviews.
    NeedsPerson,
    /// The merge would not change the target.
    NoChanges {
        has_uncommitted: bool,
    },
    DirtyWorktree(DirtyWorktree),
    TurnUnfinished(UnfinishedTurn),
    HeadMoved(HeadMoved),
    /// The open blocking items, with their titles. Never empty.
    BlockingItem(Vec<(RaisedId, String)>),
    /// The comments that the agent has not received, with their text. Never empty.
    FeedbackUndelivered(Vec<(CommentId, String)>),
    /// The credentials that would enter the target's history.
    Secret(Vec<Secret>),
    /// The changed protected files that no person has approved.
    ProtectedPending(Vec<RepoPath>),
    /// The ids of the regions that lack a sign-off. Empty if the change has no regions.
    SignOffMissing(Vec<String>),
    Conflict {
        paths: Vec<RepoPath>,
        /// Whether the worktree is already in the middle of a merge.
        merging: bool,
    },
    /// The target merged the task's commits, and then reverted their changes to these files.
    RevertedOnTarget(Vec<RepoPath>),
    TargetBusy(Busy),
    /// The target moved during every attempt to land.
    #[strum(serialize = "target-busy")]
    TargetKeptMoving,
    CheckFailed(FailedCheck),
    CheckTimeout(FailedCheck),
    CheckCouldNotRun(FailedCheck),
    PreAcceptFailed {
        run: Run,
        /// The worktree's files that would not land, and that the command ran without.
        set_aside: Vec<RepoPath>,
    },
    HookRefused(Box<HookFailure>),
    PushRefused(PushRefusal),
    /// The number of the pull request, and its jobs that have not finished.
    CiPending(u64, Vec<Job>),
    CiFailed(u64, Vec<Job>),
    ForgeRefused(u64, ForgeRefusal),
}

impl BlockerKind {
    /// The stable name, such as `check-failed`.
    pub fn code(&self) -> &'static str {
        self.into()
    }

    /// Whether the cause is in the task's branch or worktree. An agent that was told to fix any other
    /// would edit the main checkout, or the gates.
    pub(crate) fn is_for_agent(&self) -> bool {
        self.is_check()
            || matches!(
                self,
                Self::NoChanges { .. }
                    | Self::DirtyWorktree(_)
                    | Self::TurnUnfinished(_)
                    | Self::FeedbackUndelivered(_)
                    | Self::Secret(_)
                    | Self::Conflict { .. }
                    | Self::RevertedOnTarget(_)
                    | Self::PreAcceptFailed { .. }
                    | Self::HookRefused(_)
            )
    }

    /// The command that failed, if one did.
    pub(crate) fn run(&self) -> Option<&Run> {
        match self {
            Self::CheckFailed(check)
            | Self::CheckTimeout(check)
            | Self::CheckCouldNotRun(check) => Some(&check.run),
            Self::PreAcceptFailed { run, .. } => Some(run),
            Self::HookRefused(failure) => Some(&failure.run),
            _ => None,
        }
    }

    /// Whether the accept check ran and did not pass.
    pub fn is_check(&self) -> bool {
        matches!(
            self,
            Self::CheckFailed(_) | Self::CheckTimeout(_) | Self::CheckCouldNotRun(_)
        )
    }
}

/// Why a task is in no state to be accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotParked {
    Backlog,
    Working,
    /// The task's own agent asks, during its turn.
    OwnTurn,
    /// The task would land on the branch of this parent, whose agent is working.
    ParentWorking(TaskCode),
    Accepted,
    /// The task was rejected or closed.
    Ended(Status),
}

/// Work in the task's worktree that would not land.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirtyWorktree {
    pub worktree: Option<WorktreeStatus>,
    /// The tracked files that were edited while the check ran, sorted.
    pub check_edits: Vec<RepoPath>,
    /// Whether the last turn failed or was interrupted.
    pub cut_short: bool,
    /// Whether `--leave-uncommitted` would let the branch land.
    pub can_leave: bool,
}

/// The task's head is not the commit that was checked or reviewed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeadMoved {
    DuringCheck {
        checked: ObjectId,
        head: ObjectId,
    },
    SinceReview {
        reviewed: String,
        head: ObjectId,
    },
    /// The pull request with this number has commits that the task, at `head`, lacks.
    OnForge {
        number: u64,
        head: ObjectId,
    },
}

/// A run of the accept check that did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedCheck {
    pub run: Run,
    pub place: CheckPlace,
    /// Whether the check ran in a fresh checkout.
    pub fresh: bool,
    /// Whether the check ran on a merge that differs from the task's head.
    pub merged: bool,
    /// The last tasks to land that the merge has and the head lacks, newest first.
    pub tasks_below: Vec<TaskCode>,
    /// Whether the check is known to fail on the target by itself.
    pub target_fails: bool,
    /// The worktree's files that would not land, and that the check ran without.
    pub set_aside: Vec<RepoPath>,
}

/// Where the accept check ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckPlace {
    Worktree,
    FreshHead,
    FreshMerge,
}
