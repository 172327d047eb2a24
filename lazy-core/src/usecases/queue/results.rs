//! Recording how a task left the queue.

use super::Queue;
use crate::base::{Error, Result, TaskCode};
use crate::diff::ObjectId;
use crate::task::{Event, QueueEvent, QueueMessage, QueueOutcome, QueueResult, Who};
use crate::view::Review;
use crate::wording::{self, Blocker, Notification};

impl QueueResult {
    /// A refusal if anything in `review` blocks, and else an accept.
    pub(super) fn of(review: &Review, queued_head: &ObjectId) -> Self {
        let verdict = wording::decide(&review.facts);
        let outcome = match verdict.passes() {
            true => QueueOutcome::Accepted,
            false => QueueOutcome::Refused,
        };
        let blocker = |(blocker, on_page): (&Blocker, &Blocker)| QueueMessage {
            explanation: Some(on_page.explain()),
            cause_len: blocker.cause().len(),
            for_agent: blocker.kind().is_for_agent(),
            ..QueueMessage::new(blocker.code(), blocker.message())
        };
        let on_page = wording::decide_for_page(&review.facts);
        let notices = verdict.notices().iter();
        Self {
            blockers: (verdict.blockers().iter().zip(on_page.blockers()))
                .map(blocker)
                .collect(),
            notices: notices
                .map(|it| QueueMessage::new(it.code(), it.message()))
                .collect(),
            notes: review.notes.clone(),
            check_failed: verdict.blockers().iter().any(|it| it.kind().is_check()),
            ..Self::new(
                outcome,
                review.outline.branch_tip.as_ref().unwrap_or(queued_head),
            )
        }
    }

    pub(super) fn of_error(error: &Error, code: &TaskCode, head: &ObjectId) -> Self {
        let outcome = match error.code() {
            "interrupted" => QueueOutcome::Cancelled,
            _ => QueueOutcome::Failed,
        };
        let mut message = QueueMessage::new(error.code(), error);
        let mut explanation = error.explain();
        if error.code() == "signing-failed" {
            explanation.advice = "The queue cannot ask for a key's passphrase. Unlock the key in its agent, then accept again.".into();
            message.message += &format!(
                "\n\nThe queue has no terminal on which a key could ask for its passphrase. Unlock the key in its agent, or run `lazy accept {code}`."
            );
        }
        message.explanation = Some(explanation);
        Self {
            blockers: vec![message],
            ..Self::new(outcome, head)
        }
    }
}

impl Queue {
    /// Records the result of the request with this number, unless that is no longer in the queue.
    pub(super) fn leave(&self, code: &TaskCode, number: u64, result: QueueResult) -> Result<()> {
        let left = Event::Queue(QueueEvent::Left(result.into()));
        let mut is_news = false;
        let task = self.log.record(code, &Who::Lazy, |task| {
            is_news = task.queue.numbered(number).is_some();
            Ok(Vec::from_iter(is_news.then(|| left.clone())))
        })?;
        if let Some(decided) = Notification::decided(&task).filter(|_| is_news) {
            self.notifier.notify(&task, &decided);
        }
        Ok(())
    }
}
