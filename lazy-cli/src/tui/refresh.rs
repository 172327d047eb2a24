//! Keeping the screen up to date from other threads: polling for changes, and colouring code.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lazy_core::internal::frontend::{Highlighting, PollState};
use lazy_core::{Actor, Project};

use super::app::{App, not_here};
use super::task::{Snapshot, Tab};

/// How often the displayed task is polled for changes, and how often the inbox is.
const TASK_POLL: Duration = Duration::from_millis(500);
const INBOX_POLL: Duration = Duration::from_secs(2);

pub struct Background {
    /// Incremented when the screen becomes newer than what a running poll may have read.
    epoch: u64,
    poll_state: Option<PollState>,
    /// `None` while a poll runs.
    next_poll: Option<Instant>,
    is_colouring: bool,
}

impl Background {
    pub fn new() -> Self {
        Self {
            epoch: 0,
            poll_state: None,
            next_poll: Some(Instant::now()),
            is_colouring: false,
        }
    }

    /// Disregards the poll that is running, and has the next one read everything.
    pub fn start_over(&mut self) {
        self.epoch += 1;
        self.poll_state = None;
    }
}

impl App {
    /// Records that the person viewed the code, once a frame has shown some.
    pub fn note_code_shown(&mut self) {
        if let Some(view) = self
            .task
            .as_mut()
            .filter(|view| view.tab == Tab::Changes && !view.is_code_noted)
        {
            view.is_code_noted = true;
            self.project
                .reviews()
                .mark_code_shown(&self.actor, &view.review().outline, None);
        }
    }

    pub fn start_background_work(&mut self) {
        if !self.background.is_colouring {
            self.colour();
        }
        let is_idle = self.job.is_none() && self.opening.is_none();
        let is_due = |due: &mut Instant| is_idle && *due <= Instant::now();
        if self.background.next_poll.take_if(is_due).is_some() {
            match self.task {
                Some(_) => self.poll_task(),
                None => self.poll_inbox(),
            }
        }
    }

    /// Reads on a thread, and applies the result unless the screen has changed meanwhile.
    fn poll<T: Send + 'static>(
        &self,
        every: Duration,
        read: impl FnOnce(&Project, &Actor) -> lazy_core::Result<T> + Send + 'static,
        apply: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let epoch = self.background.epoch;
        self.spawn(read, move |app, result| {
            app.background.next_poll = Some(Instant::now() + every);
            match result {
                _ if app.background.epoch != epoch => {}
                Ok(read) => apply(app, read),
                Err(error) => return Err(not_here(format!("This may be out of date. {error}"))),
            }
            Ok(())
        });
    }

    fn poll_inbox(&self) {
        let all = self.inbox.all;
        self.poll(
            INBOX_POLL,
            move |project, actor| project.tasks().inbox_with_folds(actor, all),
            |app, rows| app.inbox.set(rows),
        );
    }

    fn poll_task(&self) {
        let Some(view) = &self.task else { return };
        let (code, shown, last) = (
            view.code().clone(),
            Arc::clone(view.review()),
            self.background.poll_state.clone(),
        );
        let read = move |project: &Project, actor: &Actor| {
            let poll_state = project.reviews().poll_state(Some(&code))?;
            if Some(&poll_state) == last.as_ref() {
                return Ok(None);
            }
            let snapshot = Snapshot::take(project, actor, &code, Some(&shown.outline))?;
            Ok(Some((
                poll_state,
                project.reviews().jump_links(&snapshot.review.outline)?,
                snapshot,
            )))
        };
        self.poll(TASK_POLL, read, |app, read| {
            if let (Some((poll_state, links, snapshot)), Some(view)) = (read, &mut app.task) {
                app.background.poll_state = Some(poll_state);
                view.update(snapshot, Some(links));
            }
        });
    }

    /// Parses the files that are on the screen without their colour.
    fn colour(&mut self) {
        let Some(changes) = self
            .task
            .as_ref()
            .filter(|view| view.tab == Tab::Changes)
            .map(|view| &view.changes)
        else {
            return;
        };
        let steps: Vec<usize> = changes
            .on_screen
            .clone()
            .filter(|&step| changes.book.lacks_colour(step) && changes.book.is_shown(step))
            .collect();
        if steps.is_empty() {
            return;
        }
        let (source, plan) = (
            changes.book.source.clone(),
            Arc::clone(&changes.book.source.plan),
        );
        self.background.is_colouring = true;
        self.spawn(
            move |_, _| source.excerpts(&steps, Highlighting::Syntax),
            move |app, excerpts| {
                // After a failure the code stays without colour, rather than being requested
                // repeatedly.
                let excerpts = excerpts?;
                app.background.is_colouring = false;
                let book = app.task.as_mut().map(|view| &mut view.changes.book);
                if let Some(book) = book.filter(|book| Arc::ptr_eq(&book.source.plan, &plan)) {
                    excerpts
                        .into_iter()
                        .for_each(|(step, excerpt)| book.add_colour(step, excerpt));
                }
                Ok(())
            },
        );
    }
}
