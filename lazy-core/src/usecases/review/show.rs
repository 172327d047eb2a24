//! Showing a task.

use super::Reviews;
use crate::base::{Result, TaskCode};
use crate::ports::ScanMode;
use crate::task::{Action, Actor};
use crate::view::{Outline, Review, TaskDetails};

#[doc(hidden)]
impl Reviews {
    /// See [`Project::show`](crate::Project::show).
    pub(crate) fn show(&self, actor: &Actor, task: &TaskCode) -> Result<TaskDetails> {
        let review = self.review(actor, task)?;
        let links = self.jump_links(&review.outline)?;
        Ok(TaskDetails { review, links })
    }

    /// The task as it is now, with the read marks and the wording that are `actor`'s.
    pub fn review(&self, actor: &Actor, code: &TaskCode) -> Result<Review> {
        self.review_of(actor, self.outline(code)?)
    }

    pub fn review_of(&self, actor: &Actor, outline: Outline) -> Result<Review> {
        Ok(self
            .evaluator
            .evaluate(actor, outline, ScanMode::Quick)?
            .review)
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
