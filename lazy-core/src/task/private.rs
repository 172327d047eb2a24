//! Threads that no agent gets until a person keeps them: suggested comments, and questions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Anchor, Comment, CommentStatus, Step, Task, Who};
use crate::base::{CommentId, Time};

/// Whom a thread is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// The task's agent, in its next turn.
    Feedback,
    /// A person, who keeps it as feedback or dismisses it.
    Suggested,
    /// The task's agent, outside any turn.
    Question,
}

/// How much a suggested comment matters, in its author's view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Low,
    Medium,
    High,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Comment {
    /// Whether it is kept from the task's agent and from leads.
    pub fn is_private(&self) -> bool {
        self.kind != CommentKind::Feedback
    }

    /// Whether a new comment with `body` at `anchor` would say this again. The lines of a dismissed
    /// comment may have been edited since, so anywhere in its file counts.
    pub(crate) fn is_repeated_by(&self, body: &str, anchor: &Anchor) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            let letters = text.chars().filter(|c| c.is_alphanumeric());
            letters.flat_map(char::to_lowercase)
        }
        let is_dismissed = self.status() == CommentStatus::Dismissed;
        let is_there = |own: &Anchor| {
            let is_same = own.start == anchor.start || own.blob != anchor.blob;
            own.path == anchor.path && (is_dismissed || is_same && own.quote == anchor.quote)
        };
        self.anchor.as_ref().is_some_and(is_there) && letters(&self.body).eq(letters(body))
    }

    /// Makes a private thread feedback, all of which the agent is yet to get.
    pub(super) fn keep(&mut self, by: &Who) {
        if self.is_private() {
            (self.kind, self.kept_by) = (CommentKind::Feedback, Some(by.clone()));
        }
    }
}

impl Task {
    /// The comments that wait for a person to keep or dismiss them.
    pub fn suggested_comments(&self) -> impl Iterator<Item = &Comment> {
        (self.comments.iter()).filter(|comment| comment.status() == CommentStatus::Suggested)
    }

    /// The task without what is private to people. An agent that reviews it sees what was suggested
    /// before, so as not to repeat it.
    pub fn seen_by(mut self, actor: &Actor) -> Self {
        if actor.person_id().is_some() {
            return self;
        }
        let reviews = matches!(actor, Actor::Consulted(own, Step::Review) if *own == self.code);
        self.comments.retain(|comment| match comment.kind {
            CommentKind::Feedback => true,
            CommentKind::Suggested => reviews,
            CommentKind::Question => false,
        });
        for consultation in &mut self.consultations {
            (consultation.message, consultation.cause) = (None, None);
        }
        self
    }

    pub(super) fn add_suggested(
        &mut self,
        (by, at): (Who, Time),
        body: String,
        anchor: Option<Anchor>,
        severity: Option<Severity>,
    ) {
        let is_from_review = matches!(by, Who::ReviewAgent(_));
        let comment = self.add_comment_of(CommentKind::Suggested, by, at, body, anchor);
        comment.severity = severity;
        let id = comment.id;
        let review = (self.consultations.iter_mut()).rfind(|it| it.thread().is_none());
        if let Some(review) = review.filter(|_| is_from_review) {
            review.comments.push(id);
        }
    }

    pub(super) fn add_question(
        &mut self,
        (by, at): (Who, Time),
        body: String,
        anchor: Option<Anchor>,
        thread: Option<CommentId>,
    ) {
        let Some(thread) = thread else {
            self.add_comment_of(CommentKind::Question, by, at, body, anchor);
            return;
        };
        if let Some(comment) = self.push_reply(thread, by, at, body) {
            comment.resolved_by = None;
        }
    }

    pub(super) fn add_answer(&mut self, thread: CommentId, at: Time, body: String) {
        self.push_reply(thread, Who::Agent(self.code.clone()), at, body);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::AgentName;
    use crate::task::tests::task;
    use crate::task::{Event, Person, PersonId, Record, ThreadEvent};

    const C1: CommentId = CommentId(1);

    fn apply(task: &mut Task, by: Who, event: Event) {
        let at = Time(0);
        task.apply(&Record { at, by, event });
    }

    fn person() -> Who {
        let (id, name) = (PersonId::owner(), "Owner".into());
        Who::Person(Person { id, name })
    }

    fn suggested() -> Task {
        let (mut task, body) = (task([]), "Off by one.".into());
        let (anchor, severity) = (None, None);
        let event = Event::Suggested {
            body,
            anchor,
            severity,
        };
        apply(&mut task, Who::ReviewAgent(AgentName::Codex), event);
        task
    }

    #[test]
    fn only_a_persons_keep_or_reply_passes_a_suggested_comment_on() {
        let reply = || Event::Replied {
            comment: C1,
            body: "Yes.".into(),
        };
        let kept = Event::Thread(ThreadEvent::Kept(C1));
        for (by, event, status) in [
            (person(), kept, CommentStatus::Queued),
            (person(), reply(), CommentStatus::Queued),
            (Who::Lead, reply(), CommentStatus::Suggested),
            (person(), Event::Resolved(C1), CommentStatus::Dismissed),
        ] {
            let mut task = suggested();
            apply(&mut task, by, event);
            let is_passed_on = status == CommentStatus::Queued;
            assert_eq!(task.comments[0].status(), status);
            assert_eq!(task.delivery().is_some(), is_passed_on);
            assert_eq!(task.reviewed, is_passed_on);
            let agent = Actor::Agent(task.code.clone());
            assert_eq!(task.seen_by(&agent).comments.len() == 1, is_passed_on);
        }
    }
}
