//! The queue in the terminal UI: following it, taking a task out, and sending a refusal on.

use std::time::{Duration, Instant};

use lazy_core::internal::frontend::QueueProgress;
use lazy_core::internal::frontend::text::count;
use lazy_core::{Project, QueueEntry, QueueOutcome, QueueResult, TaskCode};

use super::app::{App, not_here};
use super::dialog::Dialog;
use crate::ui::done;
use crate::ui::failure::Outcome;
use crate::ui::styled::{GREEN, Line, RED};

const POLL: Duration = Duration::from_millis(500);

/// The queue as it was last read.
pub struct QueueView {
    pub entries: Vec<QueueEntry>,
    pub progress: QueueProgress,
    /// The tasks whose results are yet to be announced.
    awaited: Vec<TaskCode>,
    /// `None` while a poll runs.
    next_poll: Option<Instant>,
}

struct Polled {
    entries: Vec<QueueEntry>,
    progress: QueueProgress,
    /// Each awaited task that has left the queue, with its target.
    results: Vec<(TaskCode, String, QueueResult)>,
}

impl QueueView {
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            progress: QueueProgress::default(),
            awaited: Vec::new(),
            next_poll: Some(Instant::now()),
        }
    }

    pub fn has(&self, code: &TaskCode) -> bool {
        self.entries.iter().any(|entry| entry.task() == code)
    }

    pub fn await_result(&mut self, code: &TaskCode) {
        if !self.awaited.contains(code) {
            self.awaited.push(code.clone());
        }
    }
}

fn poll(project: &Project, awaited: Vec<TaskCode>) -> lazy_core::Result<Polled> {
    let queue = project.queue();
    queue.resume()?;
    let (entries, mut results) = (queue.entries()?, Vec::new());
    for code in awaited {
        if entries.iter().all(|entry| *entry.task() != code) {
            let task = project.tasks().task(&code)?;
            let last = task.queue.last.filter(|_| task.queue.entry.is_none());
            results.extend(last.map(|(_, result)| (code, task.target.to_string(), result)));
        }
    }
    Ok(Polled {
        entries,
        progress: queue.progress(),
        results,
    })
}

/// A result is only a line in the footer: a dialog would take the keys of someone who is typing.
fn announce((code, target, result): &(TaskCode, String, QueueResult)) -> Option<Line> {
    Some(match (result.outcome(), result.notes().len()) {
        (QueueOutcome::Cancelled, _) => return None,
        (QueueOutcome::Accepted, 0) => {
            Line::sentence(&done::accept(code, target, result.commit()), GREEN)
        }
        (QueueOutcome::Accepted, notes) => {
            let notes = count(notes, "note");
            Line::sentence(
                &format!("Accepted {code}, with {notes} in `lazy queue`."),
                GREEN,
            )
        }
        _ => Line::sentence(
            &format!("{code} was not accepted. Its report says why."),
            RED,
        ),
    })
}

impl App {
    pub fn follow_queue(&mut self) {
        if self
            .queue
            .next_poll
            .take_if(|due| *due <= Instant::now())
            .is_none()
        {
            return;
        }
        let awaited = self.queue.awaited.clone();
        self.spawn(
            move |project, _| poll(project, awaited),
            |app, polled| {
                let view = &mut app.queue;
                view.next_poll = Some(Instant::now() + POLL);
                let Polled {
                    entries,
                    progress,
                    mut results,
                } = polled.map_err(|error| not_here(error.to_string()))?;
                view.awaited
                    .retain(|code| results.iter().all(|(left, ..)| left != code));
                entries
                    .iter()
                    .for_each(|entry| view.await_result(entry.task()));
                (view.entries, view.progress) = (entries, progress);
                // Of several results, a refusal matters most.
                results.sort_by_key(|(.., result)| result.outcome() == QueueOutcome::Accepted);
                app.flash = results.iter().find_map(announce).or(app.flash.take());
                Ok(())
            },
        );
    }

    pub fn ask_cancel(&mut self, code: TaskCode) -> Outcome {
        if !self
            .project
            .queue()
            .entries()?
            .iter()
            .any(|entry| *entry.task() == code)
        {
            return Err(not_here(format!("{code} is not in the queue.")));
        }
        let dialog = Dialog::message(
            format!("Take {code} out of the queue?"),
            "It stays open, and nothing of it is merged.",
        );
        self.dialog = Some(dialog.with_choice('y', "take it out", move |app| {
            let (code, said) = (code.clone(), format!("Took {code} out of the queue."));
            app.start_job(
                format!("Taking {code} out of the queue"),
                move |project, actor, _| project.queue().cancel(actor, &code),
                |app, ()| {
                    match app.task {
                        Some(_) => app.reload(false)?,
                        None => app.show_inbox()?,
                    }
                    app.done(said, &[])
                },
            )
        }));
        Ok(())
    }

    pub fn send_refusal(&mut self) -> Outcome {
        let review = self.review()?;
        if review.outline.queue_refusal().is_none() {
            return Err(not_here("The queue has not refused this task."));
        }
        let (code, sent) = (
            review.outline.task.code.clone(),
            review.outline.task.code.clone(),
        );
        self.start_job(
            format!("Sending the refusal to the agent of {code}"),
            move |project, actor, watch| project.queue().send_refusal(actor, &code, watch),
            move |app, started| {
                let next = app.open_next(&sent);
                app.done(
                    format!("Started turn {} of {sent}.", started.turn()),
                    started.notes(),
                )
                .and(next)
            },
        )
    }
}
