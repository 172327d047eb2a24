//! A queued task that has a pull request. It lands by itself, once its CI has passed.

use std::collections::HashMap;

use super::batch::Batch;
use super::merging::Merged;
use crate::base::{Error, Result, Time};
use crate::check::CheckRecord;
use crate::ports::{Rows, ScanMode};
use crate::services::{Evaluation, LandingLock};
use crate::task::{CiState, Event, QueueResult};
use crate::usecases::accept::{Moved, left_behind};
use crate::view::QueueEntry;
use crate::wording;

/// The pause before the forge is asked again starts at the first, and doubles up to the second for
/// each task that waits. So the requests in an hour do not grow with the number of tasks.
const FIRST_PAUSE_MILLIS: u64 = 1000;
const LONGEST_PAUSE_MILLIS: u64 = 30_000;

/// GitHub's own limit for a job. A required job that never starts would keep the worker for ever.
const PATIENCE_MILLIS: u64 = 6 * 60 * 60 * 1000;

/// A task that waits for CI stays in the queue through these errors.
const PASSING_ERRORS: [&str; 6] = [
    "forge-offline",
    "forge-timeout",
    "forge-rate-limit",
    "forge-failed",
    "remote-failed",
    "remote-timeout",
];

/// When each request that waits for CI is next looked at, by its number.
#[derive(Default)]
pub(super) struct CiWaits(HashMap<u64, CiWait>);

struct CiWait {
    since: Time,
    next: Time,
}

impl CiWaits {
    /// Whether `entry` is to be left alone for now. A pull may have seen its CI end.
    pub fn holds(&self, entry: &QueueEntry, now: Time) -> bool {
        let wait = self.0.get(&entry.in_queue.request.number);
        let is_pending =
            (entry.row.pull_request.as_ref()).is_some_and(|it| it.ci == CiState::Pending);
        is_pending && wait.is_some_and(|it| now < it.next)
    }

    /// Returns `false` once the request has waited too long.
    fn extend(&mut self, number: u64, now: Time) -> bool {
        let longest = LONGEST_PAUSE_MILLIS * self.0.len().max(1) as u64;
        let (since, next) = (now, now);
        let wait = self.0.entry(number).or_insert(CiWait { since, next });
        let waited = now.0.saturating_sub(wait.since.0);
        wait.next = Time(now.0 + waited.clamp(FIRST_PAUSE_MILLIS, longest));
        waited < PATIENCE_MILLIS
    }

    pub fn retain(&mut self, is_queued: impl Fn(&u64) -> bool) {
        self.0.retain(|number, _| is_queued(number));
    }
}

impl Batch<'_> {
    /// Whether only CI blocks the request with this number, so that it stays in the queue.
    pub fn waits_for_ci(&mut self, number: u64, evaluation: &Evaluation) -> bool {
        let verdict = wording::decide(&evaluation.review.facts);
        !verdict.passes()
            && verdict.can_queue()
            && self.memory.ci.extend(number, self.queue.host.now())
    }

    /// Whether the first task was waiting for CI, and goes on with that after `error`.
    pub fn waits_through(&mut self, error: &Error) -> Result<bool> {
        let request = self.members[0].request;
        let pull = self.queue.log.load(&request.code)?.pull_request;
        Ok(PASSING_ERRORS.contains(&error.code())
            && pull.is_some_and(|it| it.summary().ci == CiState::Pending)
            && (self.memory.ci).extend(request.stored.number, self.queue.host.now()))
    }

    /// Has the forge merge the batch's only task. Returns whether the batch is over.
    pub fn merge_on_forge(
        &mut self,
        mut merged: Merged,
        check: Option<CheckRecord>,
        landing: LandingLock,
    ) -> Result<bool> {
        let (queue, evaluation) = (self.queue, &mut merged.evaluation);
        let old = evaluation.remote.as_ref().map(|it| it.local.clone());
        self.members[0].hooks.local_tip.clone_from(&old);
        let (member, task) = (&self.members[0], evaluation.review.outline.task.clone());
        self.watch.proceed()?;
        if member.accept.confirm().is_err() {
            return Ok(false);
        }
        let watch = queue.logged(self.watch, [&task.code]);
        let unfinished = left_behind(&task, &queue.store.rows(Rows::SubtasksOf(&task.code))?);
        let (hooks, checked) = (&member.hooks, check.map(Event::Checked));
        let moved = (member.accept).merge_on_forge(&landing, evaluation, hooks, checked, &watch)?;
        drop(landing);
        match moved {
            Moved::Landed => {}
            Moved::Refused => return self.refuse(member.request, evaluation).map(|()| true),
            Moved::NewTip | Moved::NewHead => {
                self.outruns += 1;
                return Ok(false);
            }
        }

        // From here on an error is not the task's result, since it has landed.
        let members = std::mem::take(&mut self.members);
        if let Some((old, new)) = old.zip(queue.branches.tip(&task.target)?) {
            self.follow_subtasks(&members, &merged, &old, &new)?;
        }
        let mut result =
            QueueResult::of(&merged.evaluation.review, &members[0].request.stored.head);
        (result.notes).extend(members[0].hooks.after_landing(&task.code, &watch));
        result.notes.extend(unfinished);
        self.finish(&members[0], result, ScanMode::Quick)?;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_requests_in_an_hour_do_not_grow_with_the_tasks_and_the_wait_ends() {
        for tasks in [1, 20] {
            let (mut waits, mut second_hour) = (CiWaits::default(), 0);
            for now in (0..7200).map(|seconds| Time(seconds * 1000)) {
                for number in 0..tasks {
                    if waits.0.get(&number).is_none_or(|it| it.next <= now) {
                        assert!(waits.extend(number, now));
                        second_hour += usize::from(now.0 >= 3_600_000);
                    }
                }
            }
            assert_eq!(second_hour, 120);
            assert!(!waits.extend(0, Time(PATIENCE_MILLIS)));
        }
    }
}
