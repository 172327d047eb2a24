//! Opening a task. Its report is shown at once, while its change is counted and evaluated.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use lazy_cli::adapters::process::wait_until;
use lazy_core::TaskCode;
use lazy_core::internal::frontend::Outline;
use ratatui::crossterm::event::Event;

use super::app::App;
use super::task::{Snapshot, TaskView};
use super::work::Message;
use crate::ui::failure::Outcome;
use crate::ui::styled::{Line, YELLOW};

/// A task that loads within this time is drawn once, rather than first without its counts.
const GRACE: Duration = Duration::from_millis(30);

pub struct Opening {
    pub outline: Arc<Outline>,
    /// Keys that wait for the review, since what they do depends on it.
    pub held: Vec<Event>,
}

impl App {
    pub fn open(&mut self, code: &TaskCode) -> Outcome {
        let outline = Arc::new(self.project.reviews().outline(code)?);
        let (mut to_read, opened) = (Outline::clone(&outline), Arc::clone(&outline));
        let reading = self.spawn(
            move |project, actor| {
                // The first poll finds the folds, if they are not known yet.
                project.reviews().fold_if_known(&mut to_read);
                Snapshot::of(project, actor, to_read)
            },
            move |app, snapshot| {
                let is_wanted = |opening: &mut Opening| Arc::ptr_eq(&opening.outline, &opened);
                match app.opening.take_if(is_wanted) {
                    Some(opening) => app.finish_opening(snapshot, opening.held),
                    None => Ok(()),
                }
            },
        );
        let held = Vec::new();
        (self.task, self.opening) = (None, Some(Opening { outline, held }));
        let pause = &mut || thread::sleep(Duration::from_millis(1));
        wait_until(GRACE, pause, || reading.is_finished());
        Ok(())
    }

    /// Opens the first task other than `done` that waits for a person, else the inbox.
    pub fn open_next(&mut self, done: &TaskCode) -> Outcome {
        self.show_inbox()?;
        let waiting = self
            .inbox
            .rows
            .iter()
            .filter(|row| row.bucket.waits_for_person());
        let next = waiting
            .map(|row| row.task.code.clone())
            .find(|code| code != done);
        next.map_or(Ok(()), |code| self.open(&code))
    }

    fn finish_opening(
        &mut self,
        snapshot: lazy_core::Result<Snapshot>,
        held: Vec<Event>,
    ) -> Outcome {
        let snapshot = snapshot?;
        self.project
            .reviews()
            .mark_shown(&self.actor, &snapshot.review.outline);
        if snapshot.review.verdict.unseen_changes().is_some() {
            let changed =
                "This task has changes that you have not seen. `u` shows only what is unread.";
            self.flash.get_or_insert(Line::sentence(changed, YELLOW));
        }
        self.task = Some(TaskView::new(self.project.clone(), snapshot, self.theme));
        self.background.start_over();
        for event in held {
            self.receive(Message::Input(event));
        }
        Ok(())
    }
}
