//! Undoing marks and sign-offs, the last one first.

use std::collections::HashSet;

use lazy_core::Side;
use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{Digest, MarkRef, Place, SignOffUndo};

use super::app::{App, not_here};
use crate::ui::failure::Outcome;
use crate::ui::styled::Subject;

/// Something that the person did to the open task.
pub enum Undoable {
    /// The marks with these keys changed to `read`.
    Marks { keys: HashSet<Digest>, read: bool },
    /// A sign-off of what the text names was given or withdrawn.
    SignOff(String, SignOffUndo),
}

impl App {
    pub fn undo(&mut self) -> Outcome {
        let last = self.view()?.undoable.pop();
        match last.ok_or_else(|| not_here("There is no mark or sign-off to undo."))? {
            Undoable::Marks { keys, read } => self.undo_marks(&keys, read),
            Undoable::SignOff(what, undo) => {
                let code = self.view()?.code().clone();
                (self.project.reviews()).undo_sign_off(&self.actor, &code, &undo)?;
                self.reload(false)?;
                self.done(format!("Your sign-off of {what} is as it was before."), &[])
            }
        }
    }

    fn undo_marks(&mut self, keys: &HashSet<Digest>, read: bool) -> Outcome {
        let (mut marks, mut first) = (Vec::new(), None);
        for (file, reading) in self.review()?.reading.files.iter().enumerate() {
            let hunks = reading.summary.marks.iter().enumerate();
            for (mark, hunk) in hunks.filter(|(_, hunk)| keys.contains(&hunk.key)) {
                let (side, line) = (Side::New, hunk.lines(Side::New).start);
                first.get_or_insert(Place { file, side, line });
                marks.push(MarkRef { file, mark });
            }
        }
        let first = first.ok_or_else(|| not_here("Those hunks are no longer on show."))?;
        self.store_marks(&marks, !read)?;
        self.view()?.follow(&Subject::Place(first));
        let state = if read { "unread" } else { "read" };
        self.done(
            format!("Marked {} {state} again.", count(marks.len(), "hunk")),
            &[],
        )
    }
}
