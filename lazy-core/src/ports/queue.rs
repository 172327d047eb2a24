//! The process that works through the queue.

use super::PortResult;

/// What the queue's worker is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkerLog {
    /// One line for a person. It is empty between steps.
    pub step: String,
    /// The end of what the step has printed.
    pub tail: Vec<u8>,
    /// How many bytes the log holds, `tail` included.
    pub len: u64,
}

/// Starts the queue's worker, and lets other processes follow it. A write to the log cannot fail,
/// since no task should be refused for want of it.
pub trait QueueWorker: Send + Sync {
    /// Starts a detached worker, and returns once it has tried to take its lock. Without a `lazy`
    /// program to start, it runs `in_this_process` on a thread.
    fn start(&self, in_this_process: Box<dyn FnOnce() + Send>) -> PortResult<()>;

    /// Empties the log, and names the step whose output follows.
    fn begin_step(&self, step: &str);

    fn append(&self, output: &[u8]);

    fn read_log(&self) -> WorkerLog;
}
