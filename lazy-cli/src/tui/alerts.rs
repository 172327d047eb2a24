//! Sending an alert to the agent, and dismissing it.

use std::sync::Arc;

use lazy_core::internal::frontend::{FindingView, Review};

use super::app::{App, not_here};
use super::dialog::Dialog;
use super::task::Tab;
use crate::ui::failure::Outcome;
use crate::ui::styled::Subject;
use crate::ui::{findings, report};

impl App {
    /// Asks about the alert under the cursor, else the first in its file, else the first of all.
    pub fn ask_alert(&mut self) -> Outcome {
        let (review, view) = (self.review()?, self.view()?);
        let here = view
            .subjects()
            .into_iter()
            .find_map(|subject| match subject {
                Subject::Alert(code, place) => Some((code, place)),
                _ => None,
            });
        let file = view.changes.file().filter(|_| view.tab == Tab::Changes);
        let in_file = file.and_then(|file| review.file_findings().get(&file));
        let in_file = (in_file.iter().flat_map(|file| &file.placed))
            .find(|found| found.can_be_dismissed && found.dismissed_by.is_none())
            .map(|found| (found.code, found.place));
        let alert = match here.or(in_file) {
            Some((code, place)) => review.alert_at(code, place)?,
            None => (review.alerts().into_iter())
                .filter(|alert| alert.can_be_sent() || alert.can_be_dismissed())
                .min_by_key(|alert| alert.kind.is_note_for_agent())
                .ok_or_else(|| not_here("There is no alert to send or to dismiss."))?,
        };
        let (shown, sent) = (alert.clone(), alert.clone());
        let mut dialog = Dialog::new("Alert", move |page| report::finding(page, &shown));
        if alert.can_be_sent() {
            let review = Arc::clone(&review);
            dialog = dialog.with_choice('s', "send it to the agent", move |app| {
                app.send_alert(Arc::clone(&review), sent.clone())
            });
        }
        if alert.can_be_dismissed() {
            let dismissed = alert.dismissed_by.is_none();
            let (key, label) = match dismissed {
                true => ('d', "dismiss it"),
                false => ('r', "restore it"),
            };
            dialog = dialog.with_choice(key, label, move |app| {
                let task = &review.outline.task.code;
                (app.project.reviews()).set_dismissed(&app.actor, task, &alert, dismissed)?;
                app.reload(false)?;
                app.done(findings::dismissal(&alert, dismissed), &[])
            });
        }
        self.dialog = Some(dialog);
        Ok(())
    }

    fn send_alert(&mut self, review: Arc<Review>, alert: FindingView) -> Outcome {
        self.start_job(
            format!("Sending {} to the agent", alert.code),
            move |project, actor, watch| {
                let task = &review.outline.task;
                let started = (project.agents()).send_finding(actor, &task.code, &alert, watch)?;
                let message = alert.sent_message(task, started.as_ref().map(|it| it.turn()));
                Ok((message, started))
            },
            |app, (message, started)| {
                app.reload(false)?;
                app.done(message, started.as_ref().map_or(&[], |it| it.notes()))
            },
        )
    }
}
