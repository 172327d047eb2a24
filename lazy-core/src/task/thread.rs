//! A comment and its replies: editing and deleting them, and which of them the agent has.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Actor, Anchor, Comment, CommentKind, Delivery, Event, Record, Reply, Task, Who};
use crate::base::{CommentId, Time};
use crate::diff::{ObjectId, Side};
use crate::report::markdown::Suggestion;

/// What is shown in place of a deleted text.
const DELETED: &str = "(deleted)";

/// A comment, such as `c1`, or a reply to it, such as `c1.2`. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessageId {
    pub comment: CommentId,
    pub reply: Option<usize>,
}

impl MessageId {
    pub(crate) fn parse(given: &str) -> Option<Self> {
        let (comment, reply) = match given.trim().split_once('.') {
            Some((comment, reply)) => (comment, Some(reply.parse().ok()?)),
            None => (given, None),
        };
        let comment = CommentId::parse(comment)?;
        Some(Self { comment, reply })
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reply {
            Some(reply) => write!(f, "{}.{reply}", self.comment),
            None => self.comment.fmt(f),
        }
    }
}

/// What can happen in a thread, besides a reply and resolving it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadEvent {
    Edited {
        message: MessageId,
        body: String,
    },
    Deleted(MessageId),
    Reopened(CommentId),
    /// A person made a suggested comment, or a question, feedback for the agent.
    Kept(CommentId),
    /// The message's suggested change was committed, which resolves the thread.
    Applied {
        message: MessageId,
        commit: ObjectId,
    },
}

/// What has happened to a comment or a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revisions {
    /// The task's version once it was written.
    written: usize,
    /// The task's version once it had its present text.
    pub latest: usize,
    /// Only a comment that has replies stays once it is deleted.
    pub is_deleted: bool,
    /// The commit that applied its suggested change.
    pub applied: Option<ObjectId>,
}

impl Revisions {
    fn new(version: usize) -> Self {
        Self {
            written: version,
            latest: version,
            is_deleted: false,
            applied: None,
        }
    }

    pub fn is_edited(&self) -> bool {
        self.latest > self.written && !self.is_deleted
    }
}

/// The agent has a thread as it was at this `version` of the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Received {
    turn: usize,
    version: usize,
}

/// A comment, or one of its replies.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub id: MessageId,
    pub by: &'a Who,
    pub at: Time,
    pub body: &'a str,
    /// Whether the task's own agent wrote it.
    pub from_agent: bool,
    pub revisions: &'a Revisions,
    thread: &'a Comment,
}

impl<'a> Message<'a> {
    pub(crate) fn thread(&self) -> &'a Comment {
        self.thread
    }

    /// Whether `actor` may edit and delete it.
    pub fn belongs_to(&self, actor: &Actor) -> bool {
        let wrote_it = match (self.by, actor) {
            (Who::Person(person), _) => actor.person_id().as_ref() == Some(&person.id),
            (Who::Forge(_), _) => false,
            (Who::Agent(task), _) => actor.is_agent_of(task),
            (Who::Lead, Actor::Lead | Actor::TrustedLead) => true,
            (Who::ReviewAgent(_), _) => false,
            (Who::Lead | Who::Lazy, _) => false,
        };
        wrote_it && !self.revisions.is_deleted
    }

    /// The change that it suggests. Only lines of the new side can be changed.
    pub fn suggestion(&self) -> Option<Suggestion<'a>> {
        let anchor = self.thread.anchor.as_ref()?;
        (anchor.side == Side::New).then(|| Suggestion::find(self.body))?
    }

    /// Whether it is for the agent, which does not have its present text.
    pub(crate) fn is_unsent(&self) -> bool {
        let received = self.thread.received.map_or(0, |it| it.version);
        !self.from_agent && !self.revisions.is_deleted && self.revisions.latest > received
    }
}

impl Comment {
    /// The comment, and then its replies.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = Message<'_>> {
        let comment = self.id;
        let first = Message {
            id: MessageId {
                comment,
                reply: None,
            },
            by: &self.by,
            at: self.at,
            body: &self.body,
            from_agent: false,
            revisions: &self.revisions,
            thread: self,
        };
        let replies = self.replies.iter().map(move |reply| Message {
            id: MessageId {
                comment,
                reply: Some(reply.number),
            },
            by: &reply.by,
            at: reply.at,
            body: &reply.body,
            from_agent: reply.from_agent,
            revisions: &reply.revisions,
            thread: self,
        });
        [first].into_iter().chain(replies)
    }

    /// Whether the comment itself suggests a change, which is shown with the lines that it replaces.
    pub fn is_suggestion(&self) -> bool {
        (self.messages().next()).is_some_and(|it| it.suggestion().is_some())
    }

    /// Whether the agent has replied since a reviewer last wrote or edited anything here.
    pub fn is_answered(&self) -> bool {
        let messages = self.messages().filter(|it| !it.revisions.is_deleted);
        let last = messages.max_by_key(|it| match it.from_agent {
            true => it.revisions.written,
            false => it.revisions.latest,
        });
        last.is_some_and(|it| it.from_agent)
    }

    pub(super) fn update_delivery(&mut self) {
        let is_queued = self.is_private() || self.messages().any(|message| message.is_unsent());
        self.delivery = match is_queued {
            true => Delivery::Queued,
            false => Delivery::Delivered(self.received.map_or(0, |it| it.turn)),
        };
    }

    fn receive(&mut self, turn: usize, version: usize) {
        let version = version.max(self.received.map_or(0, |it| it.version));
        self.received = Some(Received { turn, version });
        self.update_delivery();
    }

    fn text_mut(&mut self, reply: Option<usize>) -> Option<(&mut String, &mut Revisions)> {
        let Some(number) = reply else {
            return Some((&mut self.body, &mut self.revisions));
        };
        let reply = self.replies.iter_mut().find(|it| it.number == number)?;
        Some((&mut reply.body, &mut reply.revisions))
    }
}

