//! The supervisor as a process: launching one, and finding it again.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::TaskCode;
use lazy_core::internal::adapter::{Lock, PortError, PortResult, Time};
use rustix::process::{Pid, Signal, kill_process};

use super::unusable;
use crate::adapters::host::time_of;
use crate::adapters::process::{SUPERVISOR_VERB, detach, wait_until};

/// Well over the longest that a supervisor takes to end its agent and commit its work.
const PATIENCE: Duration = Duration::from_secs(30);

/// How often a supervisor shows that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(1);

pub fn launch(
    program: &Utf8Path,
    repository: &Utf8Path,
    task: &TaskCode,
    turn: usize,
    kind: Option<&str>,
) -> PortResult<()> {
    let args = [SUPERVISOR_VERB, task.as_str(), &turn.to_string()];
    let args = Vec::from_iter(args.into_iter().chain(kind));
    detach(program, repository, &args).map_err(|said| {
        PortError::new(
            "supervisor-failed",
            format!("The turn's supervisor did not start. {said}"),
        )
    })
}

/// A file that holds the pid of a task's supervisor, which keeps it locked. The lock is released
/// when the process exits, so the pid in a locked file is never that of an unrelated process. The
/// file's modification time is when it was last held.
pub struct PidFile(Utf8PathBuf);

struct Held {
    _file: File,
    /// Dropping it stops the heartbeat.
    _alive: Sender<()>,
}

impl Lock for Held {}

impl PidFile {
    pub fn of(home: &Utf8Path) -> Self {
        Self(home.join("supervisor"))
    }

    pub fn take(&self) -> PortResult<Box<dyn Lock>> {
        let take = || {
            let mut file = File::options().append(true).create(true).open(&self.0)?;
            file.lock()?;
            file.set_len(0)?;
            file.write_all(std::process::id().to_string().as_bytes())?;
            Ok(file)
        };
        let file = take().map_err(|error| unusable(&self.0, &error))?;
        let (path, (alive, held)) = (self.0.clone(), mpsc::channel());
        thread::spawn(move || {
            while held.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            }
        });
        Ok(Box::new(Held {
            _file: file,
            _alive: alive,
        }))
    }

    pub fn last_held(&self) -> Option<Time> {
        let modified = self.0.metadata().and_then(|file| file.modified());
        modified.ok().map(time_of)
    }

    pub fn is_held(&self) -> PortResult<bool> {
        // Take a shared lock, so that two readers do not mistake each other for the supervisor.
        let looked = File::open(&self.0).and_then(|file| match file.try_lock_shared() {
            Ok(()) => file.unlock().map(|()| false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(error),
        });
        match looked {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            looked => looked.map_err(|error| unusable(&self.0, &error)),
        }
    }

    /// Ends the supervisor. Returns whether there was one.
    pub fn stop_supervisor(&self) -> PortResult<bool> {
        if !self.is_held()? {
            return Ok(false);
        }
        let written = fs::read_to_string(&self.0).unwrap_or_default();
        let pid = written
            .parse()
            .ok()
            .filter(|&pid| pid > 1)
            .and_then(Pid::from_raw);
        let ends_on = |signals: &[Signal]| {
            let sent = |&signal| pid.is_some_and(|pid| kill_process(pid, signal).is_ok());
            let patience = match signals.iter().all(sent) {
                true => PATIENCE,
                false => Duration::ZERO,
            };
            let pause = &mut || thread::sleep(Duration::from_millis(10));
            wait_until(patience, pause, || self.is_held() == Ok(false))
        };
        if ends_on(&[Signal::TERM, Signal::CONT]) || ends_on(&[Signal::KILL]) {
            return Ok(true);
        }
        let message = format!(
            "The task's supervisor, process {written}, could not be stopped. If another user \
             started it, ask them to run `lazy stop`."
        );
        Err(PortError::new("supervisor-failed", message))
    }
}
