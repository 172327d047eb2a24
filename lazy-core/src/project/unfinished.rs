//! Whether the work on a task's branch is what a failed or interrupted turn left.

use super::Project;
use crate::accept::UnfinishedTurn;
use crate::error::Result;
use crate::review::Outline;
use crate::task::{Event, Task};

impl Project {
    /// The task's last turn, if it did not finish and nothing has been committed since.
    pub(super) fn unfinished_turn(&self, outline: &Outline) -> Option<UnfinishedTurn> {
        let task = &outline.task;
        let turn = task.turns.last()?;
        let ending = turn.ending.filter(|ending| ending.is_abnormal())?;
        let number = turn.number;
        (task.head_after_turn == outline.branch_tip).then_some(UnfinishedTurn { number, ending })
    }

    /// The event that records the task's head, unless that is the last head on record.
    pub(super) fn new_head(&self, task: &Task) -> Result<Option<Event>> {
        let tip = self.tip(task.require_branch()?)?;
        let Some(head) = tip.filter(|head| task.heads.last() != Some(head)) else {
            return Ok(None);
        };
        self.ports.git.keep(&task.code, &[&head])?;
        Ok(Some(Event::HeadSeen(head)))
    }
}
