//! Showing a task.

use super::Reviews;
use super::suggested::pinned_for;
use crate::base::{Result, TaskCode};
use crate::ports::ScanMode;
use crate::task::{Action, Actor, Task};
use crate::view::{Outline, RegionsReview, RevertTask, Review, TaskDetails};

#[doc(hidden)]
impl Reviews {
    /// See [`Project::show`](crate::Project::show).
    pub(crate) fn show(&self, actor: &Actor, task: &TaskCode) -> Result<TaskDetails> {
        let review = self.current_review(actor, task)?;
        let links = self.jump_links(&review.outline)?;
        Ok(TaskDetails { review, links })
    }

    /// The task as it is now, with the read marks and the wording that are `actor`'s.
    pub fn review(&self, actor: &Actor, code: &TaskCode) -> Result<Review> {
        let task = self.access.task(code)?;
        let pinned = pinned_for(actor, &task);
        let evaluation = self.evaluator.evaluate_task(actor, task, pinned)?;
        Ok(shown_to(actor, evaluation.review))
    }

    /// The task's regions as they are now, with the read marks of `actor`.
    pub fn regions(&self, actor: &Actor, code: &TaskCode) -> Result<RegionsReview> {
        let task = self.access.task(code)?;
        let pinned = pinned_for(actor, &task);
        self.evaluator.regions(actor, task, pinned)
    }

    /// Like [`Self::full_review`] of [`Self::outline`], and quicker.
    pub fn current_review(&self, actor: &Actor, code: &TaskCode) -> Result<Review> {
        let task = self.access.task(code)?;
        self.with_relations(&task.clone(), || {
            let evaluation = self.evaluator.evaluate_task(actor, task, None)?;
            Ok(shown_to(actor, evaluation.review))
        })
    }

    /// Like [`Self::review_of`], with how the task relates to other tasks.
    pub fn full_review(&self, actor: &Actor, outline: Outline) -> Result<Review> {
        self.with_relations(&outline.task.clone(), || self.review_of(actor, outline))
    }

    fn with_relations(
        &self,
        task: &Task,
        review: impl FnOnce() -> Result<Review> + Send,
    ) -> Result<Review> {
        let behind = || {
            let tip = self.branches.tips_of(task).ok()?.1;
            (self.transfers).behind(&task.target, &tip.filter(|_| task.parent.is_none())?)
        };
        let (review, (conflicts_with, behind)) =
            (self.host).both(review, || (self.forecast.of(task), behind()));
        let review = review?;
        Ok(Review {
            conflicts_with: conflicts_with?,
            behind,
            reverted_by: self.reverts_of(task)?,
            ..review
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
        let evaluation = self.evaluator.evaluate(actor, outline, ScanMode::Quick)?;
        Ok(shown_to(actor, evaluation.review))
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

/// An agent that may only read has a checkout of its own, and is not led to the task's.
fn shown_to(actor: &Actor, mut review: Review) -> Review {
    if matches!(actor, Actor::Consulted(..)) {
        (review.worktree_status, review.outline.task.worktree) = (None, None);
    }
    review
}
