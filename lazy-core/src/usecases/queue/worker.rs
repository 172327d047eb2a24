//! The worker: it takes one batch after another until the queue is empty.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::Queue;
use super::batch::{Batch, Request};
use super::forge::CiWaits;
use crate::accept::{Planner, Waiting};
use crate::base::{BranchName, Result, TaskCode, text};
use crate::check::CheckKey;
use crate::diff::ObjectId;
use crate::ports::{Lock, Rows};
use crate::services::{GateRun, LockKey, Progress, Watch};
use crate::task::{Event, Override, QueueEvent, QueueResult, Who};
use crate::view::QueueEntry;

/// How long the worker sleeps while every queued task is in use by another command.
const PAUSE: Duration = Duration::from_millis(100);

/// The same while a task waits for CI, which may take hours.
const CI_PAUSE: Duration = Duration::from_millis(500);

type TaskLocks = Vec<Box<dyn Lock>>;

/// What a worker keeps from one batch to the next. None of it is needed after a crash.
#[derive(Default)]
pub(super) struct Memory {
    pub planner: Planner,
    /// The last run of the gates on a prefix, by the number of the request that the prefix ends with.
    /// A task that is queued again has a new number, and so is checked again.
    pub runs: HashMap<u64, GateRun>,
    /// The batch's temporary commits, oldest first, each with its tree and parents. Reusing them keeps
    /// what is cached valid.
    pub commits: Vec<((ObjectId, Vec<ObjectId>), ObjectId)>,
    /// The last run of the check on a target by itself, and whether it failed.
    pub target: Option<(CheckKey, bool)>,
    pub ci: CiWaits,
    /// The requests for which this worker has recorded [`QueueEvent::Taken`].
    taken: HashSet<(TaskCode, u64)>,
}

impl Queue {
    /// Starts a worker if tasks are queued and none is running, as after a crash or a restart.
    pub fn resume(&self) -> Result<()> {
        // Whoever finds the lock free must start a worker: another may have failed to take it just now.
        if self.is_empty()? || self.locks.try_lock(LockKey::QueueWorker)?.is_none() {
            return Ok(());
        }
        self.store.require_writable()?;
        let queue = self.clone();
        // An error leaves the tasks in the queue, and the next call starts another worker.
        let work = move || drop(queue.work(|| {}, &Watch::default()));
        Ok(self.queue_worker.start(Box::new(work))?)
    }

    /// Works through the queue, unless another worker does. It calls `started` once it knows which.
    #[doc(hidden)]
    pub fn work(&self, started: impl FnOnce(), watch: &Watch) -> Result<()> {
        let mut lock = self.locks.try_lock(LockKey::QueueWorker)?;
        started();
        while let Some(held) = lock.take() {
            let worked = self.work_until_empty(watch);
            self.queue_worker.begin_step("");
            drop(held);
            worked?;
            // A command that queued a task just now found the lock held, and started no worker.
            if !self.is_empty()? {
                lock = self.locks.try_lock(LockKey::QueueWorker)?;
            }
        }
        Ok(())
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(self.store.rows(Rows::InQueue)?.is_empty())
    }

    fn work_until_empty(&self, watch: &Watch) -> Result<()> {
        let mut memory = Memory::default();
        loop {
            watch.proceed()?;
            let entries = QueueEntry::all(self.store.rows(Rows::InQueue)?);
            if entries.is_empty() {
                return Ok(());
            }
            let numbers =
                HashSet::<u64>::from_iter(entries.iter().map(|it| it.in_queue.request.number));
            memory.runs.retain(|number, _| numbers.contains(number));
            memory.ci.retain(|number| numbers.contains(number));
            let (requests, locks) = self.take_batch(&entries, &mut memory)?;
            if requests.is_empty() {
                let held = entries
                    .iter()
                    .filter(|it| memory.ci.holds(it, self.host.now()));
                let (waiting, pause) = match text::list(held.map(QueueEntry::task), 3).as_str() {
                    "" => (
                        format!("another command on task {}", entries[0].task()),
                        PAUSE,
                    ),
                    tasks => (format!("the CI of task {tasks}"), CI_PAUSE),
                };
                self.queue_worker
                    .begin_step(&format!("Waiting for {waiting}"));
                self.host.sleep(pause);
                continue;
            }
            memory.commits.clear();
            Batch::run(self, &requests, locks, &mut memory, watch)?;
        }
    }

    /// The next batch, with the lock of each of its tasks. Waiting for one while it holds another
    /// could deadlock, so it leaves out a task that is in use.
    fn take_batch(
        &self,
        entries: &[QueueEntry],
        memory: &mut Memory,
    ) -> Result<(Vec<Request>, TaskLocks)> {
        let now = self.host.now();
        let is_held = |entry: &QueueEntry| memory.ci.holds(entry, now);
        let lands_alone = |entry: &QueueEntry| {
            let request = &entry.in_queue.request;
            let through_forge = entry.row.pull_request.is_some() && request.push != Some(false);
            let skips_check = (request.overrides.iter())
                .any(|given| matches!(given, Override::AllowBroken | Override::LeaveUncommitted));
            // A task that waits for CI must not split the batch of the others.
            (through_forge || skips_check) && !is_held(entry)
        };
        let waiting = Vec::from_iter(entries.iter().map(|entry| Waiting {
            target: &entry.row.target,
            branch: entry.row.branch.as_ref(),
            lands_alone: lands_alone(entry),
        }));
        // If lazy.toml cannot be read, each task is refused for that.
        let most = |target: &BranchName| {
            (self.configs.settings(Some(target))).map_or(1, |it| it.config.queue_batch())
        };
        let mut locks = Vec::new();
        let batch = memory.planner.next_batch(&waiting, most, |at| {
            let entry = &entries[at];
            let request = &entry.in_queue.request;
            if is_held(entry) {
                return Ok(false);
            }
            match self.access.try_lock_task(entry.task()) {
                Ok(lock) => Ok(lock.map(|lock| locks.push(lock)).is_some()),
                Err(error) => {
                    let result = QueueResult::of_error(&error, entry.task(), &request.head);
                    self.leave(entry.task(), request.number, result)
                        .map(|()| false)
                }
            }
        })?;
        for entry in batch.iter().map(|&at| &entries[at]) {
            let number = entry.in_queue.request.number;
            if memory.taken.insert((entry.task().clone(), number)) {
                self.log.record(entry.task(), &Who::Lazy, |task| {
                    let taken = task
                        .queue
                        .numbered(number)
                        .map(|_| Event::Queue(QueueEvent::Taken));
                    Ok(Vec::from_iter(taken))
                })?;
            }
        }
        Ok((
            batch
                .into_iter()
                .map(|at| Request::of(&entries[at]))
                .collect(),
            locks,
        ))
    }

    /// `watch`, with its progress written to the worker's log. Each step names the tasks it is for.
    pub(super) fn logged(
        &self,
        watch: &Watch,
        tasks: impl IntoIterator<Item: std::fmt::Display>,
    ) -> Watch {
        let (log, tasks) = (Arc::clone(&self.queue_worker), text::list(tasks, 3));
        watch.clone().with_observer(move |progress| match progress {
            Progress::Step(step) => log.begin_step(&format!("{step} (for {tasks})")),
            Progress::Output(bytes) => log.append(bytes),
            Progress::Warning(text) => log.append(format!("{text}\n").as_bytes()),
            Progress::Idle => {}
        })
    }
}
