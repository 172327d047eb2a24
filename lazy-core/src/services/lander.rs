//! Moving a branch and recording that it moved, so that a crash in between loses neither.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LockKey, Locks, Progress, TaskLog, Watch};
use crate::base::{BranchName, Result, TaskCode, text, to_json};
use crate::diff::ObjectId;
use crate::ports::{Advance, Advanced, Git, Host, Landing, Lock, NewCommit, PortError, Recovery};
use crate::task::{Event, LandingId, Status, Who};

/// What to record on one task once a branch has moved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TaskEvents {
    pub task: TaskCode,
    pub by: Who,
    pub events: Vec<Event>,
}

/// What the journal holds until a landing is recorded.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Receipt {
    Landing {
        id: LandingId,
        tasks: Vec<TaskEvents>,
    },
    /// As lazy of format 1 wrote it.
    OneTask(TaskEvents),
}

/// A move of a branch to a commit.
pub(crate) struct BranchMove<'a> {
    pub branch: &'a BranchName,
    pub old: &'a ObjectId,
    pub new: &'a ObjectId,
    /// Other branches, each with the commit that it must still be at.
    pub verify: Option<&'a [(&'a BranchName, &'a ObjectId)]>,
    /// Whether git's `reference-transaction` hook runs.
    pub hooks: bool,
}

/// Proof that the landing lock is held, and that no earlier landing is unfinished.
pub(crate) struct LandingLock {
    _lock: Box<dyn Lock>,
}

/// Moves a branch to a commit, and records that it moved.
pub(crate) struct Lander {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) landing: Arc<dyn Landing>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
}

impl Lander {
    /// Finishes an interrupted landing, unless a landing is in progress. Returns a note on the
    /// result.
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
            Recovery::Landed(receipt) => Some(match self.finish_landing(&receipt)?.as_str() {
                "" => "A pull was interrupted, and has now been completed.".into(),
                codes => {
                    format!("A merge for task {codes} was interrupted, and has now been completed.")
                }
            }),
        })
    }

    /// `None` if a landing is in progress, or an interrupted one is unfinished.
    pub(crate) fn try_lock(&self) -> Result<Option<LandingLock>> {
        let lock = self.locks.try_lock(LockKey::Landing)?;
        let lock = lock.filter(|_| !self.landing.has_journal());
        Ok(lock.map(|_lock| LandingLock { _lock }))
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

    /// Moves the branch, and then records the events of each of `tasks`.
    pub(crate) fn advance(
        &self,
        _: &LandingLock,
        to: BranchMove<'_>,
        tasks: Vec<TaskEvents>,
    ) -> Result<Advanced> {
        let BranchMove {
            branch,
            old,
            new,
            verify,
            hooks,
        } = to;
        let reflog = match tasks.is_empty() {
            // Git's own words, by which the history's rules know a pull.
            true => "pull (lazy): Fast-forward".into(),
            false => format!("lazy: merge for task {}", codes(&tasks)),
        };
        let id = LandingId(self.host.secret()?[..16].into());
        let journalled = to_json(&Receipt::Landing { id, tasks });
        let journalled = String::from_utf8_lossy(&journalled).into_owned();
        let advanced = self.landing.advance(Advance {
            branch,
            old,
            new,
            verify: verify.unwrap_or_default(),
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

    /// Returns the codes of its tasks.
    fn finish_landing(&self, journalled: &str) -> Result<String> {
        let receipt: Receipt = serde_json::from_str(journalled).map_err(|error| {
            PortError::new("store-damaged", format!("The journal of the last merge cannot be read ({error}). Finish the merge with the version of lazy that started it."))
        })?;
        let (id, tasks) = match receipt {
            Receipt::Landing { id, tasks } => (Some(id), tasks),
            Receipt::OneTask(task) => (None, vec![task]),
        };
        for task in &tasks {
            self.record(id.as_ref(), task)?;
        }
        self.landing.finish()?;
        Ok(codes(&tasks))
    }

    /// Records a landing, whatever else has happened to the task meanwhile. Doing so twice is
    /// harmless. Work that reached the target without lazy has no `id`.
    pub(crate) fn record(&self, id: Option<&LandingId>, new: &TaskEvents) -> Result<()> {
        let task = self.log.record(&new.task, &new.by, |task| {
            if task.status() == Status::Accepted || id.is_some_and(|id| task.landings.contains(id))
            {
                return Ok(Vec::new());
            }
            let recorded = id.cloned().map(Event::LandingRecorded);
            Ok(new.events.iter().cloned().chain(recorded).collect())
        })?;
        self.log.hand_up_subtasks(&task)
    }

    /// Unless `must_sign` is set, the commit is unsigned if signing would need user input.
    pub(crate) fn commit_merge(&self, commit: NewCommit<'_>, must_sign: bool) -> Result<ObjectId> {
        Ok(match must_sign {
            true => self.git.commit(commit)?,
            false => self.git.commit_unattended(commit)?,
        })
    }
}

fn codes(tasks: &[TaskEvents]) -> String {
    text::list(tasks.iter().map(|it| &it.task), 5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_of_format_1_is_read() {
        let journal = r#"{"task":"t","by":"lazy","events":["set_up"]}"#;
        let Ok(Receipt::OneTask(read)) = serde_json::from_str(journal) else {
            panic!("{journal} was not read");
        };
        assert_eq!((read.task.as_str(), read.events), ("t", vec![Event::SetUp]));
    }
}
