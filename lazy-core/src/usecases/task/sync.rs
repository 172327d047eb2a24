//! Syncing a task with its target.

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::services::{Synced, Syncing, Watch};
use crate::task::{Action, Actor, Denied};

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
}
