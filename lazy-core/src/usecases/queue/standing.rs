//! Watching the queued tasks while a check or a hook runs.

use super::Queue;
use super::batch::{Member, Request};
use crate::base::Result;
use crate::ports::ScanMode;
use crate::services::TaskError;
use crate::task::{QueueOutcome, QueueResult};
use crate::usecases::accept::Accept;
use crate::view::QueueEntry;

/// The requests that a running command is for.
pub(super) struct Standing<'a> {
    pub queue: &'a Queue,
    pub members: Vec<(&'a Request, &'a Accept<'a>)>,
}

impl<'a> Standing<'a> {
    pub fn of(queue: &'a Queue, members: &'a [Member<'a>]) -> Self {
        let members = members.iter().map(|it| (it.request, &it.accept)).collect();
        Self { queue, members }
    }

    /// Fails once one of them can no longer land, so that the others need not wait for a useless run.
    /// Any other queued task that can no longer land is taken out, and the run goes on.
    pub fn confirm(&self) -> Result<()> {
        let queue = self.queue;
        let entries = queue.entries()?;
        let branches = Vec::from_iter(entries.iter().filter_map(|it| it.row.branch.as_ref()));
        let tips = queue.git.tips(&branches)?;
        let mut standing = 0;
        for entry in &entries {
            let stored = &entry.in_queue.request;
            let tip = (entry.row.branch.as_ref()).and_then(|branch| tips.get(branch));
            let is_unchanged = entry.row.blocking == 0 && tip == Some(&stored.head);
            let member = (self.members.iter())
                .find(|(it, _)| it.code == entry.row.code && it.stored.number == stored.number);
            match member {
                Some((_, accept)) => {
                    standing += usize::from(is_unchanged && accept.confirm().is_ok())
                }
                // After an error it is judged when its turn comes, as it would be anyway.
                None => drop(queue.take_out_if_blocked(entry, is_unchanged)),
            }
        }
        match standing == self.members.len() {
            true => Ok(()),
            false => Err(TaskError::Interrupted.into()),
        }
    }
}

impl Queue {
    fn take_out_if_blocked(&self, entry: &QueueEntry, is_unchanged: bool) -> Result<()> {
        let request = Request::of(entry);
        let (code, head) = (&request.code, &request.stored.head);
        let accept = request.accept(self)?;
        let removed = (self
            .access
            .request(&request.actor, code)
            .confirm_member()
            .err())
        .filter(|error| error.code() == "not-allowed");
        if is_unchanged && removed.is_none() {
            return Ok(());
        }
        // A plain accept may be landing it.
        let Some(_lock) = self.access.try_lock_task(code)? else {
            return Ok(());
        };
        let task = self.log.load(code)?;
        task.require_open()?;
        let result = match removed {
            Some(error) => QueueResult::of_error(&error, code, head),
            None => {
                let outline = self.changes.outline_of(task, None)?;
                let evaluation = accept.evaluate_outline(outline, Some(head), ScanMode::Quick)?;
                QueueResult::of(&evaluation.review, head)
            }
        };
        match result.outcome() {
            QueueOutcome::Accepted => Ok(()),
            _ => self.leave(code, request.stored.number, result),
        }
    }
}
