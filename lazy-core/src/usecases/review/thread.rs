//! Replying to, editing, deleting, resolving and reopening comments.

use super::Reviews;
use crate::base::{Coded, Result, TaskCode};
use crate::task::{
    Action, Actor, Comment, Event, Message, MessageId, Task, ThreadEvent, Who, required_text,
};
use crate::view::NotFound;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum ThreadError {
    #[error("{0} was written by {1}, and only its author can change it. Reply to it instead.")]
    NotYours(MessageId, Who),
    #[error("{0} is deleted. Reply to it, or write a new comment.")]
    Deleted(MessageId),
}

impl Coded for ThreadError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotYours(..) => "not-allowed",
            Self::Deleted(_) => "not-found",
        }
    }
}

pub(super) fn find<'t>(task: &'t Task, id: &str) -> Result<Message<'t>> {
    let found = MessageId::parse(id).and_then(|id| task.message(id));
    let known = (task.comments.iter().flat_map(Comment::messages)).map(|message| message.id);
    Ok(found.ok_or_else(|| NotFound::new(task, "comment", id, known))?)
}

fn find_own<'t>(task: &'t Task, id: &str, actor: &Actor) -> Result<Message<'t>> {
    let message = find(task, id)?;
    match message.belongs_to(actor) {
        true => Ok(message),
        false if message.revisions.is_deleted => Err(ThreadError::Deleted(message.id).into()),
        false => Err(ThreadError::NotYours(message.id, message.by.clone()).into()),
    }
}

/// A thread is between the task's own agent and those who give the task work.
fn writing(actor: &Actor, code: &TaskCode) -> Action {
    match actor.is_agent_of(code) {
        true => Action::Report,
        false => Action::Direct,
    }
}

impl Reviews {
    /// Replies to the comment with this id, as [the task's agent](Actor::Agent) or as a reviewer. A
    /// reviewer's reply reopens the thread, and queues it for the agent's next turn. It also
    /// [keeps](Self::keep_comment) a suggested comment or a question.
    pub fn reply(&self, actor: &Actor, code: &TaskCode, id: &str, body: &str) -> Result<()> {
        let body = required_text("reply", body)?;
        self.access.act(actor, writing(actor, code), code, |task| {
            let task = &task.clone().seen_by(actor);
            Ok(vec![Event::Replied {
                comment: find(task, id)?.id.comment,
                body: body.clone(),
            }])
        })?;
        Ok(())
    }

    /// Replaces the text of the actor's own comment or reply. A reviewer's new text is queued for the
    /// agent, even if the old one has reached it.
    pub fn edit_comment(&self, actor: &Actor, code: &TaskCode, id: &str, body: &str) -> Result<()> {
        let body = required_text("comment", body)?;
        self.access.act(actor, writing(actor, code), code, |task| {
            let task = &task.clone().seen_by(actor);
            let old = find_own(task, id, actor)?;
            let (message, body) = (old.id, body.clone());
            let edited = (old.body != body).then_some(ThreadEvent::Edited { message, body });
            Ok(Vec::from_iter(edited.map(Event::Thread)))
        })?;
        Ok(())
    }

    /// Deletes the actor's own comment or reply. The replies to a deleted comment stay.
    pub fn delete_comment(&self, actor: &Actor, code: &TaskCode, id: &str) -> Result<()> {
        self.access.act(actor, writing(actor, code), code, |task| {
            let task = &task.clone().seen_by(actor);
            let message = find_own(task, id, actor)?.id;
            Ok(vec![Event::Thread(ThreadEvent::Deleted(message))])
        })?;
        Ok(())
    }

    /// Resolves the comment with this id. Only a person can.
    pub fn resolve_comment(&self, actor: &Actor, code: &TaskCode, id: &str) -> Result<()> {
        self.access.act(actor, Action::Decide, code, |task| {
            Ok(vec![Event::Resolved(find(task, id)?.id.comment)])
        })?;
        Ok(())
    }

    /// Undoes [`resolve_comment`](Self::resolve_comment). To have the agent look again,
    /// [`reply`](Self::reply).
    pub fn reopen_comment(&self, actor: &Actor, code: &TaskCode, id: &str) -> Result<()> {
        self.access.act(actor, Action::Decide, code, |task| {
            let id = find(task, id)?.id.comment;
            let is_resolved =
                (task.comments.iter()).any(|it| it.id == id && it.resolved_by.is_some());
            let reopened = Event::Thread(ThreadEvent::Reopened(id));
            Ok(Vec::from_iter(is_resolved.then_some(reopened)))
        })?;
        Ok(())
    }
}
