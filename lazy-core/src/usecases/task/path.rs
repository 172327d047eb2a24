//! Getting the path of a task's checkout.

use std::path::PathBuf;

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::ports::Checkout;
use crate::services::Watch;
use crate::task::{Action, Actor};

impl Tasks {
    /// The absolute path of the task's worktree. If the task has none, this creates its branch and
    /// worktree, and runs the `setup` of `lazy.toml` there.
    pub fn path(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<PathBuf> {
        let task = self.access.task(code)?;
        // An agent that may only read has a checkout of its own, and is not led to this one.
        if matches!(actor, Actor::Consulted(..)) {
            actor.may(Action::Work, Some(&task))?;
        }
        let checkouts = self.worktrees.list()?;
        let ready = |checkout: &&Checkout| match task.worktree.as_ref() == Some(&checkout.path) {
            true => task.set_up && task.restoring.is_none() || !task.status().is_open(),
            false => task.status().is_open() && !checkout.is_made_for(&task),
        };
        if let Some(checkout) = Checkout::of(&task, &checkouts).filter(ready) {
            return Ok(checkout.path.clone().into());
        }
        actor.may(Action::Work, Some(&task))?;
        let _lock = self.access.lock_task(code, watch)?;
        Ok(self.checkouts.ensure_worktree(code, watch)?.into())
    }
}
