//! Following the queue from outside its worker.

use std::time::Duration;

use super::{Queue, QueueError};
use crate::base::{Result, TaskCode, Time};
use crate::check::Output;
use crate::ports::{Rows, WorkerLog};
use crate::services::{Progress, Watch};
use crate::task::QueueResult;
use crate::view::{QueueEntry, QueueProgress};

const POLL: Duration = Duration::from_millis(50);

/// How many results [`Queue::recent`] gives.
const RECENT: usize = 20;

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

    /// The last result of each of the tasks that left the queue last, newest first.
    #[doc(hidden)]
    pub fn recent(&self) -> Result<Vec<(TaskCode, Time, QueueResult)>> {
        let mut rows = self.store.rows(Rows::All)?;
        rows.retain(|row| row.left_queue_at.is_some() && row.in_queue.is_none());
        rows.sort_by_key(|row| row.left_queue_at);
        let mut recent = Vec::new();
        for row in rows.into_iter().rev().take(RECENT) {
            let last = self.log.load(&row.code)?.queue.last;
            recent.extend(last.map(|(at, result)| (row.code, at, result)));
        }
        Ok(recent)
    }
}
