//! Changing the branch that a task lands on.

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::ports::Upstream;
use crate::services::{CreateError, LockKey, Watch};
use crate::task::{Action, Actor, Event, Reviewer, Task};

#[doc(hidden)]
impl Tasks {
    /// Sets the task's target to a branch or another task. The change is then everything on the
    /// task's branch that is not on the new target.
    pub fn retarget(
        &self,
        actor: &Actor,
        code: &TaskCode,
        target: &str,
        watch: &Watch,
    ) -> Result<Task> {
        self.access.task_for(actor, Action::Decide, code)?;
        let _lock = self.access.lock_task_first(code, watch)?;
        // Two concurrent retargets could each find no cycle, and create one together.
        let _retargeting =
            self.locks
                .wait(LockKey::Retarget, "Waiting for another retarget", watch)?;
        let (parent, target) = self.branches.target_of(Some(target))?;
        let mut above = parent.clone();
        while let Some(ancestor) = above {
            if ancestor == *code {
                return Err(CreateError::Cycle(target).into());
            }
            above = self.log.load(&ancestor)?.parent;
        }
        self.access.act(actor, Action::Decide, code, |task| {
            task.require_idle(actor)?;
            // Do not recompute the fork point, or commits that the target squashed or dropped would
            // reappear in the change.
            if (&parent, &target) == (&task.parent, &task.target) {
                return Ok(Vec::new());
            }
            let mut fork = None;
            if let Some(branch) = task.branch_name() {
                if self.log.target_chain(target.clone())?.contains(branch) {
                    return Err(CreateError::Cycle(target.clone()).into());
                }
                if let Some(parent) = &parent {
                    self.branches.ensure_branch(parent)?;
                }
                let upstream = Upstream::at(self.branches.require_tip(&target)?);
                let base = self
                    .merges
                    .fork_point(&upstream, &self.branches.require_tip(branch)?)?;
                self.git.keep(code, &[&base])?;
                fork = Some(base);
            }
            // An agent reviews the task only under its original parent.
            let reviewer = if parent == task.parent {
                task.reviewer
            } else {
                Reviewer::Human
            };
            Ok(vec![Event::Retargeted {
                parent: parent.clone(),
                target: target.clone(),
                reviewer,
                fork,
                taken_in: Vec::new(),
            }])
        })
    }
}
