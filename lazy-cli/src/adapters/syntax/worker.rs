//! One long-lived thread that runs jobs in turn.

use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use std::thread;

type Job = Box<dyn FnOnce() + Send>;

/// The thread starts with the first job, and ends when this is dropped.
#[derive(Default)]
pub(super) struct Worker(OnceLock<Sender<Job>>);

impl Worker {
    /// Waits for the result of `job`. There is none if the thread has panicked.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let jobs = self.0.get_or_init(|| {
            let (jobs, queue) = channel::<Job>();
            thread::spawn(move || queue.into_iter().for_each(|job| job()));
            jobs
        });
        let (answer, answered) = channel();
        jobs.send(Box::new(move || drop(answer.send(job())))).ok()?;
        answered.recv().ok()
    }
}
