//! The thread with which a dashboard pulls every few minutes.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use lazy_core::{Cancel, Project, Watch};

use crate::ui::Ui;

/// `lazy.toml` is first read after this long, so that the first page need not wait for git.
const SETTLE: Duration = Duration::from_secs(1);

/// How often `lazy.toml` is read again while it turns pulling off, or cannot be read.
const IDLE: Duration = Duration::from_secs(300);

/// Pulls until it is dropped. Dropping it stops a fetch, and waits for a fast-forward.
pub struct Puller {
    cancel: Cancel,
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Puller {
    pub fn start(project: Project) -> Self {
        let (cancel, (stop, stopped)) = (Cancel::new(), channel());
        let watch = Watch::default().with_cancel(cancel.clone());
        let thread = thread::spawn(move || keep_pulling(&project, &watch, &stopped));
        let running = Some((stop, thread));
        Self { cancel, running }
    }
}

impl Drop for Puller {
    fn drop(&mut self) {
        self.cancel.cancel();
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn keep_pulling(project: &Project, watch: &Watch, stopped: &Receiver<()>) {
    let sleep = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    let (remotes, mut known) = (project.remotes(), Vec::new());
    if !sleep(SETTLE) {
        return;
    }
    loop {
        let interval = remotes.pull_interval().ok().flatten();
        if !sleep(interval.unwrap_or(IDLE)) {
            return;
        }
        if interval.is_none() {
            continue;
        }
        let problems: Vec<String> = match remotes.pull_unattended(watch) {
            Ok(pulled) => {
                pulled.notes().iter().for_each(|note| Ui.note(note));
                pulled.problems()
            }
            Err(error) if error.code() == "interrupted" => return,
            Err(error) => vec![error.to_string()],
        };
        // A machine that stays offline is reported once.
        let new = problems.iter().filter(|problem| !known.contains(*problem));
        new.for_each(|problem| Ui.warn(problem));
        known = problems;
    }
}
