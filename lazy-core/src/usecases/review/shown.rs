//! Recording what a person was shown.

use std::collections::BTreeSet;

use super::Reviews;
use crate::base::Result;
use crate::diff::Digest;
use crate::services::require_same_files;
use crate::task::Actor;
use crate::view::{Look, Outline, Region, Review};

#[doc(hidden)]
impl Reviews {
    /// Records that a person has seen the code of `files`, or of the whole change.
    pub fn mark_code_shown(&self, actor: &Actor, outline: &Outline, files: Option<&[usize]>) {
        let files = files.filter(|files| files.len() < outline.change.len());
        self.changes.add_look(actor, outline, Look::Code(files));
    }

    /// Records that a person has seen the report or the counts of this change, so that lazy can
    /// point out a later change. Does nothing for someone who has already seen code.
    pub fn mark_shown(&self, actor: &Actor, outline: &Outline) {
        self.changes.add_look(actor, outline, Look::Counts);
    }

    /// Like [`Self::mark_shown`], for output that a script reads or that lists only `files`. It
    /// records a baseline for detecting later changes, but never counts as a person viewing the change.
    pub fn mark_fetched(&self, actor: &Actor, outline: &Outline, files: Option<&[usize]>) {
        self.changes.add_look(actor, outline, Look::Fetched(files));
    }

    /// Fails if a protected file among `paths` has changed since the person last saw it. Commands
    /// call this before approving; a UI passes the review that it displayed instead.
    pub fn require_protected_shown(
        &self,
        actor: &Actor,
        review: &Review,
        paths: &[String],
    ) -> Result<()> {
        let unseen = self.changes.unseen_protected(
            actor,
            (&review.outline, &review.reading),
            &review.protected,
            paths,
        )?;
        if unseen.is_empty() {
            return Ok(());
        }
        let unseen = BTreeSet::from_iter(&unseen);
        (self.changes).require_files_shown(actor, &review.outline, &review.reading, &unseen)
    }

    /// Marks `files` read, which are those of `region` if there is one. For a person who has seen
    /// code, a hunk that they were not shown stays unread. Returns the marks that it set.
    pub fn mark_files_read(
        &self,
        actor: &Actor,
        outline: &Outline,
        region: Option<&Region>,
        files: &[usize],
    ) -> Result<Vec<(usize, Digest)>> {
        let mut marks = self.changes.reading(actor, outline)?.keys(files);
        if let Some(shown) = self.changes.shown(actor, outline)? {
            require_same_files(&shown, outline, region)?;
            let seen = match shown.counts_only {
                true => None,
                false => self.changes.seen_files(&shown, outline)?,
            };
            if let Some(seen) = seen {
                let summaries = seen.values().map(|(_, summary)| summary);
                let keys = summaries.flat_map(|summary| summary.marks.iter());
                let keys: BTreeSet<Digest> = keys.map(|mark| mark.key).collect();
                marks.retain(|(_, key)| keys.contains(key));
            }
        }
        self.mark_read(actor, outline, &marks, true)?;
        self.changes.add_look(actor, outline, Look::Marked(files));
        Ok(marks)
    }
}
