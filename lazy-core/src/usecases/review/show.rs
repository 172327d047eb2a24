//! Showing a task.

use super::Reviews;
use crate::base::{Result, TaskCode};
use crate::ports::ScanMode;
use crate::task::{Action, Actor, Task};
use crate::view::{Outline, RevertTask, Review, TaskDetails};

#[doc(hidden)]
impl Reviews {
    /// See [`Project::show`](crate::Project::show).
    pub(crate) fn show(&self, actor: &Actor, task: &TaskCode) -> Result<TaskDetails> {
        let review = self.full_review(actor, self.outline(task)?)?;
        let links = self.jump_links(&review.outline)?;
        Ok(TaskDetails { review, links })
    }

    /// The task as it is now, with the read marks and the wording that are `actor`'s.
    pub fn review(&self, actor: &Actor, code: &TaskCode) -> Result<Review> {
        self.review_of(actor, self.outline_for(actor, code)?)
    }

    /// Like [`Self::review_of`], with how the task relates to other tasks.
    pub fn full_review(&self, actor: &Actor, outline: Outline) -> Result<Review> {
        let task = outline.task.clone();
        let tip = outline.target_tip.clone().filter(|_| task.parent.is_none());
        let behind = || self.transfers.behind(&task.target, tip.as_ref()?);
        let (review, (conflicts_with, behind)) = (self.host).both(
            || self.review_of(actor, outline),
            || (self.forecast.of(&task), behind()),
        );
        Ok(Review {
            conflicts_with: conflicts_with?,
            behind,
            reverted_by: self.reverts_of(&task)?,
            ..review?
        })
    }

    /// The tasks that were made to undo `task`, oldest first.
    pub fn reverts_of(&self, task: &Task) -> Result<Vec<RevertTask>> {
        let revert = |code: &TaskCode| {
            let (task, status) = (code.clone(), self.log.load(code)?.status());
            Ok(RevertTask { task, status })
        };
        task.reverted_by.iter().map(revert).collect()
    }

    pub fn review_of(&self, actor: &Actor, outline: Outline) -> Result<Review> {
        if outline.partial.is_some() {
            let whole = self.review_of(actor, self.changes.whole_of(&outline)?)?;
            return self.narrow_review(actor, whole, outline);
        }
        let mut review = (self.evaluator.evaluate(actor, outline, ScanMode::Quick)?).review;
        // An agent that may only read has a checkout of its own, and is not led to the task's.
        if matches!(actor, Actor::Consulted(..)) {
            (review.worktree_status, review.outline.task.worktree) = (None, None);
        }
        Ok(review)
    }

    /// Records that the feedback in `review` has reached the task's agent, if `actor` is that
    /// agent.
    pub fn mark_delivered(&self, actor: &Actor, review: &Review) -> Result<()> {
        let task = &review.outline.task;
        if let Some(delivery) = task
            .delivery()
            .filter(|_| actor.may(Action::Report, Some(task)).is_ok())
        {
            self.log.note(&task.code, delivery)?;
        }
        Ok(())
    }
}
