//! Restoring a worktree after lazy was killed during a check.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LockKey, Locks, TaskLog};
use crate::accept::WorktreeStatus;
use crate::base::{Error, RepoPath, Result, TaskCode, Time, text, to_json};
use crate::config::Config;
use crate::ports::{AgentRunner, Lock, Process, Restored, Worktrees};
use crate::task::Event;

/// What a later command needs to distinguish the files of a killed check from the task's work.
#[derive(Serialize, Deserialize)]
pub(crate) struct Memo {
    untracked_work: Vec<RepoPath>,
    /// When the check would have timed out, in seconds since the epoch.
    deadline: u64,
}

impl Memo {
    pub(crate) fn new(now: Time, place: &WorktreeStatus, config: &Config) -> Self {
        let now = now.0 / 1000;
        Self {
            untracked_work: place.uncommitted.untracked.clone(),
            deadline: now + config.accept_check_timeout().as_secs(),
        }
    }

    pub(crate) fn to_json(&self) -> String {
        String::from_utf8_lossy(&to_json(self)).into_owned()
    }
}

/// The result of restoring the worktrees that killed checks left.
#[derive(Default)]
pub(crate) struct Recovered {
    pub notes: Vec<String>,
    pub failures: BTreeMap<TaskCode, Error>,
}

/// Restores the worktrees that killed checks left.
pub(crate) struct CheckRecovery {
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) process: Arc<dyn Process>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
}

impl CheckRecovery {
    /// If this process is killed while the guard is held, its worktrees are restored immediately.
    pub(crate) fn restore_if_killed(&self) -> Result<Option<Box<dyn Lock>>> {
        let checkouts = self.worktrees.list()?;
        let main = checkouts.first();
        Ok(main.and_then(|main| self.process.recover_if_killed(&main.path)))
    }

    /// Waits for any other command that is already restoring them.
    pub(crate) fn recover(&self) -> Result<Recovered> {
        let mut recovered = Recovered::default();
        if !self.worktrees.has_prepared() {
            return Ok(recovered);
        }
        let _lock = self.locks.lock(LockKey::CheckRecovery)?;
        let failures = self.worktrees.restore_abandoned(&mut |restored, code| {
            recovered.notes.extend(self.log_restored(code, restored));
            // Unrecorded files count as the task's work, which loses nothing.
            let _ = self.record_killed_files(code, restored);
        });
        for (code, error) in failures {
            recovered.notes.push(error.message.clone());
            recovered.failures.insert(code, error.into());
        }
        Ok(recovered)
    }

    /// Reports where the files that could not stay in the worktree were saved. Also writes that to
    /// the task's log, since nobody may be watching.
    pub(crate) fn log_restored(&self, code: &TaskCode, restored: &Restored) -> Vec<String> {
        let saved = restored.saved.iter().map(|commit| {
            format!("The worktree of task {code} was edited while the merge was checked out there for the check. The edits are saved as refs/lazy/{code}/{commit}")
        });
        let trash = restored.trash.iter().map(|trash| {
            let checkout = text::visible_line(restored.checkout.as_str());
            format!("Files that were written in {checkout} during the check would have been overwritten by the task's files, and are kept for 14 days in {trash}")
        });
        let notes: Vec<String> = saved.chain(trash).collect();
        (notes.iter()).for_each(|note| self.agent_runner.log(code, note));
        notes
    }

    /// Records the untracked files that appeared during a killed check as not the task's work.
    fn record_killed_files(&self, code: &TaskCode, restored: &Restored) -> Result<()> {
        let (worktrees, checkout) = (&self.worktrees, &restored.checkout);
        let memo = serde_json::from_str::<Memo>(&restored.memo);
        // If the worktree is gone, there is nothing to record.
        let (Ok(memo), Ok(mut uncommitted)) = (memo, worktrees.uncommitted(checkout)) else {
            return Ok(());
        };
        uncommitted.disregard(&memo.untracked_work);
        let mut made = worktrees.stamps(checkout, &uncommitted.untracked)?;
        made.retain(|_, stamp| stamp.modified.0 <= memo.deadline as i64);
        if made != self.log.load(code)?.generated {
            self.log.note(code, Event::FilesGenerated(made))?;
        }
        Ok(())
    }
}
