//! Calls that would outlast the client's timeout. They go on, and `lazy_result` fetches the answer.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use lazy_core::Cancel;
use rmcp::model::ContentBlock;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::answer::{Answer, Refusal, Text, done};

const POLL: Duration = Duration::from_millis(25);

type Blocks = Vec<ContentBlock>;

/// One call of a tool.
#[derive(Debug, Default)]
pub struct Job {
    pub tool: &'static str,
    pub arguments: Map<String, Value>,
    pub cancel: Cancel,
    /// What it is doing.
    pub step: Mutex<String>,
    /// The result, or the text of the refusal.
    pub answer: OnceLock<Result<Blocks, String>>,
}

/// A call is not finished yet. Any tool can answer with this in place of its own result.
#[derive(Serialize, JsonSchema)]
pub struct Running {
    /// Always true.
    running: bool,
    /// What to pass to lazy_result.
    call_id: usize,
    /// What the call is doing.
    step: String,
    /// How to wait for it.
    note: String,
}

/// A server's slow calls. A call's id is its place in the list, from 1.
#[derive(Clone, Debug, Default)]
pub struct Background(Arc<Mutex<Vec<Arc<Job>>>>);

impl Background {
    /// Keeps `job`, and returns what its caller is told for now.
    pub fn add(&self, job: Arc<Job>) -> Answer<Blocks> {
        let mut jobs = locked(&self.0);
        jobs.push(job.clone());
        job.running(jobs.len())
    }

    /// The answer to a call that repeats an unfinished one, so that the work is not done twice.
    pub fn repeated(&self, call: &Job) -> Option<Answer<Blocks>> {
        let is_same = |job: &Job| job.tool == call.tool && job.arguments == call.arguments;
        let jobs = locked(&self.0);
        let at = (jobs.iter()).position(|job| job.answer.get().is_none() && is_same(job))?;
        Some(jobs[at].running(at + 1))
    }

    /// The answer of the call `id`, or that it is still running once `patience` is over.
    pub fn wait(&self, id: usize, patience: Duration, cancel: &Cancel) -> Answer<Blocks> {
        let job = locked(&self.0).get(id.wrapping_sub(1)).cloned();
        let job = job.ok_or_else(|| {
            Refusal(format!(
                "There is no call {id}. A call is stopped when its MCP server ends, so see with \
                 lazy_show what it did, and make it again if need be."
            ))
        })?;
        let started = Instant::now();
        while job.answer.get().is_none() && started.elapsed() < patience && !cancel.is_cancelled() {
            thread::sleep(POLL);
        }
        match job.answer.get() {
            Some(answer) => answer.clone().map_err(Refusal),
            None => job.running(id),
        }
    }

    pub fn cancel_all(&self) {
        locked(&self.0).iter().for_each(|job| job.cancel.cancel());
    }
}

impl Job {
    fn running(&self, call_id: usize) -> Answer<Blocks> {
        let note = format!(
            "{} is not finished, and goes on in the background. Call lazy_result with call_id \
             {call_id} to wait for its result. Do not end your turn before that, which would stop it.",
            self.tool
        );
        let step = locked(&self.step).clone();
        done(Running {
            running: true,
            call_id,
            step,
            note,
        })
        .map(Text::into_blocks)
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a tool needs in order to wait.
pub struct Waiting {
    pub background: Background,
    /// The longest that a call may take.
    pub patience: Duration,
    pub cancel: Cancel,
}