impl Task {
    pub fn message(&self, id: MessageId) -> Option<Message<'_>> {
        let comment = &self.comments[self.comment_index(id.comment)?];
        comment.messages().find(|message| message.id == id)
    }

    fn comment_index(&self, id: CommentId) -> Option<usize> {
        (self.comments.binary_search_by_key(&id.0, |it| it.id.0)).ok()
    }

    pub(super) fn comment_mut(&mut self, id: CommentId) -> Option<&mut Comment> {
        let at = self.comment_index(id)?;
        self.comments.get_mut(at)
    }

    pub(super) fn add_comment(&mut self, by: Who, at: Time, body: String, anchor: Option<Anchor>) {
        self.add_comment_of(CommentKind::Feedback, by, at, body, anchor);
    }

    pub(super) fn add_comment_of(
        &mut self,
        kind: CommentKind,
        by: Who,
        at: Time,
        body: String,
        anchor: Option<Anchor>,
    ) -> &mut Comment {
        self.comments_made += 1;
        let index = self.comments.len();
        self.comments.push(Comment {
            id: CommentId(self.comments_made),
            by,
            at,
            body,
            anchor,
            kind,
            kept_by: None,
            severity: None,
            delivery: Delivery::Queued,
            replies: Vec::new(),
            resolved_by: None,
            revisions: Revisions::new(self.version),
            received: None,
            replies_made: 0,
        });
        &mut self.comments[index]
    }

    /// Adds a reply, and changes nothing else about its thread.
    pub(super) fn push_reply(
        &mut self,
        id: CommentId,
        by: Who,
        at: Time,
        body: String,
    ) -> Option<&mut Comment> {
        let (from_agent, version) = (by == Who::Agent(self.code.clone()), self.version);
        let comment = self.comment_mut(id)?;
        comment.replies_made += 1;
        comment.replies.push(Reply {
            number: comment.replies_made,
            by,
            at,
            body,
            from_agent,
            revisions: Revisions::new(version),
        });
        Some(comment)
    }

    pub(super) fn add_reply(&mut self, id: CommentId, by: Who, at: Time, body: String) {
        let from_agent = by == Who::Agent(self.code.clone());
        let (turn, takes_feedback) = (self.turns.len(), self.takes_feedback());
        let Some(comment) = self.push_reply(id, by.clone(), at, body) else {
            return;
        };
        if matches!(by, Who::Person(_)) {
            comment.keep(&by);
        }
        if comment.is_private() {
            return;
        }
        if !from_agent {
            comment.resolved_by = None;
            comment.update_delivery();
            self.reviewed = true;
        } else if takes_feedback {
            // The reply shows that the agent has the comment, but not what was added to it since.
            comment.receive(turn, comment.revisions.written);
        }
    }

    pub(super) fn apply_to_thread(&mut self, event: ThreadEvent, by: Who) {
        let (id, reply) = match &event {
            ThreadEvent::Edited { message, .. }
            | ThreadEvent::Deleted(message)
            | ThreadEvent::Applied { message, .. } => (message.comment, message.reply),
            ThreadEvent::Reopened(comment) | ThreadEvent::Kept(comment) => (*comment, None),
        };
        let (from_agent, version) = (by == Who::Agent(self.code.clone()), self.version);
        let Some(comment) = self.comment_mut(id) else {
            return;
        };
        let Some((text, revisions)) = comment.text_mut(reply) else {
            return;
        };
        match event {
            ThreadEvent::Edited { body, .. } => {
                (*text, revisions.latest, revisions.applied) = (body, version, None);
            }
            ThreadEvent::Deleted(_) => (*text, revisions.is_deleted) = (DELETED.into(), true),
            ThreadEvent::Reopened(_) => comment.resolved_by = None,
            ThreadEvent::Kept(_) => {
                comment.keep(&by);
                comment.resolved_by = None;
            }
            ThreadEvent::Applied { commit, .. } => {
                revisions.applied = Some(commit);
                comment.keep(&by);
                comment.resolved_by = Some(by);
            }
        }
        comment.replies.retain(|it| !it.revisions.is_deleted);
        comment.update_delivery();
        let is_feedback = !comment.is_private();
        if comment.revisions.is_deleted && comment.replies.is_empty() {
            self.comments.retain(|it| it.id != id);
        }
        self.reviewed |= is_feedback && !from_agent;
    }

    /// The agent now has these threads as they were at `version`.
    pub(super) fn deliver_comments(&mut self, ids: &[CommentId], version: usize) {
        let turn = self.turns.len();
        for &id in ids {
            if let Some(comment) = self.comment_mut(id) {
                comment.receive(turn, version);
            }
        }
    }

    /// Queues the threads that the agent got in this turn again.
    pub(super) fn requeue_comments(&mut self, turn: usize) {
        for comment in &mut self.comments {
            comment.received.take_if(|it| it.turn == turn);
            comment.update_delivery();
        }
    }

    /// Takes the text of deleted comments and replies out of `records`, which are this task's.
    pub(crate) fn hide_deleted(&self, records: &mut [Record]) {
        let messages = self.comments.iter().flat_map(Comment::messages);
        let kept = messages.filter(|message| !message.revisions.is_deleted);
        let mut kept = Vec::from_iter(kept.map(|message| message.revisions.written));
        kept.sort_unstable();
        for (version, record) in (1..).zip(records) {
            let (body, written) = match &mut record.event {
                Event::Commented { body, .. }
                | Event::Replied { body, .. }
                | Event::Suggested { body, .. }
                | Event::Asked { body, .. } => (body, version),
                Event::Thread(ThreadEvent::Edited { message, body }) => {
                    let message = self.message(*message);
                    (body, message.map_or(0, |it| it.revisions.written))
                }
                _ => continue,
            };
            if kept.binary_search(&written).is_err() {
                *body = DELETED.into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::CommentStatus::{Answered, Delivered, Queued, Resolved};
    use crate::task::tests::task;

    const C1: CommentId = CommentId(1);

    fn id(text: &str) -> MessageId {
        MessageId::parse(text).unwrap()
    }

    fn apply(task: &mut Task, by: &Who, event: Event) {
        let (at, by) = (Time(0), by.clone());
        task.apply(&Record { at, by, event });
    }

    fn reply() -> Event {
        let (comment, body) = (C1, "So.".into());
        Event::Replied { comment, body }
    }

    fn commented() -> (Task, Who) {
        let (body, anchor) = ("Why?".into(), None);
        let task = task([Event::Commented { body, anchor }]);
        let agent = Who::Agent(task.code.clone());
        (task, agent)
    }

    #[test]
    fn a_thread_is_queued_while_the_agent_lacks_any_of_a_reviewers_words() {
        let (mut task, agent) = commented();
        let edit = |message| ThreadEvent::Edited {
            message: id(message),
            body: "Other.".into(),
        };
        for (by, event, status) in [
            (&agent, reply(), Answered),
            (&agent, Event::Thread(edit("c1.1")), Answered),
            (&Who::Lead, Event::Resolved(C1), Resolved),
            (
                &Who::Lead,
                Event::Thread(ThreadEvent::Reopened(C1)),
                Answered,
            ),
            (&Who::Lead, Event::Resolved(C1), Resolved),
            (&Who::Lead, reply(), Queued),
            (
                &Who::Lead,
                Event::Thread(ThreadEvent::Deleted(id("c1.2"))),
                Answered,
            ),
            (&Who::Lead, Event::Thread(edit("c1")), Queued),
        ] {
            apply(&mut task, by, event.clone());
            assert_eq!(task.comments[0].status(), status, "{event:?}");
        }
        let delivery = task.delivery().unwrap();
        apply(&mut task, &Who::Lazy, delivery);
        assert_eq!(task.comments[0].status(), Delivered);
    }

    #[test]
    fn a_reply_that_is_written_during_a_delivery_stays_queued() {
        let (mut task, agent) = commented();
        let delivery = task.delivery().unwrap();
        apply(&mut task, &Who::Lead, reply());
        apply(&mut task, &Who::Lazy, delivery);
        apply(&mut task, &agent, reply());
        assert_eq!(task.comments[0].status(), Queued);
    }

    #[test]
    fn a_deleted_comment_leaves_its_replies_and_its_id_is_not_reused() {
        let (mut task, agent) = commented();
        let delete = |message| Event::Thread(ThreadEvent::Deleted(id(message)));
        apply(&mut task, &agent, reply());
        apply(&mut task, &Who::Lazy, delete("c1"));
        let bodies = Vec::from_iter(task.comments[0].messages().map(|it| it.body));
        assert_eq!((bodies, task.queued()), (vec![DELETED, "So."], 0));
        apply(&mut task, &agent, delete("c1.1"));
        let (body, anchor) = ("More".into(), None);
        apply(&mut task, &Who::Lazy, Event::Commented { body, anchor });
        let ids = Vec::from_iter(task.comments.iter().map(|it| it.id));
        assert_eq!(ids, [CommentId(2)]);
    }
}
