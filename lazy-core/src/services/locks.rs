//! The locks that serialize concurrent lazy commands.

use std::sync::Arc;
use std::time::Duration;

use super::{Progress, Watch};
use crate::base::{BranchName, Result, TaskCode};
use crate::diff::Digest;
use crate::ports::{Host, Lock};

/// A lock of the repository. To avoid a deadlock, take locks in the order of this list.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LockKey<'a> {
    /// Held by a dashboard until it has recorded its URL.
    DashboardStart,
    /// Held by the dashboard that serves.
    Dashboard,
    Members,
    /// Held by the worker that runs the queue.
    QueueWorker,
    /// Held from the end of a turn until its evidence is in, which the turn's review waits for.
    BeforeReview(&'a TaskCode),
    /// Held by the evidence runs that follow a turn, so that only one task's are under way.
    BackgroundRun,
    /// Held while a branch is linked to a task.
    Link,
    /// Held while one of the task's raised items is decided.
    Raised(&'a TaskCode),
    /// Held by a command that waits for the task. Holding it cancels the task's accept or check.
    Stop(&'a TaskCode),
    /// Held while the task is checked, accepted, synced or ended. A parent's lock is taken first.
    Task(&'a TaskCode),
    /// Held by a command that waits for the task's evidence runs. It stops them.
    StopEvidence(&'a TaskCode),
    /// Held while the check runs with the target's tests or code. It is taken under `Task`.
    Evidence(&'a TaskCode),
    Retarget,
    /// Held while the task's branch is created. A subtask's lock is taken first.
    Branch(&'a TaskCode),
    /// Held by an accept that has passed a check on this target, so that such accepts take turns.
    Target(&'a BranchName),
    /// Held while a branch moves.
    Landing,
    /// Held from the start of the task's turn until its supervisor has registered.
    Launch(&'a TaskCode),
    /// Held while a waiting turn takes a free agent.
    FreeAgent,
    /// Held while a review or a question of the task is launched or ended.
    Consultation(&'a TaskCode),
    /// Held while the worktrees of killed checks are restored.
    CheckRecovery,
}

impl LockKey<'_> {
    /// An older lazy may be running at the same time, so these names never change.
    fn name(self) -> String {
        match self {
            Self::DashboardStart => "dashboard-start".into(),
            Self::Dashboard => "dashboard".into(),
            Self::Members => "members".into(),
            Self::QueueWorker => "queue-worker".into(),
            Self::BackgroundRun => "background-run".into(),
            Self::BeforeReview(code) => format!("before-review-{code}"),
            Self::Consultation(code) => format!("consultation-{code}"),
            Self::Link => "link".into(),
            Self::Raised(code) => format!("raised-{code}"),
            Self::Stop(code) => format!("stop-{code}"),
            Self::Task(code) => format!("task-{code}"),
            Self::StopEvidence(code) => format!("end-evidence-{code}"),
            Self::Evidence(code) => format!("evidence-{code}"),
            Self::Retarget => "retarget".into(),
            Self::Branch(code) => format!("branch-{code}"),
            Self::Target(target) => format!("queue-{}", Digest::of(target.as_str().as_bytes())),
            Self::Landing => "landing".into(),
            Self::Launch(code) => format!("launch-{code}"),
            Self::FreeAgent => "free-agent".into(),
            Self::CheckRecovery => "check-recovery".into(),
        }
    }
}

/// Takes the repository's locks.
pub(crate) struct Locks {
    pub(crate) host: Arc<dyn Host>,
}

impl Locks {
    pub(crate) fn lock(&self, key: LockKey<'_>) -> Result<Box<dyn Lock>> {
        Ok(self.host.lock(&key.name())?)
    }

    /// `None` if a process or a thread holds it.
    pub(crate) fn try_lock(&self, key: LockKey<'_>) -> Result<Option<Box<dyn Lock>>> {
        Ok(self.host.try_lock(&key.name())?)
    }

    /// Like [`Self::lock`], but reports `waiting` to `watch`, and can be cancelled.
    pub(crate) fn wait(
        &self,
        key: LockKey<'_>,
        waiting: &str,
        watch: &Watch,
    ) -> Result<Box<dyn Lock>> {
        let mut told = false;
        loop {
            if let Some(lock) = self.try_lock(key)? {
                return Ok(lock);
            }
            if !std::mem::replace(&mut told, true) {
                watch.tell(Progress::Step(waiting));
            }
            watch.proceed()?;
            self.host.sleep(Duration::from_millis(25));
        }
    }
}
