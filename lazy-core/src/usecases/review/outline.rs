//! A task's change and regions, now or between two given commits.

use super::Reviews;
use crate::base::{Result, TaskCode};
use crate::diff::{Digest, ObjectId};
use crate::ports::Rows;
use crate::task::{CommitRange, Filed};
use crate::view::Outline;

/// The value that a live view polls. The view needs no redraw while it stays the same.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct PollState {
    pub revision: u64,
    pub head: Option<ObjectId>,
    pub target: Option<ObjectId>,
    /// For the inbox, a digest of the tips of all open tasks and their targets.
    pub branches: Option<Digest>,
    /// How many bytes the agents of running questions have said. A page fetches those by itself.
    #[serde(skip)]
    pub spoken: usize,
}

#[doc(hidden)]
impl Reviews {
    /// The task's change as it is now, or as it was when the task ended.
    pub fn outline(&self, code: &TaskCode) -> Result<Outline> {
        self.changes.outline_of(self.access.task(code)?, None)
    }

    /// The task's change between two given commits, so that a view does not change while it is
    /// read.
    pub fn outline_at(&self, code: &TaskCode, range: CommitRange) -> Result<Outline> {
        self.changes
            .outline_of(self.access.task(code)?, Some(range))
    }

    /// Like [`Self::outline_at`], but keeps the layout of `walkthrough` even after a later one is
    /// filed.
    pub fn outline_under(
        &self,
        code: &TaskCode,
        range: CommitRange,
        walkthrough: Option<Digest>,
    ) -> Result<Outline> {
        let mut task = self.access.task(code)?;
        let filed = task.walkthrough.take().zip(walkthrough);
        task.walkthrough = filed.map(|(filed, digest)| Filed { digest, ..filed });
        self.changes.outline_of(task, Some(range))
    }

    /// The store's revision, and the two heads of `task` or else of every open task.
    pub fn poll_state(&self, task: Option<&TaskCode>) -> Result<PollState> {
        self.turns.notice_deaths()?;
        let task = task.map(|code| self.access.task(code)).transpose()?;
        let running = task.iter().flat_map(|task| &task.consultations);
        let running = running.filter(|it| it.is_running() && it.thread().is_some());
        let (head, target) = match &task {
            Some(task) => self.branches.tips_of(task)?,
            None => (None, None),
        };
        let mut branches = None;
        if task.is_none() {
            let tips = self.branches.tips_of_rows(&self.store.rows(Rows::Open)?)?;
            let parts = (tips.iter()).flat_map(|(name, tip)| [name.as_str(), tip.as_str()]);
            branches = Some(Digest::of_parts(parts));
        }
        Ok(PollState {
            branches,
            revision: self.store.revision()?,
            head,
            target,
            spoken: running.filter_map(|it| it.message()).map(str::len).sum(),
        })
    }
}
