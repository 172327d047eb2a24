//! Suggested comments: what a reviewing agent reads and writes, and a person's keeping or
//! dismissing them.

use std::collections::BTreeSet;

use super::Reviews;
use super::thread::find;
use crate::base::{Coded, CommentId, Result, TaskCode};
use crate::services::LineRange;
use crate::task::{
    Action, Actor, Comment, CommentKind, CommentStatus, CommitRange, Consultation,
    ConsultationEvent, Event, Severity, Step, Task, ThreadEvent, Who, required_text,
};
use crate::view::Outline;

/// The most comments that one review may suggest.
const MOST_COMMENTS: usize = 50;

#[derive(Clone, Debug, thiserror::Error)]
enum SuggestedError {
    #[error("No review of task {0} is running, so the comment was not stored.")]
    NoReview(TaskCode),
    #[error("The person has dismissed that comment, as {0}. Leave that point out.")]
    Dismissed(CommentId),
    #[error("That comment is already made, as {0}. Go on to your next point.")]
    Repeated(CommentId),
    #[error(
        "A review can make at most {MOST_COMMENTS} comments. Sum up the rest in your final message."
    )]
    TooMany,
    #[error("That path is not in your checkout. Give the file's path from the repository's root.")]
    Outside,
    #[error("{0} is not a suggested comment: it is {1}. Reply to it, or resolve it.")]
    NotSuggested(CommentId, &'static str),
}

impl Coded for SuggestedError {
    fn code(&self) -> &'static str {
        match self {
            Self::NoReview(_) => "not-allowed",
            Self::Dismissed(_) | Self::Repeated(_) => "repeated-comment",
            Self::Outside => "not-found",
            Self::TooMany => "over-limit",
            Self::NotSuggested(..) => "not-suggested",
        }
    }
}

impl Reviews {
    /// Keeps a [suggested](crate::Comment::is_suggested) or dismissed comment, or a question, which
    /// queues its thread for the agent's next turn. Only a person can.
    pub fn keep_comment(&self, actor: &Actor, code: &TaskCode, id: &str) -> Result<()> {
        self.keep_comments(actor, code, &[id.into()])
    }

    /// Dismisses a [suggested](crate::Comment::is_suggested) comment. It never reaches the task's
    /// agent, and later reviews do not repeat it. [`reopen_comment`](Self::reopen_comment) undoes
    /// this.
    pub fn dismiss_comment(&self, actor: &Actor, code: &TaskCode, id: &str) -> Result<()> {
        self.dismiss_comments(actor, code, &[id.into()])
    }
}

#[doc(hidden)]
impl Reviews {
    /// Keeps all of these comments, or none.
    pub fn keep_comments(&self, actor: &Actor, code: &TaskCode, ids: &[String]) -> Result<()> {
        self.settle(actor, code, ids, |comment| {
            match (comment.is_private(), &comment.kept_by) {
                (true, _) => Ok(Some(Event::Thread(ThreadEvent::Kept(comment.id)))),
                (false, Some(_)) => Ok(None),
                (false, None) => Err(not_suggested(comment).into()),
            }
        })
    }

    /// Dismisses all of these comments, or none.
    pub fn dismiss_comments(&self, actor: &Actor, code: &TaskCode, ids: &[String]) -> Result<()> {
        self.settle(actor, code, ids, |comment| match comment.status() {
            CommentStatus::Suggested => Ok(Some(Event::Resolved(comment.id))),
            CommentStatus::Dismissed => Ok(None),
            _ => Err(not_suggested(comment).into()),
        })
    }

    fn settle(
        &self,
        actor: &Actor,
        code: &TaskCode,
        ids: &[String],
        decide: impl Fn(&Comment) -> Result<Option<Event>>,
    ) -> Result<()> {
        self.access.act(actor, Action::Decide, code, |task| {
            let (mut seen, mut events) = (BTreeSet::new(), Vec::new());
            for id in ids {
                let comment = thread(task, id)?;
                if seen.insert(comment.id.0) {
                    events.extend(decide(comment)?);
                }
            }
            Ok(events)
        })?;
        Ok(())
    }

    /// The task's change as `actor` may see it. For an agent that is reviewing the task, it is the
    /// change in that agent's checkout.
    pub fn outline_for(&self, actor: &Actor, code: &TaskCode) -> Result<Outline> {
        let task = self.access.task(code)?;
        let pinned = pinned_for(actor, &task);
        self.changes.outline_of(task.seen_by(actor), pinned)
    }

