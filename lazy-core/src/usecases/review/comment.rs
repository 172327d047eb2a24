//! Writing, answering and resolving comments.

use super::Reviews;
use crate::base::{CommentId, Result, TaskCode};
use crate::services::LineRange;
use crate::task::{Action, Actor, Anchor, Event, Task, required_text};
use crate::view::{NotFound, Outline, Spot};

fn find(task: &Task, id: &str) -> Result<CommentId> {
    let known = || task.comments.iter().map(|comment| comment.id);
    let found = known().find(|known| Some(*known) == CommentId::parse(id));
    Ok(found.ok_or_else(|| NotFound::new(task, "comment", id, known()))?)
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
        Ok(CommentId(task.comments.len()))
    }

    /// Answers a comment, for the task's agent.
    pub fn reply(&self, actor: &Actor, code: &TaskCode, id: &str, body: &str) -> Result<()> {
        let body = required_text("reply", body)?;
        self.access.act(actor, Action::Report, code, |task| {
            Ok(vec![Event::Replied {
                comment: find(task, id)?,
                body: body.clone(),
            }])
        })?;
        Ok(())
    }

    /// Resolves a comment, which only a person does.
    pub fn resolve_comment(&self, actor: &Actor, code: &TaskCode, id: &str) -> Result<()> {
        self.access.act(actor, Action::Decide, code, |task| {
            Ok(vec![Event::Resolved(find(task, id)?)])
        })?;
        Ok(())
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
