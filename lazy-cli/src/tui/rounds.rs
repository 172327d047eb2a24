//! Picking which part of the change is shown, and seeing the hunks that were withdrawn.

use lazy_core::DiffOptions;
use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{Choice, Outline, Selection};
use ratatui::crossterm::event::KeyCode;

use super::app::{App, not_here};
use super::dialog::Dialog;
use super::task::{Snapshot, Tab, TaskView};
use crate::ui::failure::Outcome;
use crate::ui::rounds;

const OFFERED: usize = 12;

impl App {
    pub fn ask_selection(&mut self) -> Outcome {
        let review = self.review()?;
        let now = self.view()?.options.clone();
        let choices = self
            .project
            .reviews()
            .choices(&self.actor, &review.outline)?;
        let entry = |choice: Choice| {
            let label = format!("{:<24}{}", choice.label, choice.detail);
            let options = DiffOptions {
                selection: choice.selection,
                ..now.clone()
            };
            (label.trim_end().to_owned(), options)
        };
        let mut entries = Vec::from_iter(choices.into_iter().map(entry));
        let rounds = entries.iter().position(|(_, options)| {
            matches!(options.selection, Selection::Turn(_) | Selection::Commit(_))
        });
        let verb = if now.ignore_whitespace {
            "Show"
        } else {
            "Ignore"
        };
        let toggled = now.clone().with_ignore_whitespace(!now.ignore_whitespace);
        entries.insert(
            rounds.unwrap_or(entries.len()),
            (format!("{verb} whitespace"), toggled),
        );

        let labels = Vec::from_iter(entries.iter().map(|(label, _)| label.clone()));
        let hint = if labels.len() > OFFERED {
            "Type to find an older turn or commit."
        } else {
            ""
        };
        let dialog = Dialog::message("Show", hint).with_prompt("show", move |app, picked| {
            let found = entries.iter().find(|(label, _)| label == picked);
            found.map_or(Ok(()), |(_, options)| {
                app.select(options.clone(), Tab::Changes)
            })
        });
        self.dialog = Some(dialog.with_offers(move |typed| {
            let typed = typed.to_lowercase();
            let found = labels
                .iter()
                .filter(|label| label.to_lowercase().contains(&typed));
            found.take(OFFERED).cloned().collect()
        }));
        Ok(())
    }

    /// Shows what `options` name, of the commit that is on screen.
    fn select(&mut self, options: DiffOptions, tab: Tab) -> Outcome {
        let (review, newer) = (self.review()?, self.view()?.newer);
        let (reviews, Outline { task, .. }) = (self.project.reviews(), &review.outline);
        let walkthrough = task.walkthrough.as_ref().map(|filed| filed.digest);
        let whole = match review.outline.whole_range() {
            Some(range) => reviews.outline_under(&task.code, range.clone(), walkthrough)?,
            None => reviews.outline(&task.code)?,
        };
        let outline = reviews.select(&self.actor, whole, &options)?;
        let snapshot = Snapshot::of(&self.project, &self.actor, outline)?;
        let mut view = TaskView::new(self.project.clone(), snapshot, self.theme);
        (view.tab, view.newer, view.options) = (tab, newer, options);
        view.undoable = std::mem::take(&mut self.view()?.undoable);
        self.task = Some(view);
        self.background.start_over();
        Ok(())
    }

    /// Handles the keys that need the whole change, while only a part is shown. Returns whether the
    /// key is done with.
    pub fn press_in_part(&mut self, code: KeyCode) -> Outcome<bool> {
        let review = self.review()?;
        if review.outline.partial.is_none() {
            return Ok(false);
        }
        match code {
            KeyCode::Char('s' | 'p') => Err(not_here(
                "This view leaves part of the change out. `V` shows all of it, to sign off or approve.",
            )),
            KeyCode::Tab | KeyCode::BackTab | KeyCode::Char('a' | 'W') => {
                self.select(DiffOptions::default(), Tab::Report)?;
                Ok(!matches!(code, KeyCode::Char(_)))
            }
            _ => Ok(false),
        }
    }

    /// Shows the first withdrawn hunk, and once that is marked seen, the next.
    pub fn show_withdrawn(&mut self) -> Outcome {
        let review = self.review()?;
        let all = &review.reading.withdrawn;
        let hunk = all.first().cloned();
        let hunk = hunk.ok_or_else(|| not_here("No hunk that you read has been withdrawn."))?;
        let title = format!("Withdrawn: {} that you had read", count(all.len(), "hunk"));
        let id = hunk.id();
        let dialog = Dialog::new(title, move |page| rounds::withdrawn_hunk(page, &hunk, true));
        self.dialog = Some(dialog.with_choice('y', "mark this one seen", move |app| {
            (app.project.reviews()).see_withdrawn(&app.actor, &review.outline, &[id])?;
            app.reload(false)?;
            match app.review()?.reading.withdrawn.is_empty() {
                true => app.done("You have seen all that was withdrawn.", &[]),
                false => app.show_withdrawn(),
            }
        }));
        Ok(())
    }

    /// Says what is left, once no hunk on show is unread.
    pub fn finish_reading(&mut self) -> Outcome {
        let review = self.review()?;
        if review.outline.partial.is_some() {
            return self.done(
                "This view is read. `Tab` shows what is left of the task.",
                &[],
            );
        }
        match review.reading.withdrawn.is_empty() {
            true => self.done("Everything is read. `s` signs off, and `a` accepts.", &[]),
            false => self.show_withdrawn(),
        }
    }
}
