//! Writing and listing comments.

use super::Reviews;
use crate::base::{CommentId, Result, TaskCode};
use crate::services::LineRange;
use crate::task::{Action, Actor, Anchor, Event, required_text};
use crate::view::{Comment, Outline, Spot, TaskDetails};

impl Reviews {
    /// Queues a comment for the agent's next turn, and returns its id. It is on the whole task, or on
    /// `lines` at the commit that `details` describe. It follows those lines through later commits.
    pub fn add_comment(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        body: &str,
        lines: Option<&LineRange>,
    ) -> Result<String> {
        Ok(self
            .comment(actor, &details.review.outline, body, lines)?
            .to_string())
    }

    /// The task's comments, oldest first, with their replies.
    pub fn comments(&self, code: &TaskCode) -> Result<Vec<Comment>> {
        let placed = self.place_comments(&self.outline(code)?)?;
        Ok(placed.into_iter().map(Comment).collect())
    }
}

#[doc(hidden)]
impl Reviews {
    /// Queues a comment for the agent: on the task, or on lines of the version in `outline`.
    pub fn comment(
        &self,
        actor: &Actor,
        outline: &Outline,
        body: &str,
        lines: Option<&LineRange>,
    ) -> Result<CommentId> {
        actor.may(Action::Direct, Some(&outline.task))?;
        let body = required_text("comment", body)?;
        let anchor = lines
            .map(|lines| self.changes.anchor(outline, lines))
            .transpose()?;
        if let Some(head) = outline.head().filter(|_| anchor.is_some()) {
            self.branches.see_head(&outline.task, head)?;
        }
        let event = Event::Commented { body, anchor };
        let task = self
            .access
            .act(actor, Action::Direct, &outline.task.code, |_| {
                Ok(vec![event.clone()])
            })?;
        Ok(CommentId(task.comments_made))
    }

    /// Maps lines of `earlier` to their position in `outline`, as for a comment on them. Stores
    /// nothing.
    pub fn follow_lines(
        &self,
        earlier: &Outline,
        lines: &LineRange,
        outline: &Outline,
    ) -> Result<(Anchor, Option<Spot>)> {
        let anchor = self.changes.anchor(earlier, lines)?;
        let spot = self.changes.follow(outline, &[&anchor])?.pop().flatten();
        Ok((anchor, spot))
    }
}
