//! Work on other threads, and the job that a person waits for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use lazy_core::{Actor, Cancel, Progress, Project, Watch};
use ratatui::crossterm::event::Event;

use super::app::App;
use crate::ui::failure::Outcome;

/// How much of a command's latest output is kept to be shown.
const LIVE_BYTES: usize = 16 << 10;

/// What the main thread is to do with a result.
type Then = Box<dyn FnOnce(&mut App) -> Outcome + Send>;

pub enum Message {
    Input(Event),
    InputEnded,
    Done(Then),
}

/// A slow use case that is running.
pub struct Job {
    pub title: String,
    pub started: Instant,
    pub cancel: Cancel,
    live: Arc<Mutex<Live>>,
    thread: JoinHandle<()>,
}

/// A job's step, and the end of what that has printed.
#[derive(Default)]
pub struct Live {
    pub step: String,
    pub output: Vec<u8>,
}

impl Job {
    pub fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Live {
    fn follow(&mut self, progress: Progress<'_>) {
        match progress {
            Progress::Step(step) => {
                *self = Self {
                    step: step.into(),
                    output: Vec::new(),
                }
            }
            Progress::Output(bytes) => {
                self.output.extend(bytes);
                self.output
                    .drain(..self.output.len().saturating_sub(LIVE_BYTES));
            }
            _ => {}
        }
    }
}

impl App {
    /// Runs `work` on a thread, and `then` with its result on this one.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Project, &Actor) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Outcome + Send + 'static,
    ) -> JoinHandle<()> {
        let (project, actor, sender) = (
            self.project.clone(),
            self.actor.clone(),
            self.sender.clone(),
        );
        thread::spawn(move || {
            let result = work(&project, &actor);
            // The receiver is gone once the user has quit.
            let _ = sender.send(Message::Done(Box::new(move |app| then(app, result))));
        })
    }

    /// Shows the progress of `work` until it ends, and ignores every key except the one that stops
    /// it.
    pub fn start_job<T: Send + 'static>(
        &mut self,
        title: String,
        work: impl FnOnce(&Project, &Actor, &Watch) -> lazy_core::Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Outcome + Send + 'static,
    ) -> Outcome {
        let (cancel, live) = (Cancel::new(), Arc::<Mutex<Live>>::default());
        let shown = Arc::clone(&live);
        let watch = Watch::default()
            .with_cancel(cancel.clone())
            .with_observer(move |progress| {
                shown
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .follow(progress)
            });
        let thread = self.spawn(
            move |project, actor| work(project, actor, &watch),
            |app, result| {
                app.job = None;
                then(app, result?)
            },
        );
        self.job = Some(Job {
            title,
            started: Instant::now(),
            cancel,
            live,
            thread,
        });
        Ok(())
    }

    /// Stops the job, and waits until its processes are gone and any landing is finished.
    pub fn end_job(&mut self) {
        if let Some(job) = self.job.take() {
            job.cancel.cancel();
            let _ = job.thread.join();
        }
    }
}
