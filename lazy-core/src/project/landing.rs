//! Moving a branch and recording that it moved, so that a crash in between loses neither.

use serde::{Deserialize, Serialize};

use super::locks::task_lock;
use super::{Progress, Project, Watch};
use crate::base::{BranchName, Result, TaskCode, to_json};
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Advance, Advanced, Lock, PortError, Recovery, Rows, ScanMode};
use crate::task::{Event, Reviewer, Status, Task, Who};

const LANDING_LOCK: &str = "landing";

/// What to record once a branch has moved. It is in the journal until then.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub task: TaskCode,
    pub by: Who,
    pub events: Vec<Event>,
}

/// Proof that the landing lock is held, and that no earlier landing is unfinished.
pub(super) struct LandingLock {
    _lock: Box<dyn Lock>,
}

#[doc(hidden)]
impl Project {
    /// Finishes what an earlier command left undone: a landing, a clean-up or a reopen. Returns what a
    /// person should be told of it.
    pub fn settle(&self) -> Result<Vec<String>> {
        let mut notes = self.ports.process.sweep();
        notes.extend(self.repair_worktrees());
        notes.extend(self.recover_landing()?);
        notes.extend(self.recover_checks()?.notes);
        for row in self.ports.store.rows(Rows::NeedingCleanup)? {
            if let Some(_lock) = self.ports.host.try_lock(&task_lock(&row.code))? {
                notes.extend(match row.status.is_open() {
                    true => self.finish_reopen(&row.code),
                    false => self.clean_up(&row.code, ScanMode::Exact),
                });
            }
        }
        Ok(notes)
    }

    /// Finishes a landing that was cut short, unless one is under way. Returns what became of it.
    pub(super) fn recover_landing(&self) -> Result<Option<String>> {
        if !self.ports.landing.has_journal() {
            return Ok(None);
        }
        let Some(_lock) = self.ports.host.try_lock(LANDING_LOCK)? else {
            return Ok(None);
        };
        Ok(match self.ports.landing.recover()? {
            Recovery::Nothing => None,
            Recovery::Stuck(message) => Some(message),
            Recovery::Landed(receipt) => Some(format!(
                "A merge for task {} was cut short, and is now finished.",
                self.finish_landing(&receipt)?
            )),
        })
    }

    pub(super) fn lock_landing(&self, watch: &Watch) -> Result<LandingLock> {
        let lock = self.wait_for_lock(LANDING_LOCK, "Waiting for another merge to land", watch)?;
        watch.tell(Progress::Idle);
        match self.ports.landing.recover()? {
            Recovery::Nothing => {}
            Recovery::Stuck(message) => {
                return Err(PortError::new("landing-unfinished", message).into());
            }
            Recovery::Landed(receipt) => drop(self.finish_landing(&receipt)?),
        }
        Ok(LandingLock { _lock: lock })
    }

    /// Moves `branch` from one commit to the next, and then records `receipt`.
    pub(super) fn advance(
        &self,
        _: &LandingLock,
        branch: &BranchName,
        (old, new): (&ObjectId, &ObjectId),
        verify: Option<(&BranchName, &ObjectId)>,
        hooks: bool,
        receipt: &Receipt,
    ) -> Result<Advanced> {
        let journalled = String::from_utf8_lossy(&to_json(receipt)).into_owned();
        let reflog = format!("lazy: merge for task {}", receipt.task);
        let advanced = self.ports.landing.advance(Advance {
            branch,
            old,
            new,
            verify,
            hooks,
            reflog: &reflog,
            receipt: &journalled,
        })?;
        if matches!(advanced, Advanced::Landed { .. }) {
            self.finish_landing(&journalled).map_err(|error| {
                let message = format!("`{branch}` has moved to {}, but that could not be recorded. The next lazy command tries again.\n\n{error}", new.short());
                PortError::new("landing-unfinished", message)
            })?;
        }
        Ok(advanced)
    }

    fn finish_landing(&self, journalled: &str) -> Result<TaskCode> {
        let receipt: Receipt = serde_json::from_str(journalled).map_err(|error| {
            PortError::new("store-damaged", format!("The journal of the last merge cannot be read ({error}). Finish it with the version of lazy that began it."))
        })?;
        self.record_receipt(&receipt)?;
        self.ports.landing.finish()?;
        Ok(receipt.task)
    }

    /// Records a landing, whatever else has happened to the task meanwhile. Doing so twice is harmless.
    pub(super) fn record_receipt(&self, receipt: &Receipt) -> Result<()> {
        let events = |task: &Task| {
            if task.status() == Status::Accepted {
                Vec::new()
            } else {
                receipt.events.clone()
            }
        };
        let task = self.record(&receipt.task, &receipt.by, |task| Ok(events(task)))?;
        self.hand_up_subtasks(&task)
    }

    /// Moves the open subtasks of `task` to its target, if it is accepted.
    pub(super) fn hand_up_subtasks(&self, task: &Task) -> Result<()> {
        if task.status() != Status::Accepted {
            return Ok(());
        }
        let subtasks = self.ports.store.rows(Rows::SubtasksOf(&task.code))?;
        for subtask in subtasks.iter().filter(|subtask| subtask.status.is_open()) {
            self.record(&subtask.code, &Who::Lazy, |subtask| {
                let still_under = subtask.parent.as_ref() == Some(&task.code);
                Ok(Vec::from_iter(
                    still_under.then(|| handed_up(subtask, task)),
                ))
            })?;
        }
        Ok(())
    }
}

/// Moves a subtask to its accepted parent's target, where its change is still only its own.
pub(super) fn handed_up(subtask: &Task, parent: &Task) -> Event {
    let mut taken_in = subtask.taken_in.clone();
    let (range, landed) = (
        parent.end.as_ref().and_then(|end| end.range.as_ref()),
        parent.landed(),
    );
    if subtask.branch.is_some() && landed.is_none_or(|landed| landed.style == MergeStyle::Squash) {
        taken_in.extend(range.map(|range| range.head.clone()));
        taken_in.extend(landed.map(|landed| landed.commit.clone()));
    }
    Event::Retargeted {
        parent: parent.parent.clone(),
        target: parent.target.clone(),
        reviewer: Reviewer::Human,
        fork: subtask.fork.clone(),
        taken_in,
    }
}
