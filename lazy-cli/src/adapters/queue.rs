//! The `QueueWorker` port: a detached `lazy`, and a log file that other processes read.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};
use std::thread;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{PortError, PortResult, QueueWorker, WorkerLog, text};

use super::process::detach;

/// The first argument that makes the `lazy` program the queue's worker.
pub const QUEUE_VERB: &str = "__queue";

/// How much of a step's output a reader gets.
const TAIL_BYTES: u64 = 16 << 10;

/// A longer log starts over. The task's record of the run has both ends of the output.
const LOG_BYTES: u64 = 4 << 20;

pub struct QueueProcess {
    program: Option<Utf8PathBuf>,
    repository: Utf8PathBuf,
    /// The step on one line, then its output.
    path: Utf8PathBuf,
    /// The log that this process writes, and its step.
    open: Mutex<Option<(File, String)>>,
}

impl QueueProcess {
    pub fn new(program: Option<Utf8PathBuf>, repository: &Utf8Path, state_dir: &Utf8Path) -> Self {
        Self {
            program,
            repository: repository.into(),
            path: state_dir.join("queue.log"),
            open: Mutex::default(),
        }
    }

    /// Replaces the log whole, so that no reader sees half of a step's name.
    fn create(&self, step: &str) -> io::Result<(File, String)> {
        let draft = self.path.with_extension("draft");
        let mut file = File::create(&draft)?;
        file.write_all(format!("{}\n", text::visible_line(step)).as_bytes())?;
        fs::rename(draft, &self.path)?;
        Ok((file, step.into()))
    }

    fn read(&self) -> io::Result<WorkerLog> {
        let (mut file, mut step, mut tail) = (
            BufReader::new(File::open(&self.path)?),
            String::new(),
            Vec::new(),
        );
        let start = file.read_line(&mut step)? as u64;
        let end = file.get_ref().metadata()?.len().max(start);
        let from = file.seek(SeekFrom::Start(end.saturating_sub(TAIL_BYTES).max(start)))?;
        file.take(end - from).read_to_end(&mut tail)?;
        Ok(WorkerLog {
            step: step.trim_end().into(),
            tail,
            len: end - start,
        })
    }
}

impl QueueWorker for QueueProcess {
    fn start(&self, in_this_process: Box<dyn FnOnce() + Send>) -> PortResult<()> {
        let started = match &self.program {
            Some(program) => detach(program, &self.repository, &[QUEUE_VERB]),
            None => (thread::Builder::new().spawn(in_this_process).map(drop))
                .map_err(|error| error.to_string()),
        };
        started.map_err(|cause| {
            let message = format!(
                "The queue's worker did not start. Its tasks stay queued, and the next command tries again. {cause}"
            );
            PortError::new("worker-failed", message)
        })
    }

    fn begin_step(&self, step: &str) {
        *self.open.lock().unwrap_or_else(PoisonError::into_inner) = self.create(step).ok();
    }

    fn append(&self, output: &[u8]) {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((file, step)) = open.as_mut()
            && file.stream_position().is_ok_and(|len| len > LOG_BYTES)
        {
            *open = self.create(step).ok();
        }
        if let Some((file, _)) = open.as_mut() {
            let _ = file.write_all(output);
        }
    }

    fn read_log(&self) -> WorkerLog {
        self.read().unwrap_or_default()
    }
}
