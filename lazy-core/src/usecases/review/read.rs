//! Marking hunks read.

use super::Reviews;
use crate::base::Result;
use crate::diff::Digest;
use crate::services::NotShown;
use crate::task::{Action, Actor, Denied};
use crate::view::{Hunk, Outline, Review, TaskDetails};

impl Reviews {
    /// Marks hunks read, for a person. A mark lasts through syncs, rebases and later commits, for as
    /// long as its hunk stays the same. `hunks` must come from a [`diff`](Self::diff) of `details`.
    pub fn mark_hunks_read<'a>(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        hunks: impl IntoIterator<Item = &'a Hunk>,
    ) -> Result<()> {
        self.mark_read(
            actor,
            &details.review.outline,
            &keys(&details.review, hunks)?,
            true,
        )
    }

    /// Undoes [`mark_hunks_read`](Self::mark_hunks_read).
    pub fn mark_hunks_unread<'a>(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        hunks: impl IntoIterator<Item = &'a Hunk>,
    ) -> Result<()> {
        self.mark_read(
            actor,
            &details.review.outline,
            &keys(&details.review, hunks)?,
            false,
        )
    }
}

pub(super) fn keys<'a>(
    review: &Review,
    hunks: impl IntoIterator<Item = &'a Hunk>,
) -> Result<Vec<(usize, Digest)>> {
    let key = |hunk: &Hunk| match review.reading.has(hunk.at, hunk.key) {
        true => Ok((hunk.at.file, hunk.key)),
        false => Err(NotShown::on_screen(&review.outline, None).into()),
    };
    hunks.into_iter().map(key).collect()
}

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
        if outline.partial.is_some() {
            return self
                .changes
                .mark_partial((actor, &person), outline, marks, read);
        }
        if !read {
            let keys: Vec<Digest> = marks.iter().map(|&(_, key)| key).collect();
            return Ok(store.remove_marks(&outline.family, &person, &keys)?);
        }
        let entries = outline.change.entries();
        let marks: Vec<_> = marks
            .iter()
            .filter_map(|&(file, key)| Some((entries.get(file)?, key)))
            .collect();
        self.changes.add_marks(&person, outline, marks)?;
        self.changes.note_review(actor, outline)
    }
}
