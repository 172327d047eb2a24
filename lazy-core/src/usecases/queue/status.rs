//! Following the queue from outside its worker.

use std::time::Duration;

use super::{Queue, QueueError};
use crate::base::{Result, TaskCode, Time};
use crate::check::Output;
use crate::ports::{Rows, WorkerLog};
use crate::services::{Progress, Watch};
use crate::task::{QueueOutcome, QueueResult, TaskRow};
use crate::view::{QueueEntry, QueueProgress};

const POLL: Duration = Duration::from_millis(50);

/// [`Queue::overview`] gives at least this many results, and all within `RECENT_MILLIS` of the newest.
const RECENT: usize = 20;
const RECENT_MILLIS: u64 = 60 * 60 * 1000;

type Recent = (TaskCode, Time, QueueResult);

impl Queue {
    /// The tasks in the queue, in order.
    pub fn entries(&self) -> Result<Vec<QueueEntry>> {
        let mut entries = QueueEntry::all(self.store.rows(Rows::InQueue)?);
        entries.retain(|entry| entry.row.status.is_open());
        Ok(entries)
    }

    /// Waits until the task has left the queue, and returns the result of its last request. It
    /// resumes the queue if the worker is gone. Cancelling `watch` leaves the task in the queue.
    pub fn wait(&self, task: &TaskCode, watch: &Watch) -> Result<QueueResult> {
        let (mut seen, mut shown) = (None, WorkerLog::default());
        loop {
            let revision = self.store.revision()?;
            if seen.replace(revision) != Some(revision) {
                let state = self.log.load(task)?.queue;
                if state.entry.is_none() {
                    return Ok(state
                        .last
                        .ok_or_else(|| QueueError::NotQueued(task.clone()))?
                        .1);
                }
            }
            watch.proceed()?;
            self.resume()?;
            let log = self.queue_worker.read_log();
            if log.step != shown.step || log.len < shown.len {
                shown.len = 0;
                watch.tell(if log.step.is_empty() {
                    Progress::Idle
                } else {
                    Progress::Step(&log.step)
                });
            }
            let new = log.tail.len().min((log.len - shown.len) as usize);
            if new > 0 {
                watch.tell(Progress::Output(&log.tail[log.tail.len() - new..]));
            }
            shown = log;
            self.host.sleep(POLL);
        }
    }

    /// What the worker is doing. It is about nothing if the queue is empty.
    #[doc(hidden)]
    pub fn progress(&self) -> QueueProgress {
        let WorkerLog { step, tail, .. } = self.queue_worker.read_log();
        QueueProgress {
            step,
            output: Output::from(&tail[..]).0,
        }
    }

    /// The entries in order, and the last result of each task that has left lately, newest first.
    /// Both come from one read of the store, so a task is in exactly one of them.
    #[doc(hidden)]
    pub fn overview(&self) -> Result<(Vec<QueueEntry>, Vec<Recent>)> {
        // A task that the worker has landed stays an entry until its clean-up is done. One that a
        // plain accept has landed has nothing to wait for.
        let (queued, mut left): (Vec<_>, Vec<_>) = (self.store.rows(Rows::All)?.into_iter())
            .partition(|row| {
                (row.in_queue.as_ref()).is_some_and(|it| row.status.is_open() || it.is_checking())
            });
        let left_at = |row: &TaskRow| {
            row.in_queue
                .as_ref()
                .map_or(row.left_queue_at, |_| row.ended_at)
        };
        left.sort_by_key(|row| std::cmp::Reverse(left_at(row)));
        let newest = left.first().and_then(left_at).map_or(0, |at| at.0);
        let mut recent = Vec::new();
        for row in left {
            let is_recent = |at: &Time| recent.len() < RECENT || at.0 + RECENT_MILLIS >= newest;
            let Some(at) = left_at(&row).filter(is_recent) else {
                break;
            };
            let result = match &row.in_queue {
                Some(entry) => Some(QueueResult {
                    commit: row.landed.map(|landed| landed.commit),
                    ..QueueResult::new(QueueOutcome::Accepted, &entry.request.head)
                }),
                None => self
                    .log
                    .load(&row.code)?
                    .queue
                    .last
                    .map(|(_, result)| result),
            };
            recent.extend(result.map(|result| (row.code, at, result)));
        }
        Ok((QueueEntry::all(queued), recent))
    }
}
