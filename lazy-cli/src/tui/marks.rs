//! Marking hunks read, and moving to the next unread one.

use std::collections::HashSet;

use lazy_core::internal::frontend::MarkRef;
use lazy_core::internal::frontend::text::count;

use super::app::{App, not_here};
use super::task::Tab;
use super::undo::Undoable;
use crate::ui::failure::Outcome;

const NO_HUNK: &str = "Move to a hunk first, with `j`.";

impl App {
    fn mark(&mut self, marks: &[MarkRef], read: bool) -> Outcome {
        let reading = &self.view()?.review().reading;
        let changed = marks.iter().filter(|&&at| reading.is_read(at) != read);
        let key = |at: &MarkRef| reading.files[at.file].summary.marks[at.mark].key;
        let keys = HashSet::from_iter(changed.map(key));
        self.store_marks(marks, read)?;
        if !keys.is_empty() {
            self.view()?.undoable.push(Undoable::Marks { keys, read });
        }
        Ok(())
    }

    pub fn store_marks(&mut self, marks: &[MarkRef], read: bool) -> Outcome {
        let view = self.task.as_mut().ok_or_else(|| not_here(NO_HUNK))?;
        let review = view.review();
        let key = |at: &MarkRef| {
            (
                at.file,
                review.reading.files[at.file].summary.marks[at.mark].key,
            )
        };
        let keys: Vec<_> = marks.iter().map(key).collect();
        self.project
            .reviews()
            .mark_read(&self.actor, &review.outline, &keys, read)?;
        view.set_read(marks, read);
        self.background.start_over();
        Ok(())
    }

    /// Marks `marks` read, and moves to the next unread hunk.
    fn read_on(&mut self, marks: &[MarkRef]) -> Outcome {
        // Save the position first, since the hunk under the cursor may be about to disappear.
        let changes = &mut self.view()?.changes;
        let from = (changes.cursor.at.chunk, changes.mark());
        if !marks.is_empty() {
            self.mark(marks, true)?;
        }
        match self.view()?.changes.next_unread(from) {
            true => Ok(()),
            false => self.finish_reading(),
        }
    }

    /// Opens the changes at the hunk that was last displayed, if it is unread, else at the next
    /// that is.
    pub fn start_reading(&mut self) -> Outcome {
        let view = self.view()?;
        view.tab = Tab::Changes;
        match view.changes.mark() {
            Some(at) if !view.review().reading.is_read(at) => Ok(()),
            _ => self.read_on(&[]),
        }
    }

    /// Pages through the hunk under the cursor, and then marks it read.
    pub fn read_hunk(&mut self) -> Outcome {
        if self.view()?.changes.page_through() {
            return Ok(());
        }
        let changes = &mut self.view()?.changes;
        let (step, here) = (changes.cursor.at.chunk, changes.mark());
        let marks = here.map_or_else(Vec::new, |at| changes.folded_with(step, at));
        self.read_on(&marks)
    }

    pub fn toggle_hunk(&mut self) -> Outcome {
        let view = self.view()?;
        let at = view.changes.mark().ok_or_else(|| not_here(NO_HUNK))?;
        let read = !view.review().reading.is_read(at);
        let marks = view.changes.folded_with(view.changes.cursor.at.chunk, at);
        self.mark(&marks, read)
    }

    /// Marks the hunks that the file or the snippet under the cursor shows. Others of the same file
    /// may be shown elsewhere.
    pub fn toggle_file(&mut self) -> Outcome {
        let changes = &self.view()?.changes;
        changes
            .file()
            .ok_or_else(|| not_here("Move to a file first, with `]`."))?;
        let marks = changes.steps()[changes.cursor.at.chunk].marks(changes.review());
        if marks.is_empty() {
            return Err(not_here("The hunks of this file are shown elsewhere."));
        }
        match marks
            .iter()
            .any(|&at| !changes.review().reading.is_read(at))
        {
            true => self.read_on(&marks),
            false => self.mark(&marks, false),
        }
    }

    pub fn read_repeats(&mut self) -> Outcome {
        let changes = &mut self.view()?.changes;
        let at = changes.mark().ok_or_else(|| not_here(NO_HUNK))?;
        let places = changes.book.source.plan.repeats.get(&at).cloned();
        let places = places.ok_or_else(|| not_here("This hunk is not a repeated edit."))?;
        if changes.page_through() {
            return Ok(());
        }
        self.read_on(&places)?;
        self.done(
            format!("Marked the edit read in {}.", count(places.len(), "place")),
            &[],
        )
    }
}
