//! Marking hunks read.

use super::Reviews;
use crate::base::Result;
use crate::diff::Digest;
use crate::task::{Action, Actor, Denied};
use crate::view::Outline;

#[doc(hidden)]
impl Reviews {
    /// Marks hunks read for a person, or unread again. Each is a file of `outline` and a key.
    pub fn mark_read(
        &self,
        actor: &Actor,
        outline: &Outline,
        marks: &[(usize, Digest)],
        read: bool,
    ) -> Result<()> {
        actor.may(Action::Decide, Some(&outline.task))?;
        let (store, person) = (&self.store, actor.person_id().ok_or(Denied::NotAPerson)?);
        if !read {
            let keys: Vec<Digest> = marks.iter().map(|&(_, key)| key).collect();
            return Ok(store.remove_marks(&outline.family, &person, &keys)?);
        }
        if let Some(head) = outline.head() {
            self.branches.see_head(&outline.task, head)?;
        }
        let entries = outline.change.entries();
        let marks: Vec<_> = marks
            .iter()
            .filter_map(|&(file, key)| Some((entries.get(file)?, key)))
            .collect();
        Ok(store.add_marks(&outline.task.code, &person, &marks)?)
    }
}
