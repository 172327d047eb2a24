//! Showing part of a task's change: what is new since a review, one turn or one commit, or the
//! change without its whitespace.

use super::{FileChange, Outline, Review};
use crate::base::{Coded, RepoPath, Result};
use crate::diff::ObjectId;
use crate::task::CommitRange;

/// Which commits a diff covers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    Whole,
    SinceReview,
    Turn(usize),
    /// A revision, as git takes it.
    Commit(String),
}

/// What [`Reviews::compare`](crate::Reviews::compare) shows. The default is the whole change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DiffOptions {
    #[doc(hidden)]
    pub selection: Selection,
    #[doc(hidden)]
    pub ignore_whitespace: bool,
}

impl DiffOptions {
    fn of(selection: Selection) -> Self {
        Self {
            selection,
            ignore_whitespace: false,
        }
    }

    /// From the commit that the person last read or signed off to now, without what a sync or a
    /// rebase brought. Until they have read all of the change once, that is the whole change.
    pub fn since_review() -> Self {
        Self::of(Selection::SinceReview)
    }

    /// What the turn with this number, from 1, did.
    pub fn turn(number: usize) -> Self {
        Self::of(Selection::Turn(number))
    }

    /// One commit of the task. `HEAD` is the task's head.
    pub fn commit(revision: impl Into<String>) -> Self {
        Self::of(Selection::Commit(revision.into()))
    }

    /// Whether to compare lines without their whitespace.
    pub fn with_ignore_whitespace(self, ignore_whitespace: bool) -> Self {
        Self {
            ignore_whitespace,
            ..self
        }
    }
}

/// Marks an [`Outline`] as showing less than the task's change. The outline's own range may then
/// start at a tree.
#[derive(Clone, Debug)]
pub struct Partial {
    /// The task's change.
    pub whole: CommitRange,
    pub ignores_whitespace: bool,
    /// The task's head where the view starts, if it starts at one.
    pub from: Option<ObjectId>,
    /// What is shown, such as `turn 2`.
    pub subject: String,
    /// Whether the target's commits came into the task in between. They are left out.
    pub skips_target: bool,
    /// The files that conflicted with those commits. Their old side has conflict markers.
    pub conflicts: Vec<RepoPath>,
}

/// One entry of the list from which a person picks a [`Selection`].
#[derive(Clone, Debug)]
pub struct Choice {
    pub selection: Selection,
    pub label: String,
    /// What tells it from its neighbours, such as a commit's subject. It is safe to print.
    pub detail: String,
}

/// A decision on a change was made on only a part of it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("This view leaves part of the change out. Show the whole change to sign off or approve.")]
struct PartialView;

impl Coded for PartialView {
    fn code(&self) -> &'static str {
        "not-shown"
    }
}

impl Outline {
    pub fn ignores_whitespace(&self) -> bool {
        (self.partial.as_ref()).is_some_and(|partial| partial.ignores_whitespace)
    }

    /// The range of the task's change, also in a partial view.
    pub fn whole_range(&self) -> Option<&CommitRange> {
        let whole = self.partial.as_ref().map(|partial| &partial.whole);
        whole.or(self.range.as_ref())
    }

    pub fn require_whole(&self) -> Result<()> {
        match self.partial {
            Some(_) => Err(PartialView.into()),
            None => Ok(()),
        }
    }
}

/// Part of a task's change. [`Reviews::compare`](crate::Reviews::compare) returns it.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub(crate) review: Review,
    pub(crate) files: Vec<FileChange>,
}

impl Comparison {
    /// Its files, with their hunks and lines.
    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    /// What it shows and what it leaves out, in words. Show these with the files.
    pub fn notes(&self) -> Vec<String> {
        let partial = self.review.outline.partial.as_ref();
        partial.map(Partial::notes).unwrap_or_default()
    }
}

impl Partial {
    /// What is shown, as a phrase.
    pub fn title(&self) -> String {
        match self.ignores_whitespace {
            true => format!("{}, ignoring whitespace", self.subject),
            false => self.subject.clone(),
        }
    }

    /// What is shown and what is left out, in sentences.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = vec![format!("This diff shows {}.", self.title())];
        if self.skips_target {
            notes.push("What came from the target in between is left out.".into());
        }
        if !self.conflicts.is_empty() {
            let files = crate::base::text::list(&self.conflicts, 5);
            notes.push(format!(
                "It shows how the conflicts with the target were resolved in {files}."
            ));
        }
        notes
    }
}
