//! Merging a task's target into it.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::{
    BranchMove, Branches, Checkouts, GitHooks, Lander, Merges, Objects, PendingMerge, Progress,
    TaskEvents, TaskLog, Watch, WorktreeError,
};
use crate::accept::HookFailure;
use crate::base::{BranchName, Coded, Explanation, Remedy, RepoPath, Result, TaskCode, text};
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Checkout, Git, NewCommit, Upstream, Worktrees};
use crate::task::{Event, Task, Who};

/// How to sync.
#[derive(Clone, Copy, Debug)]
pub struct Syncing {
    /// Whether a merge that conflicts is left in the worktree.
    pub resolve: bool,
    /// Whether git's hooks can refuse. Only the owner can turn that off.
    pub verify: bool,
}

/// What [`Tasks::sync`](crate::Tasks::sync) did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Synced {
    #[doc(hidden)]
    UpToDate,
    /// The task's branch is now at this commit.
    #[doc(hidden)]
    Merged(ObjectId),
    /// The merge is left in the worktree, with conflict markers in these files.
    #[doc(hidden)]
    ToResolve {
        worktree: Utf8PathBuf,
        conflicts: Vec<RepoPath>,
    },
}

impl Synced {
    /// The task's new head. There is none if the task was up to date, or the merge has conflicts.
    pub fn commit(&self) -> Option<&str> {
        match self {
            Self::Merged(head) => Some(head.as_str()),
            Self::UpToDate | Self::ToResolve { .. } => None,
        }
    }

    /// The files with conflict markers, if the merge was left in the worktree.
    pub fn conflicts(&self) -> &[RepoPath] {
        match self {
            Self::ToResolve { conflicts, .. } => conflicts,
            Self::UpToDate | Self::Merged(_) => &[],
        }
    }
}

/// The sync changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyncError {
    #[error(
        "Task {task} conflicts with `{target}` in:\n{}\n\nNothing was changed. To leave the merge in its worktree, to be resolved there:\n\n  lazy sync {task} --resolve",
        text::bullets(.conflicts, 20)
    )]
    Conflict {
        task: TaskCode,
        target: BranchName,
        conflicts: Vec<RepoPath>,
    },
    #[error("The merge conflicts, and the worktree of task {0} has uncommitted changes:\n{files}\n\nCommit them first, so that they are not mixed into the merge.", files = text::bullets(.1, 20))]
    Dirty(TaskCode, Vec<RepoPath>),
    #[error(
        "A hook refused the merge, and nothing was changed. {1}\n\nFix what the hook reports. A person at a terminal can also merge without this hook:\n\n  lazy sync {0} --no-verify"
    )]
    HookRefused(TaskCode, Box<HookFailure>),
    #[error("{0}\n\n{1}")]
    Busy(String, &'static str),
}

impl Coded for SyncError {
    fn code(&self) -> &'static str {
        match self {
            Self::Conflict { .. } => "conflict",
            Self::HookRefused(..) => "hook-refused",
            Self::Dirty(..) | Self::Busy(..) => "dirty-worktree",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::Conflict {
                task,
                target,
                conflicts,
            } => {
                let files = text::bullets(conflicts, 20);
                Explanation::new(format!("Task {task} conflicts with `{target}` in:\n{files}"))
                    .advising("Nothing was changed. Its agent can resolve the conflicts, or you can in its worktree.")
                    .offering(Remedy::SendBack, task)
                    .offering(Remedy::ResolveInWorktree, task)
            }
            Self::HookRefused(task, failure) => Explanation::new(format!(
                "A hook refused the merge, and nothing was changed. {failure}"
            ))
            .advising("Fix what the hook reports. Only a person at a terminal can skip a hook.")
            .with_run(&failure.run)
            .offering(Remedy::TellAgent, task),
            _ => return None,
        })
    }
}

/// Merges a task's target into it.
pub(crate) struct Syncer {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) git_hooks: Arc<GitHooks>,
    pub(crate) checkouts: Arc<Checkouts>,
    pub(crate) lander: Arc<Lander>,
}

