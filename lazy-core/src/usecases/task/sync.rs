//! Syncing a task with its target.

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::ports::{Checkout, ScanMode};
use crate::services::{Synced, Syncing, Watch, WorktreeError};
use crate::task::{Action, Actor, Denied, Operation};

/// What [`Tasks::sync`] does if the merge conflicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnConflict {
    /// Changes nothing, and fails with the code `conflict`.
    Refuse,
    /// Leaves the merge in the task's worktree, to be resolved and committed there.
    LeaveInWorktree,
}

impl Tasks {
    /// Merges the task's target into its branch. Read marks and approvals stay for every hunk that
    /// the merge does not change.
    pub fn sync(
        &self,
        actor: &Actor,
        code: &TaskCode,
        on_conflict: OnConflict,
        watch: &Watch,
    ) -> Result<Synced> {
        let (resolve, verify) = (on_conflict == OnConflict::LeaveInWorktree, true);
        self.sync_with(actor, code, Syncing { resolve, verify }, watch)
    }
}

#[doc(hidden)]
impl Tasks {
    pub fn sync_with(
        &self,
        actor: &Actor,
        code: &TaskCode,
        how: Syncing,
        watch: &Watch,
    ) -> Result<Synced> {
        self.access.task_for(actor, Action::Work, code)?;
        if !how.verify && *actor != Actor::Owner {
            return Err(Denied::Override.into());
        }
        let _lock = self.access.lock_task(code, watch)?;
        let task = self.access.task_for(actor, Action::Work, code)?;
        task.require_idle(actor)?;
        self.syncer
            .merge_target(&task, &self.access.who(actor)?, how, watch)
    }

    /// Aborts the merge in the task's worktree. Returns the ref that keeps its files as they were.
    pub fn abort_merge(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<String> {
        self.access.task_for(actor, Action::Work, code)?;
        let _lock = self.access.lock_task(code, watch)?;
        let task = self.access.task_for(actor, Action::Work, code)?;
        task.require_idle(actor)?;
        let checkouts = self.worktrees.list()?;
        let checkout = Checkout::of(&task, &checkouts)
            .filter(|it| it.operation == Some(Operation::Merge))
            .ok_or_else(|| WorktreeError::NoMerge(code.clone()))?;
        let files =
            (self.work_files).snapshot(&task, &checkout.path, checkout.main, ScanMode::Exact)?;
        self.git.keep(
            code,
            &Vec::from_iter(files.staged.iter().chain([&files.tree])),
        )?;
        self.worktrees.abort_merge(&checkout.path)?;
        Ok(format!("refs/lazy/{code}/{}", files.tree))
    }
}
