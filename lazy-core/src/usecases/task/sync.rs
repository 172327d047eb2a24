//! Syncing a task with its target.

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::services::{Synced, Syncing, Watch};
use crate::task::{Action, Actor, Denied};

#[doc(hidden)]
impl Tasks {
    /// Merges the task's own target into it. On a conflict nothing changes, unless `resolve`.
    pub fn sync(
        &self,
        actor: &Actor,
        code: &TaskCode,
        resolve: bool,
        watch: &Watch,
    ) -> Result<Synced> {
        let verify = true;
        self.sync_with(actor, code, Syncing { resolve, verify }, watch)
    }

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
