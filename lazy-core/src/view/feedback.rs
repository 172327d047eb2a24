//! Comments and raised items, as embedders read them.

use super::PlacedComment;
use crate::base::{RepoPath, TaskCode};
use crate::diff::Side;
use crate::task::{self, Raised, Ruling};

/// A reviewer's comment. [`Reviews::comments`](crate::Reviews::comments) returns it.
#[derive(Clone, Debug)]
pub struct Comment(pub(crate) PlacedComment);

impl Comment {
    /// Its id within the task, such as `c1`.
    pub fn id(&self) -> String {
        self.0.comment.id.to_string()
    }

    /// Who wrote it, in words.
    pub fn author(&self) -> String {
        self.0.comment.by.to_string()
    }

    /// Its text, in Markdown.
    pub fn body(&self) -> &str {
        &self.0.comment.body
    }

    /// The file that it is on. A comment on the whole task has none.
    pub fn path(&self) -> Option<&RepoPath> {
        self.0.lines().map(|(path, ..)| path)
    }

    /// The side and the lines that it is on now. For an [outdated](Self::is_outdated) comment, they
    /// are those that it was written on.
    pub fn lines(&self) -> Option<(Side, std::ops::RangeInclusive<u32>)> {
        let (_, start, end) = self.0.lines()?;
        Some((self.0.comment.anchor.as_ref()?.side, start..=end))
    }

    /// Whether its lines have changed since it was written.
    pub fn is_outdated(&self) -> bool {
        self.0.is_outdated()
    }

    /// Whether a person has resolved it.
    pub fn is_resolved(&self) -> bool {
        self.0.comment.resolved_by.is_some()
    }

    /// Whether it waits for a person to [keep](crate::Reviews::keep_comment) or
    /// [dismiss](crate::Reviews::dismiss_comment) it. Until it is kept, it reaches no agent.
    pub fn is_suggested(&self) -> bool {
        self.0.comment.status() == task::CommentStatus::Suggested
    }

    /// Whether it was suggested, and a person dismissed it. It is then resolved too.
    pub fn is_dismissed(&self) -> bool {
        self.0.comment.status() == task::CommentStatus::Dismissed
    }

    /// Whether it is a [question](crate::Agents::ask), whose replies are the answers.
    pub fn is_question(&self) -> bool {
        self.0.comment.kind == task::CommentKind::Question
    }

    /// `low`, `medium` or `high`, if the agent that suggested it said.
    pub fn severity(&self) -> Option<&str> {
        self.0.comment.severity.map(task::Severity::as_str)
    }

    /// What the agent did about it. There is none until the agent has had a turn with it.
    pub fn outcome(&self) -> Option<super::CommentOutcome> {
        self.0.outcome
    }

    /// The edits to its lines, if they [changed](super::CommentOutcome::Changed), as in a patch. Long
    /// edits end with how many lines are left out.
    pub fn outcome_diff(&self) -> Option<String> {
        self.0.edits.as_ref().map(|edits| edits.text())
    }

    /// The agent's replies, oldest first, in Markdown.
    pub fn replies(&self) -> Vec<&str> {
        let replies = self.0.comment.replies.iter().filter(|it| it.from_agent);
        replies.map(|reply| reply.body.as_str()).collect()
    }

    /// The comment itself, and then everyone's replies.
    pub fn thread(&self) -> Vec<ThreadMessage<'_>> {
        self.0.comment.messages().map(ThreadMessage).collect()
    }
}

/// A comment, or one of its replies. [`Comment::thread`] returns it.
#[derive(Clone, Copy, Debug)]
pub struct ThreadMessage<'a>(task::Message<'a>);

impl ThreadMessage<'_> {
    /// Its id within the task: `c1` for a comment, and `c1.2` for the second reply to that.
    pub fn id(&self) -> String {
        self.0.id.to_string()
    }

    /// Who wrote it, in words.
    pub fn author(&self) -> String {
        self.0.by.to_string()
    }

    /// Its text, in Markdown.
    pub fn body(&self) -> &str {
        self.0.body
    }

    /// Whether `actor` may edit and delete it.
    pub fn belongs_to(&self, actor: &task::Actor) -> bool {
        self.0.belongs_to(actor)
    }

    /// Whether its author has edited it.
    pub fn is_edited(&self) -> bool {
        self.0.revisions.is_edited()
    }

    /// The text that it suggests in place of the comment's lines.
    pub fn suggestion(&self) -> Option<String> {
        Some(self.0.suggestion()?.text)
    }

    /// The commit that applied its suggestion.
    pub fn applied_as(&self) -> Option<&str> {
        Some(self.0.revisions.applied.as_ref()?.as_str())
    }
}

/// A question or a follow-up that an agent has raised.
/// [`Reviews::raised_items`](crate::Reviews::raised_items) returns it.
#[derive(Clone, Debug)]
pub struct RaisedItem(pub(crate) Raised);

impl RaisedItem {
    /// Its id within the task, such as `r1`.
    pub fn id(&self) -> String {
        self.0.id.to_string()
    }

    /// The item in one line.
    pub fn title(&self) -> &str {
        &self.0.item.title
    }

    /// All that the agent says beyond the title and the options, in Markdown. It may be empty.
    pub fn body(&self) -> String {
        let item = &self.0.item;
        let paragraphs: Vec<String> = item.body().cloned().chain(item.proposal()).collect();
        paragraphs.join("\n\n")
    }

    /// The possible answers, with the recommended one first.
    pub fn options(&self) -> &[String] {
        &self.0.item.options
    }

    /// Whether accept is refused until it is decided.
    pub fn is_blocking(&self) -> bool {
        self.0.item.blocking
    }

    /// How it was decided. An open item has no decision.
    pub fn decision(&self) -> Option<ItemDecision> {
        Some(match self.decided()?.ruling {
            Ruling::Responded => ItemDecision::Respond,
            Ruling::Acknowledged => ItemDecision::Acknowledge,
            Ruling::Dismissed => ItemDecision::Dismiss,
            Ruling::Promoted(_) => ItemDecision::Promote,
        })
    }

    /// The text that was given with the decision.
    pub fn response(&self) -> Option<&str> {
        self.decided()?.text.as_deref()
    }

    /// The task that was made of it.
    pub fn promoted_to(&self) -> Option<&TaskCode> {
        match &self.decided()?.ruling {
            Ruling::Promoted(code) => Some(code),
            _ => None,
        }
    }

    fn decided(&self) -> Option<&task::Decision> {
        self.0.decision.as_ref()
    }
}

/// How a person decides a raised item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ItemDecision {
    /// Answers it. This needs a text.
    Respond,
    /// Notes that it was seen.
    Acknowledge,
    /// Sets it aside as not worth doing.
    Dismiss,
    /// Creates a task from it, with the same parent or target as this one.
    Promote,
}
