//! The terminal UI's state, and going between the inbox and a task.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use lazy_core::internal::frontend::{InboxRow, Review};
use lazy_core::{Actor, Project};

use super::cursor::Pane;
use super::dialog::Dialog;
use super::opening::Opening;
use super::queue::QueueView;
use super::refresh::Background;
use super::task::{Snapshot, TaskView};
use super::work::{Job, Message};
use crate::session::Session;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::styled::{GREEN, Line, YELLOW};
use crate::ui::{Page, Theme, inbox};

pub struct App {
    pub project: Project,
    pub actor: Actor,
    pub inbox: Inbox,
    /// The open task. While it is set, it is shown instead of the inbox.
    pub task: Option<TaskView>,
    /// A task that is still loading.
    pub opening: Option<Opening>,
    pub dialog: Option<Dialog>,
    pub job: Option<Job>,
    /// The result of the last key press.
    pub flash: Option<Line>,
    pub background: Background,
    pub queue: QueueView,
    /// How other threads reach this one.
    pub sender: Sender<Message>,
    /// How many lines of the inbox or the task were last displayed.
    pub height: usize,
    pub is_over: bool,
    pub theme: Theme,
}

#[derive(Default)]
pub struct Inbox {
    pub rows: Vec<InboxRow>,
    pub pane: Pane,
    /// Whether the inbox includes ended tasks.
    pub all: bool,
    pub width: usize,
}

impl Inbox {
    pub fn set(&mut self, rows: Vec<InboxRow>) {
        self.rows = rows;
        self.lay_out();
    }

    pub fn lay_out(&mut self) {
        let width = self.width.max(20);
        let mut page = Page::new(Some(width));
        match self.rows.is_empty() {
            true => page.message(inbox::EMPTY),
            false => inbox::draw(&mut page, &self.rows),
        }
        self.pane.set(page.lines, width);
        self.pane.snap();
    }
}

/// A key does not apply where the cursor is.
pub fn not_here(why: impl Into<String>) -> Failure {
    Failure::Usage(why.into())
}

impl App {
    pub fn new(session: Session, theme: Theme, sender: Sender<Message>) -> Self {
        Self {
            project: session.project,
            actor: session.actor,
            inbox: Inbox::default(),
            task: None,
            opening: None,
            dialog: None,
            job: None,
            flash: None,
            background: Background::new(),
            queue: QueueView::new(),
            sender,
            height: 20,
            is_over: false,
            theme,
        }
    }

    pub fn view(&mut self) -> Outcome<&mut TaskView> {
        self.task
            .as_mut()
            .ok_or_else(|| not_here("Open a task first."))
    }

    /// The displayed review. Every decision applies to this version.
    pub fn review(&mut self) -> Outcome<Arc<Review>> {
        Ok(Arc::clone(self.view()?.review()))
    }

    pub fn receive(&mut self, message: Message) {
        let outcome = match message {
            Message::Input(event) => self.handle(event),
            Message::Done(then) => then(self),
            Message::InputEnded => {
                self.is_over = true;
                Ok(())
            }
        };
        match outcome {
            Err(Failure::Usage(why)) => self.flash = Some(Line::sentence(&why, YELLOW)),
            Err(Failure::Error(_, message)) => match &mut self.dialog {
                Some(dialog) => dialog.error = Some(message),
                None => self.dialog = Some(Dialog::message("That did not work", message)),
            },
            Ok(()) | Err(Failure::Reported | Failure::ClosedPipe) => {}
        }
    }

    /// Reports that something was done. Any `notes` are shown in a dialog that must be dismissed.
    pub fn done(&mut self, what: impl Into<String>, notes: &[String]) -> Outcome {
        match notes {
            [] => self.flash = Some(Line::sentence(&what.into(), GREEN)),
            notes => self.dialog = Some(Dialog::message(what, notes.join("\n\n"))),
        }
        Ok(())
    }

    pub fn show_inbox(&mut self) -> Outcome {
        self.inbox
            .set(self.project.tasks().inbox(&self.actor, self.inbox.all)?);
        (self.task, self.opening) = (None, None);
        self.background.start_over();
        Ok(())
    }

    /// Reads the task again. The change on screen stays the same, unless `to_latest`.
    pub fn reload(&mut self, to_latest: bool) -> Outcome {
        let review = self.review()?;
        let pinned = Some(&review.outline).filter(|_| !to_latest);
        let snapshot = Snapshot::take(
            &self.project,
            &self.actor,
            &review.outline.task.code,
            pinned,
        )?;
        if to_latest {
            self.project
                .reviews()
                .mark_shown(&self.actor, &snapshot.review.outline);
            self.view()?.is_code_noted = false;
        }
        self.view()?.update(snapshot, None);
        self.background.start_over();
        Ok(())
    }
}
