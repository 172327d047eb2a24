//! What the accept decision is made from.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{PullFacts, PushRefusal};
use crate::base::{BranchName, CommentId, RaisedId, RepoPath, TaskCode};
use crate::check::{Exit, Output, Run};
use crate::config::{CheckIn, MergeStyle};
use crate::diff::{Digest, ObjectId};
use crate::task::{
    Actor, Busy, Commit, Ending, OffBranch, Override, Reviewer, Status, Uncommitted,
};

/// What is known about a task when its accept is decided.
///
/// [`new`](Self::new) describes a parked task with changes and nothing wrong, which its owner asks
/// to accept. Each `with_` method adds a fact.
#[derive(Clone, Debug)]
#[must_use]
pub struct Facts {
    pub(crate) task: TaskCode,
    pub(crate) target: BranchName,
    pub(crate) status: Status,
    pub(crate) actor: Actor,
    pub(crate) reviewer: Reviewer,
    /// Whether the actor is the agent of the open parent, and created this subtask.
    pub(crate) own_subtask: bool,
    pub(crate) working_parent: Option<TaskCode>,
    /// Whether the last turn failed or was interrupted.
    pub(crate) cut_short: bool,
    pub(crate) unfinished_turn: Option<UnfinishedTurn>,
    /// People's comments that the task's agent has not received, with their text.
    pub(crate) undelivered_comments: Vec<(CommentId, String)>,
    /// The raised items whose answer the task's agent has not received.
    pub(crate) undelivered_answers: Vec<RaisedId>,
    pub(crate) errors: Vec<EvaluationError>,
    pub(crate) effect: Effect,
    pub(crate) head: Option<ObjectId>,
    /// The commit that the actor reviewed, perhaps abbreviated.
    pub(crate) reviewed_head: Option<String>,
    /// The head when the check began.
    pub(crate) checked_head: Option<ObjectId>,
    pub(crate) worktree_status: Option<WorktreeStatus>,
    /// Tracked files that were edited in the check's checkout while the check ran.
    pub(crate) check_edits: Vec<RepoPath>,
    pub(crate) blocking: Vec<(RaisedId, String)>,
    pub(crate) unapproved: Vec<RepoPath>,
    /// The credentials that the task's commits add, and that no person has approved.
    pub(crate) secrets: Vec<Secret>,
    /// The regions that lack a required sign-off. `None` is the whole change.
    pub(crate) unsigned: Vec<Option<String>>,
    pub(crate) conflicts: Vec<RepoPath>,
    /// The files whose changes were merged into the target by hand, and reverted there since.
    pub(crate) undone: Vec<RepoPath>,
    /// The commits of the target's remote branch that land with the task.
    pub(crate) incoming: Vec<Commit>,
    pub(crate) busy: Option<Busy>,
    /// Whether the target moved during every attempt to land.
    pub(crate) outrun: bool,
    pub(crate) push_refused: Option<PushRefusal>,
    /// `None` unless the task is to land through a pull request.
    pub(crate) pull_request: Option<PullFacts>,
    /// The commit that the forge made, if that is not the merge that was checked.
    pub(crate) unchecked_merge: Option<ObjectId>,
    pub(crate) check: Check,
    pub(crate) check_in: CheckIn,
    pub(crate) style: MergeStyle,
    pub(crate) has_pre_accept: bool,
    pub(crate) failed_pre_accept: Option<Run>,
    /// Whether a git hook would run before the merge is committed.
    pub(crate) has_hooks: bool,
    pub(crate) failed_hook: Option<Box<HookFailure>>,
    pub(crate) overrides: Vec<Override>,
    /// The other flags that were given, as written on a command line.
    pub(crate) flags: Vec<String>,
    pub(crate) reverted: Vec<RepoPath>,
    pub(crate) check_inputs: Vec<RepoPath>,
    pub(crate) unseen: Vec<RepoPath>,
    pub(crate) history_only: Vec<RepoPath>,
    pub(crate) idle_patterns: Vec<String>,
    /// Whether the gates ran on a merge that differs from the head.
    pub(crate) checked_merge: bool,
    /// If the check failed on that merge, the last tasks to land that the head lacks, newest first.
    pub(crate) tasks_below: Vec<TaskCode>,
    /// Whether the check is known to fail on the target by itself.
    pub(crate) target_fails: bool,
    /// The files in the worktree that would not land, and that the gates failed without.
    pub(crate) set_aside: Vec<RepoPath>,
}

/// Why some facts about a task could not be gathered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EvaluationError {
    /// `lazy.toml` has these problems.
    Config(String),
    /// The task's branch no longer exists. lazy last saw it at this commit.
    BranchMissing(BranchName, Option<ObjectId>),
    TargetMissing,
    /// A port failed, with this message.
    Failure(String),
}

/// What the merge would do to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Changes,
    Nothing,
    /// Nothing, because the task's commits reached the target some other way.
    AlreadyLanded,
}

/// The checkout that a task is worked on in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorktreeStatus {
    pub path: Utf8PathBuf,
    /// Whether this is the repository's main checkout.
    pub main: bool,
    /// The uncommitted work, without the files that lazy disregards.
    pub uncommitted: Uncommitted,
    pub off_branch: Option<OffBranch>,
}

impl WorktreeStatus {
    pub fn is_merging(&self) -> bool {
        self.off_branch == Some(OffBranch::Operation(crate::task::Operation::Merge))
    }

    pub fn is_clean(&self) -> bool {
        self.uncommitted.is_clean() && self.off_branch.is_none()
    }
}

