//! Moving a branch and recording that it moved, so that a crash in between loses neither.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LockKey, Locks, Progress, TaskLog, Watch};
use crate::base::{BranchName, Result, TaskCode, to_json};
use crate::diff::ObjectId;
use crate::ports::{Advance, Advanced, Git, Landing, Lock, NewCommit, PortError, Recovery};
use crate::task::{Event, Status, Task, Who};

/// What to record once a branch has moved. It is in the journal until then.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub task: TaskCode,
    pub by: Who,
    pub events: Vec<Event>,
}

/// Proof that the landing lock is held, and that no earlier landing is unfinished.
pub(crate) struct LandingLock {
    _lock: Box<dyn Lock>,
}

/// Moves a branch to a commit, and records that it moved.
pub(crate) struct Lander {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) landing: Arc<dyn Landing>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
}

impl Lander {
    /// Finishes a landing that was cut short, unless one is under way. Returns what became of it.
    pub(crate) fn recover(&self) -> Result<Option<String>> {
        if !self.landing.has_journal() {
            return Ok(None);
        }
        let Some(_lock) = self.locks.try_lock(LockKey::Landing)? else {
            return Ok(None);
        };
        Ok(match self.landing.recover()? {
            Recovery::Nothing => None,
            Recovery::Stuck(message) => Some(message),
            Recovery::Landed(receipt) => Some(format!(
                "A merge for task {} was cut short, and is now finished.",
                self.finish_landing(&receipt)?
            )),
        })
    }

    pub(crate) fn lock(&self, watch: &Watch) -> Result<LandingLock> {
        let lock = self
            .locks
            .wait(LockKey::Landing, "Waiting for another merge to land", watch)?;
        watch.tell(Progress::Idle);
        match self.landing.recover()? {
            Recovery::Nothing => {}
            Recovery::Stuck(message) => {
                return Err(PortError::new("landing-unfinished", message).into());
            }
            Recovery::Landed(receipt) => drop(self.finish_landing(&receipt)?),
        }
        Ok(LandingLock { _lock: lock })
    }

    /// Moves `branch` from one commit to the next, and then records `receipt`.
    pub(crate) fn advance(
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
        let advanced = self.landing.advance(Advance {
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
        self.landing.finish()?;
        Ok(receipt.task)
    }

    /// Records a landing, whatever else has happened to the task meanwhile. Doing so twice is harmless.
    pub(crate) fn record_receipt(&self, receipt: &Receipt) -> Result<()> {
        let events = |task: &Task| {
            if task.status() == Status::Accepted {
                Vec::new()
            } else {
                receipt.events.clone()
            }
        };
        let task = self
            .log
            .record(&receipt.task, &receipt.by, |task| Ok(events(task)))?;
        self.log.hand_up_subtasks(&task)
    }

    /// Unless it `must_sign`, the commit is unsigned if the signer needs a person.
    pub(crate) fn commit_merge(&self, commit: NewCommit<'_>, must_sign: bool) -> Result<ObjectId> {
        Ok(match must_sign {
            true => self.git.commit(commit)?,
            false => self.git.commit_unattended(commit)?,
        })
    }
}
