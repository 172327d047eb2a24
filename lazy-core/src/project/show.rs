//! Showing a task.

use super::Project;
use crate::base::{Result, TaskCode};
use crate::ports::ScanMode;
use crate::task::{Action, Actor};
use crate::view::{Outline, Reading, Review, TaskDetails};

impl Project {
    /// A task's report, its change, and what would block its accept, as `actor` is told of them.
    ///
    /// ```
    /// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
    /// let task = project.show(&lazy_core::Actor::Owner, &"fix-parser".parse()?)?;
    /// for section in task.sections() {
    ///     println!("{}: {}", section.kind().label(), section.body());
    /// }
    /// let may_land = task.verdict().passes();
    /// # Ok(()) }
    /// ```
    pub fn show(&self, actor: &Actor, task: &TaskCode) -> Result<TaskDetails> {
        let review = self.review(actor, task)?;
        let links = self.jump_links(&review.outline)?;
        Ok(TaskDetails { review, links })
    }
}

#[doc(hidden)]
impl Project {
    /// The task as it is now, with the read marks and the wording that are `actor`'s.
    pub fn review(&self, actor: &Actor, code: &TaskCode) -> Result<Review> {
        self.review_of(actor, self.outline(code)?)
    }

    pub fn review_of(&self, actor: &Actor, outline: Outline) -> Result<Review> {
        Ok(self.evaluate(actor, outline, ScanMode::Quick)?.review)
    }

    /// The counts of a change, and what `actor` has read of it.
    pub fn reading(&self, actor: &Actor, outline: &Outline) -> Result<Reading> {
        let Some(range) = &outline.range else {
            return Ok(Reading::default());
        };
        Ok(Reading::new(
            self.shown_summaries(&outline.task.target, range)?,
            &self.read_marks(actor, outline)?.keys,
        ))
    }

    /// Notes that the feedback in `review` has reached the task's agent, if that is who asked.
    pub fn mark_delivered(&self, actor: &Actor, review: &Review) -> Result<()> {
        let task = &review.outline.task;
        if let Some(delivery) = task
            .delivery()
            .filter(|_| actor.may(Action::Report, Some(task)).is_ok())
        {
            self.note(&task.code, delivery)?;
        }
        Ok(())
    }
}