/// A credential that a task adds. Only the digest of its value is kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret {
    /// The commit that adds the credential. `None` if it is not committed.
    pub commit: Option<ObjectId>,
    pub path: RepoPath,
    pub line: u32,
    /// Such as "a GitHub token".
    pub kind: String,
    pub digest: Digest,
    /// Whether the file still has the credential at the task's head, so that a squash would land it too.
    pub in_change: bool,
}

/// A last turn that failed or was interrupted, with no commit after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnfinishedTurn {
    pub number: usize,
    pub ending: Ending,
}

/// A git hook that did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookFailure {
    pub hook: &'static str,
    pub run: Run,
    pub in_container: bool,
}

/// Where the accept check stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    Unset,
    /// The check is set, and runs once nothing else blocks.
    Waiting,
    /// The check ran: in a fresh checkout if `fresh`, and otherwise in the task's worktree.
    Ran {
        run: Run,
        fresh: bool,
    },
}

impl Facts {
    /// The facts of `task`, which would merge into `target`.
    pub fn new(task: TaskCode, target: BranchName) -> Self {
        Self {
            task,
            target,
            status: Status::Parked,
            actor: Actor::Owner,
            reviewer: Reviewer::Human,
            own_subtask: false,
            working_parent: None,
            cut_short: false,
            unfinished_turn: None,
            undelivered_comments: Vec::new(),
            undelivered_answers: Vec::new(),
            errors: Vec::new(),
            effect: Effect::Changes,
            head: None,
            reviewed_head: None,
            checked_head: None,
            worktree_status: None,
            check_edits: Vec::new(),
            blocking: Vec::new(),
            unapproved: Vec::new(),
            secrets: Vec::new(),
            unsigned: Vec::new(),
            conflicts: Vec::new(),
            undone: Vec::new(),
            incoming: Vec::new(),
            busy: None,
            outrun: false,
            push_refused: None,
            pull_request: None,
            unchecked_merge: None,
            check: Check::Unset,
            check_in: CheckIn::Worktree,
            style: MergeStyle::Merge,
            has_pre_accept: false,
            failed_pre_accept: None,
            has_hooks: false,
            failed_hook: None,
            overrides: Vec::new(),
            flags: Vec::new(),
            reverted: Vec::new(),
            check_inputs: Vec::new(),
            unseen: Vec::new(),
            history_only: Vec::new(),
            idle_patterns: Vec::new(),
            checked_merge: false,
            tasks_below: Vec::new(),
            target_fails: false,
            set_aside: Vec::new(),
        }
    }

    /// The task has this status.
    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// `actor` asks for the accept.
    pub fn with_actor(self, actor: Actor) -> Self {
        Self { actor, ..self }
    }

    /// The task conflicts with its target in these files.
    pub fn with_conflicts(self, paths: impl IntoIterator<Item: Into<RepoPath>>) -> Self {
        let conflicts = paths.into_iter().map(Into::into).collect();
        Self { conflicts, ..self }
    }

    /// The task changes these protected files, and no person has approved that.
    pub fn with_unapproved(self, paths: impl IntoIterator<Item: Into<RepoPath>>) -> Self {
        let unapproved = paths.into_iter().map(Into::into).collect();
        Self { unapproved, ..self }
    }

    /// The accept check, `command`, ran in the task's worktree for `elapsed`, printed `stdout` and
    /// `stderr`, and exited with `code`.
    pub fn with_check(
        self,
        command: &str,
        code: i32,
        elapsed: std::time::Duration,
        stdout: &[u8],
        stderr: &[u8],
    ) -> Self {
        let (stdout, stderr) = (Output::from(stdout), Output::from(stderr));
        let millis = elapsed.as_millis() as u64;
        let run = Run {
            command: command.into(),
            exit: Exit::Code(code),
            millis,
            stdout,
            stderr,
        };
        Self {
            check: Check::Ran { run, fresh: false },
            ..self
        }
    }

    /// Overrides a failed check, as `--allow-broken` does. Only the owner can override.
    pub fn with_allow_broken(mut self) -> Self {
        self.overrides.push(Override::AllowBroken);
        self
    }

    /// Whether `given` was given, by the owner.
    pub(crate) fn lifts(&self, given: Override) -> bool {
        self.actor == Actor::Owner && self.overrides.contains(&given)
    }

    /// The accept check's run, if it did not pass.
    pub(crate) fn failed_check(&self) -> Option<(&Run, bool)> {
        match &self.check {
            Check::Ran { run, fresh } if !run.passed() => Some((run, *fresh)),
            _ => None,
        }
    }

    /// The overrides that were given and made a difference.
    pub(crate) fn overrides_used(&self) -> Vec<Override> {
        let needed = [
            (Override::AllowBroken, self.failed_check().is_some()),
            (Override::SkipPreAccept, self.has_pre_accept),
            (Override::NoVerify, self.has_hooks),
            (Override::AllowUnfinished, self.lands_unfinished().is_some()),
            (Override::LeaveUncommitted, self.is_dirty()),
        ];
        let taken = needed
            .into_iter()
            .filter(|&(given, needed)| needed && self.lifts(given));
        taken.map(|(given, _)| given).collect()
    }

    pub(super) fn off_branch(&self) -> Option<&OffBranch> {
        self.worktree_status.as_ref()?.off_branch.as_ref()
    }

    /// Whether the worktree has work that would not land, or the check edited tracked files.
    pub(super) fn is_dirty(&self) -> bool {
        let worktree = self.worktree_status.as_ref();
        worktree.is_some_and(|worktree| !worktree.is_clean()) || !self.check_edits.is_empty()
    }

    /// The unfinished turn, if the merge would land its work.
    pub(super) fn lands_unfinished(&self) -> Option<UnfinishedTurn> {
        self.unfinished_turn
            .filter(|_| self.effect == Effect::Changes)
    }
}
