//! Recording how a task left the queue.

use super::Queue;
use crate::accept::BlockerKind;
use crate::base::{Error, Result, TaskCode};
use crate::diff::ObjectId;
use crate::task::{Event, QueueEvent, QueueMessage, QueueOutcome, QueueResult, Who};
use crate::view::Review;
use crate::wording::{self, Blocker};

impl QueueResult {
    /// A refusal if anything in `review` blocks, and else an accept.
    pub(super) fn of(review: &Review, queued_head: &ObjectId) -> Self {
        let verdict = wording::decide(&review.facts);
        let outcome = match verdict.passes() {
            true => QueueOutcome::Accepted,
            false => QueueOutcome::Refused,
        };
        let blocker = |blocker: &Blocker| QueueMessage {
            cause_len: blocker.cause().len(),
            ..QueueMessage::new(blocker.code(), blocker.message())
        };
        let is_check = |blocker: &Blocker| {
            use BlockerKind::{CheckCouldNotRun, CheckFailed, CheckTimeout};
            matches!(
                blocker.kind(),
                CheckFailed(_) | CheckTimeout(_) | CheckCouldNotRun(_)
            )
        };
        let notices = verdict.notices().iter();
        Self {
            blockers: verdict.blockers().iter().map(blocker).collect(),
            notices: notices
                .map(|it| QueueMessage::new(it.code(), it.message()))
                .collect(),
            notes: review.notes.clone(),
            check_failed: verdict.blockers().iter().any(is_check),
            ..Self::new(
                outcome,
                review.outline.branch_tip.as_ref().unwrap_or(queued_head),
            )
        }
    }

    pub(super) fn of_error(error: &Error, head: &ObjectId) -> Self {
        let outcome = match error.code() {
            "interrupted" => QueueOutcome::Cancelled,
            _ => QueueOutcome::Failed,
        };
        Self {
            blockers: vec![QueueMessage::new(error.code(), error)],
            ..Self::new(outcome, head)
        }
    }
}

impl Queue {
    /// Records the result of the request with this number, unless that is no longer in the queue.
    pub(super) fn leave(&self, code: &TaskCode, number: u64, result: QueueResult) -> Result<()> {
        let left = Event::Queue(QueueEvent::Left(result.into()));
        self.log.record(code, &Who::Lazy, |task| {
            Ok(Vec::from_iter(
                task.queue.numbered(number).map(|_| left.clone()),
            ))
        })?;
        Ok(())
    }
}