    /// For an agent that is reviewing the task again, narrows the whole change to what is new.
    pub fn unreviewed(&self, actor: &Actor, outline: Outline) -> Result<Outline> {
        let is_whole = (outline.partial.as_ref()).is_none_or(|it| it.from.is_none());
        let since = review_by(actor, &outline.task).and_then(Consultation::since);
        let since = since.filter(|_| is_whole).cloned();
        self.changes.since(outline, since.as_ref())
    }

    /// `written` from the repository's root, if it is an absolute path in the throwaway checkout of
    /// a review or a question. Any other path is returned as it is.
    pub fn relative_path(&self, written: &str) -> String {
        let absolute = Some(camino::Utf8Path::new(written)).filter(|it| it.is_absolute());
        let relative = absolute.and_then(|it| self.worktrees.within_scratch(it));
        relative.map_or_else(|| written.into(), String::from)
    }

    /// Suggests a comment, as the agent that is reviewing the task.
    pub fn suggest_comment(
        &self,
        actor: &Actor,
        code: &TaskCode,
        body: &str,
        lines: &LineRange,
        severity: Option<Severity>,
    ) -> Result<CommentId> {
        let no_review = || SuggestedError::NoReview(code.clone());
        let body = required_text("comment", body)?;
        let outline = self.unreviewed(actor, self.outline_for(actor, code)?)?;
        let review = review_by(actor, &outline.task).ok_or_else(no_review)?;
        let lines = LineRange {
            file: self.relative_path(&lines.file),
            ..lines.clone()
        };
        let is_absolute = |path: &crate::base::RepoPath| path.as_bytes().starts_with(b"/");
        if outline.spellings(&lines.file).iter().all(is_absolute) {
            return Err(SuggestedError::Outside.into());
        }
        let anchor = self.changes.anchor(&outline, &lines)?;
        let by = Who::ReviewAgent(review.request.agent);
        let task = self.log.record(code, &by, |task| {
            task.require_open()?;
            let running = task
                .running_review()
                .filter(|it| it.number == review.number);
            if running.ok_or_else(no_review)?.comments.len() >= MOST_COMMENTS {
                return Err(SuggestedError::TooMany.into());
            }
            let mut comments = (task.comments.iter()).filter(|it| it.kind != CommentKind::Question);
            match comments.find(|it| it.is_repeated_by(&body, &anchor)) {
                Some(same) if same.status() == CommentStatus::Dismissed => {
                    Err(SuggestedError::Dismissed(same.id).into())
                }
                Some(same) => Err(SuggestedError::Repeated(same.id).into()),
                None => Ok(vec![Event::Suggested {
                    body: body.clone(),
                    anchor: Some(anchor.clone()),
                    severity,
                }]),
            }
        })?;
        Ok(CommentId(task.comments_made))
    }

    /// Records that the agent which is reviewing the task has connected to the MCP server.
    pub fn note_reviewer_connection(&self, code: &TaskCode) -> Result<()> {
        self.log.record(code, &Who::Lazy, |task| {
            let first = task.running_review().filter(|review| !review.connected);
            let connected = first.map(|review| ConsultationEvent::Connected(review.number));
            Ok(Vec::from_iter(connected.map(Event::Consultation)))
        })?;
        Ok(())
    }
}

/// The commits that `actor` was asked to review, if it is an agent that reviews `task`.
pub(super) fn pinned_for(actor: &Actor, task: &Task) -> Option<CommitRange> {
    review_by(actor, task).map(|review| review.request.range.clone())
}

/// The review of `task` that `actor` is making.
fn review_by<'t>(actor: &Actor, task: &'t Task) -> Option<&'t Consultation> {
    let reviews = matches!(actor, Actor::Consulted(own, Step::Review) if *own == task.code);
    task.running_review().filter(|_| reviews)
}

fn thread<'t>(task: &'t Task, id: &str) -> Result<&'t Comment> {
    Ok(find(task, id)?.thread())
}

fn not_suggested(comment: &Comment) -> SuggestedError {
    let status = match comment.status() {
        CommentStatus::Question => "a question",
        status => status.as_str(),
    };
    SuggestedError::NotSuggested(comment.id, status)
}
