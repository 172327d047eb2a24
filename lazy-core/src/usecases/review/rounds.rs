//! Reading a task round by round: partial views, and the hunks that were withdrawn.

use super::Reviews;
use super::read::keys;
use crate::base::{Result, TaskCode};
use crate::diff::{Digest, ObjectId};
use crate::task::{Action, Actor, CommitRange, Denied};
use crate::view::{
    Choice, Comparison, DiffOptions, Hunk, Outline, Partial, Review, TaskDetails, WithdrawnHunk,
};

impl Reviews {
    /// The part of the change of `details` that `options` name, with its hunks and lines.
    ///
    /// ```
    /// # use lazy_core::{Actor, DiffOptions};
    /// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
    /// let (you, reviews) = (&Actor::Owner, project.reviews());
    /// let details = project.show(you, &"fix-parser".parse()?)?;
    /// let new = reviews.compare(you, &details, &DiffOptions::since_review())?;
    /// for file in new.files() {
    ///     reviews.mark_compared_read(you, &new, file.hunks())?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn compare(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        options: &DiffOptions,
    ) -> Result<Comparison> {
        let outline = self.select(actor, details.review.outline.clone(), options)?;
        let review = self.narrow_review(actor, details.review.clone(), outline)?;
        let files = self.file_changes(&review, &review.outline.order())?;
        Ok(Comparison { review, files })
    }

    /// Marks hunks of `comparison` read. A hunk of the whole change becomes read once each of its
    /// changed lines has been read, here or earlier.
    pub fn mark_compared_read<'a>(
        &self,
        actor: &Actor,
        comparison: &Comparison,
        hunks: impl IntoIterator<Item = &'a Hunk>,
    ) -> Result<()> {
        let review = &comparison.review;
        self.mark_read(actor, &review.outline, &keys(review, hunks)?, true)
    }

    /// Records that the person has seen that these [hunks](TaskDetails::withdrawn) were taken back.
    /// If one returns, it is unread.
    pub fn mark_withdrawn_seen<'a>(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        hunks: impl IntoIterator<Item = &'a WithdrawnHunk>,
    ) -> Result<()> {
        let ids = Vec::from_iter(hunks.into_iter().map(WithdrawnHunk::id));
        (self.see_withdrawn(actor, &details.review.outline, &ids)).map(drop)
    }
}

#[doc(hidden)]
impl Reviews {
    /// `outline`, which is of the whole change, narrowed as `options` ask.
    pub fn select(
        &self,
        actor: &Actor,
        outline: Outline,
        options: &DiffOptions,
    ) -> Result<Outline> {
        self.changes.select(actor, outline, options)
    }

    /// A partial view again, from its `range` and that of the whole change.
    pub fn partial_outline(
        &self,
        code: &TaskCode,
        [range, whole]: [CommitRange; 2],
        walkthrough: Option<Digest>,
        ignores_whitespace: bool,
    ) -> Result<Outline> {
        let outline = self.outline_under(code, whole.clone(), walkthrough)?;
        let partial = Partial {
            whole,
            ignores_whitespace,
            from: None,
            subject: "part of the change".into(),
            skips_target: false,
            conflicts: Vec::new(),
        };
        self.changes.narrow(outline, range, partial)
    }

    /// What a person can pick to be shown.
    pub fn choices(&self, actor: &Actor, outline: &Outline) -> Result<Vec<Choice>> {
        self.changes.choices(actor, outline)
    }

    /// The head that the person last reviewed, if the task has moved on from it.
    pub fn reviewed_earlier(&self, actor: &Actor, outline: &Outline) -> Result<Option<ObjectId>> {
        let reviewed = self.changes.last_reviewed(actor, outline)?;
        let now = outline.whole_range().map(|range| &range.head);
        Ok(reviewed.map(|it| it.head).filter(|head| Some(head) != now))
    }

    /// `whole` with the files of `outline`. Its verdict stays that of the whole change.
    pub fn narrow_review(
        &self,
        actor: &Actor,
        mut whole: Review,
        mut outline: Outline,
    ) -> Result<Review> {
        if outline.partial.is_none() {
            return Ok(whole);
        }
        outline.task = outline.task.seen_by(actor);
        whole.narrow_findings(&outline);
        let position = |file: usize| outline.change.position(&whole.outline.entry(file).path);
        for protected in &mut whole.protected {
            protected.file = protected.file.and_then(position);
        }
        let newly_protected = whole.newly_protected.iter().copied().filter_map(position);
        Ok(Review {
            newly_protected: newly_protected.collect(),
            reading: self.changes.reading(actor, &outline)?,
            comments: self.changes.place_comments(&outline)?,
            outdated: whole.outdated && !outline.regions.list.is_empty(),
            outline,
            ..whole
        })
    }

    /// The person's withdrawn hunks. A partial view has none of its own.
    pub fn withdrawn(&self, actor: &Actor, outline: &Outline) -> Result<Vec<WithdrawnHunk>> {
        match self.changes.read_marks(actor, outline)?.keys.is_empty() {
            true => Ok(Vec::new()),
            false => Ok(self.changes.reading(actor, outline)?.withdrawn),
        }
    }

    /// Marks the withdrawn hunks with these ids seen, and returns how many there were.
    pub fn see_withdrawn(&self, actor: &Actor, outline: &Outline, ids: &[Digest]) -> Result<usize> {
        self.see_withdrawn_if(actor, outline, |hunk| ids.contains(&hunk.id()))
    }

    pub(super) fn see_withdrawn_if(
        &self,
        actor: &Actor,
        outline: &Outline,
        is_seen: impl FnMut(&WithdrawnHunk) -> bool,
    ) -> Result<usize> {
        actor.may(Action::Decide, Some(&outline.task))?;
        let person = actor.person_id().ok_or(Denied::NotAPerson)?;
        let mut seen = self.withdrawn(actor, outline)?;
        seen.retain(is_seen);
        if !seen.is_empty() {
            self.changes.forget(&person, outline, &seen)?;
            self.changes.note_review(actor, outline)?;
        }
        Ok(seen.len())
    }

    /// Records that a command has printed `hunks` in full.
    pub fn mark_withdrawn_shown(&self, actor: &Actor, outline: &Outline, hunks: &[&WithdrawnHunk]) {
        self.changes.add_withdrawn_look(actor, outline, hunks);
    }

    /// For a command: marks the withdrawn hunks of `files`, or all, seen, as far as a view has shown
    /// them to the person.
    pub fn see_shown_withdrawn(
        &self,
        actor: &Actor,
        outline: &Outline,
        files: Option<&[usize]>,
    ) -> Result<usize> {
        let shown = self.changes.shown(actor, outline)?;
        let Some(shown) = shown.filter(|it| !it.withdrawn.is_empty()) else {
            return Ok(0);
        };
        self.see_withdrawn_if(actor, outline, |hunk| {
            hunk.is_in(outline, files) && shown.withdrawn.contains(&hunk.id())
        })
    }
}
