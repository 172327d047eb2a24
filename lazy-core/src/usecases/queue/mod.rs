//! The queue: accepts that a background worker checks in batches and lands.
//!
//! The queue is stored as events of its tasks. `add`, `status` and `feedback` serve the frontends.
//! `worker` takes one `batch` after another, which `merging` merges and `landing` lands.

mod add;
mod batch;
mod feedback;
mod forge;
mod landing;
mod merging;
mod results;
mod standing;
mod status;
mod target;
mod worker;

use std::sync::Arc;

use super::{Accepts, Agents};
use crate::base::{Coded, Explanation, Remedy, TaskCode};
use crate::ports::{Git, Host, QueueWorker, Store};
use crate::services::{
    Access, Branches, Changes, Cleanup, Configs, GateRunner, Lander, Locks, Merges, Notifier,
    TaskLog,
};

/// Accepts tasks in the background, with one run of the check for many.
/// [`Project::queue`](crate::Project::queue) gives it.
///
/// The worker is a process of its own if the project was opened with a `lazy` program, and else a
/// thread of yours. If your program exits first, the tasks stay queued until it is resumed.
///
/// ```
/// use lazy_core::{AcceptOptions, Actor, QueueOutcome, Watch};
///
/// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
/// let task = "fix-parser".parse()?;
/// if project.queue().add(&Actor::Owner, &task, &AcceptOptions::default())?.passes() {
///     let result = project.queue().wait(&task, &Watch::default())?;
///     let landed = result.outcome() == QueueOutcome::Accepted;
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Queue {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) queue_worker: Arc<dyn QueueWorker>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) notifier: Arc<Notifier>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) cleanup: Arc<Cleanup>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) gate_runner: Arc<GateRunner>,
    pub(crate) access: Arc<Access>,
    pub(crate) accepts: Arc<Accepts>,
    pub(crate) agents: Arc<Agents>,
}

#[derive(Debug, thiserror::Error)]
enum QueueError {
    #[error("Task {0} is not in the queue. `lazy queue` shows what is, and the recent results.")]
    NotQueued(TaskCode),
    #[error(
        "Task {0} got another target just now, and was not queued. Read it again with `lazy show {0}`."
    )]
    Retargeted(TaskCode),
    #[error(
        "The queue has no refusal of task {0} that its agent can fix. `lazy show {0}` shows its state."
    )]
    NoRefusal(TaskCode),
    #[error(
        "The queue's worker was stopped {1} times while it had task {0}, so the task was taken out. \
         `lazy accept {0}` runs the same steps in the foreground."
    )]
    WorkerKeptStopping(TaskCode, usize),
}

impl Coded for QueueError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotQueued(_) => "not-queued",
            Self::Retargeted(_) => "interrupted",
            Self::NoRefusal(_) => "no-refusal",
            Self::WorkerKeptStopping(..) => "worker-failed",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::NotQueued(task) => Explanation::new(format!("Task {task} is not in the queue.")).offering(Remedy::SeeTask, task),
            Self::Retargeted(task) => Explanation::new(format!("Task {task} got another target just now, and was not queued."))
                .offering(Remedy::ReadChanges, task),
            Self::NoRefusal(task) => Explanation::new(format!("The queue has no refusal of task {task} that its agent can fix.")),
            Self::WorkerKeptStopping(task, times) => Explanation::new(format!(
                "The queue's worker was stopped {times} times while it had task {task}, so the task was taken out."
            ))
            .advising("Find what stops it, such as a check that runs out of memory, then accept again.")
            .offering(Remedy::RunCheck, task),
        })
    }
}