impl Syncer {
    /// The caller holds the task's lock.
    pub(crate) fn merge_target(
        &self,
        task: &Task,
        by: &Who,
        how: Syncing,
        watch: &Watch,
    ) -> Result<Synced> {
        let (git, code, branch) = (&self.git, &task.code, task.require_branch()?);
        let checkouts = self.worktrees.list()?;
        if let Some(off_branch) =
            Checkout::of(task, &checkouts).and_then(|checkout| checkout.off_branch(task))
        {
            return Err(WorktreeError::OffBranch(code.clone(), off_branch).into());
        }
        let (head, tip) = (
            self.branches.require_tip(branch)?,
            self.branches.require_tip(&task.target)?,
        );
        // A sync merges the local target, regardless of its remote branch.
        let upstream = Upstream {
            incoming: None,
            ..self.merges.upstream(task, &tip, &head)?
        };
        let bases = self.merges.merge_bases(&upstream, &head)?;
        if bases == [tip.clone()] {
            return Ok(Synced::UpToDate);
        }
        let merge = git.merge_into(&upstream, &head)?;
        if bases.contains(&tip) && merge.tree == self.objects.tree_of(&head)? {
            return Ok(Synced::UpToDate);
        }
        let message = format!("Merge {} into {branch}\n", task.target);
        if !merge.conflicts.is_empty() {
            return match how.resolve {
                true => self.leave_merge(task, &upstream, &message, watch),
                false => Err(SyncError::Conflict {
                    task: code.clone(),
                    target: task.target.clone(),
                    conflicts: merge.conflicts,
                }
                .into()),
            };
        }
        let hooks = self.git_hooks.if_any(task, watch)?;
        let warn = |text: &String| watch.tell(Progress::Warning(text));
        let new = match bases.contains(&head) && git.is_ancestor(&head, &tip)? {
            true => tip.clone(),
            false => {
                let mut merge = PendingMerge {
                    branch: branch.clone(),
                    tip: head.clone(),
                    merged: tip.clone(),
                    tree: merge.tree,
                    style: MergeStyle::Merge,
                    message,
                };
                if let Some(hooks) = &hooks {
                    let ran = hooks.before_merge(merge.clone(), how.verify)?;
                    ran.warnings.iter().for_each(warn);
                    merge.message = ran
                        .verified
                        .map_err(|failure| SyncError::HookRefused(code.clone(), failure))?;
                }
                let commit = NewCommit {
                    tree: &merge.tree,
                    parents: &merge.parents(),
                    message: &merge.message,
                    published: true,
                };
                self.lander
                    .commit_merge(commit, matches!(by, Who::Person(_)))?
            }
        };
        git.keep(code, &[&head, &new])?;
        let mut events = vec![Event::HeadSeen(head.clone()), Event::HeadSeen(new.clone())];
        events.extend(synced(task, &upstream));
        let events = TaskEvents {
            task: code.clone(),
            by: by.clone(),
            events,
        };
        let to = BranchMove {
            branch,
            old: &head,
            new: &new,
            verify: None,
            hooks: hooks.is_some(),
        };
        let advanced = (self.lander).advance(&self.lander.lock(watch)?, to, vec![events])?;
        if let Some((cause, remedy)) = advanced.refusal(branch) {
            return Err(SyncError::Busy(cause, remedy).into());
        }
        if let Some(hooks) = hooks {
            hooks
                .after_merge(branch, &head, MergeStyle::Merge)?
                .iter()
                .for_each(warn);
        }
        Ok(Synced::Merged(new))
    }

    fn leave_merge(
        &self,
        task: &Task,
        upstream: &Upstream,
        message: &str,
        watch: &Watch,
    ) -> Result<Synced> {
        let worktree = self.checkouts.ensure_worktree(&task.code, watch)?;
        if let Some(place) = self
            .checkouts
            .worktree_status(&self.log.load(&task.code)?)?
            .filter(|place| !place.uncommitted.is_clean())
        {
            return Err(SyncError::Dirty(
                task.code.clone(),
                place.uncommitted.paths().cloned().collect(),
            )
            .into());
        }
        // Record the sync now, because the merge may be concluded with plain git. If it is aborted,
        // the record is harmless.
        let synced_with = Vec::from_iter(upstream.dropped.iter().chain([&upstream.tip]));
        self.git.keep(&task.code, &synced_with)?;
        self.log
            .record(&task.code, &Who::Lazy, |_| Ok(synced(task, upstream)))?;
        let conflicts = self.worktrees.begin_merge(&worktree, upstream, message)?;
        Ok(Synced::ToResolve {
            worktree,
            conflicts,
        })
    }
}

/// Records the target's tip, after any dropped commits that were known only from the reflog.
fn synced(task: &Task, upstream: &Upstream) -> Vec<Event> {
    let recorded = task.absorbed();
    let found = (upstream.absorbed.iter()).filter(|id| !recorded.contains(id));
    let tips = found.chain([&upstream.tip]);
    tips.cloned().map(Event::Synced).collect()
}
