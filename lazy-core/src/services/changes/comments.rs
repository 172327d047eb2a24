//! Locating a comment's lines, and tracking them through later commits.

use std::ops::RangeInclusive;

use crate::base::{Coded, RepoPath, Result};
use crate::diff::{self, Blob, Content, Entry, Side};
use crate::services::Changes;
use crate::task::{Anchor, Comment};
use crate::view::{CommentOutcome, Outline, PlacedComment, Spot};

/// Lines to [comment](crate::Reviews::add_comment) on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRange {
    #[doc(hidden)]
    pub file: String,
    /// `None` means the new side, or the old one of a deleted file.
    #[doc(hidden)]
    pub side: Option<Side>,
    #[doc(hidden)]
    pub start: u32,
    #[doc(hidden)]
    pub end: u32,
}

impl LineRange {
    /// These lines, counted from 1, of one side of a file. The file need not be a changed one.
    pub fn new(path: &RepoPath, side: Side, lines: RangeInclusive<u32>) -> Self {
        Self {
            file: path.to_text().into(),
            side: Some(side),
            start: *lines.start(),
            end: *lines.end(),
        }
    }
}

/// There are no such lines to comment on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommentError {
    #[error("{0} does not exist on that side of the change. Comment on its other side.")]
    NoSide(RepoPath),
    #[error(
        "{0} is not shown as text, so it has no lines. Comment on the task, and name the file."
    )]
    NoLines(RepoPath),
    #[error(
        "{path} has lines 1 to {lines} on that side, so it has no range from {start} to {end}. \
         Give a range inside the file, with the start before the end."
    )]
    OutOfRange {
        path: RepoPath,
        lines: u32,
        start: u32,
        end: u32,
    },
}

impl Coded for CommentError {
    fn code(&self) -> &'static str {
        "no-such-lines"
    }
}

impl Changes {
    pub(crate) fn anchor(&self, outline: &Outline, range: &LineRange) -> Result<Anchor> {
        outline.task.require_branch()?;
        let entry = match outline.file(&range.file) {
            Ok(file) => outline.entry(file).clone(),
            Err(unknown) => self
                .unchanged(outline, &outline.spellings(&range.file))?
                .into_iter()
                .flatten()
                .next()
                .ok_or(unknown)?,
        };
        let (path, &LineRange { start, end, .. }) = (entry.path.clone(), range);
        let side = range.side.unwrap_or(if entry.new.is_some() {
            Side::New
        } else {
            Side::Old
        });
        let blob = entry
            .blob(side)
            .ok_or_else(|| CommentError::NoSide(path.clone()))?
            .clone();
        let bytes = self.objects.file_bytes(&entry, side)?.unwrap_or_default();
        let lines = diff::count_lines(&bytes)
            .filter(|&lines| lines > 0)
            .ok_or_else(|| CommentError::NoLines(path.clone()))?;
        let quote =
            diff::quote(&bytes, start..=end).filter(|_| 1 <= start && start <= end && end <= lines);
        let quote = quote.ok_or_else(|| CommentError::OutOfRange {
            path: path.clone(),
            lines,
            start,
            end,
        })?;
        Ok(Anchor {
            path,
            side,
            blob,
            start,
            end,
            quote,
        })
    }

    /// Each of `paths` as an entry with equal sides, if the head has such a file.
    fn unchanged(&self, outline: &Outline, paths: &[RepoPath]) -> Result<Vec<Option<Entry>>> {
        let Some(head) = outline.head().filter(|_| !paths.is_empty()) else {
            return Ok(Vec::new());
        };
        let blobs: Vec<Option<Blob>> = self.objects.cached("lookup", (head, paths), || {
            Ok(self.git.lookup(head, paths)?)
        })?;
        let entry = |(path, blob): (&RepoPath, Option<Blob>)| {
            blob.is_some().then(|| Entry {
                path: path.clone(),
                old_path: None,
                old: blob.clone(),
                new: blob,
            })
        };
        Ok(paths.iter().zip(blobs).map(entry).collect())
    }

    /// The task's comments, each at the current position of its lines.
    pub(crate) fn place_comments(&self, outline: &Outline) -> Result<Vec<PlacedComment>> {
        let comments = &outline.task.comments;
        let anchors: Vec<&Anchor> = comments
            .iter()
            .filter_map(|comment| comment.anchor.as_ref())
            .collect();
        let mut spots = self.follow(outline, &anchors)?.into_iter();
        let edits = self.edits_under_comments(outline)?;
        let place = |(comment, edits): (&Comment, Option<diff::ShortDiff>)| PlacedComment {
            outcome: CommentOutcome::of(&outline.task, comment, edits.as_ref()),
            edits,
            comment: comment.clone(),
            spot: comment.anchor.as_ref().and_then(|_| spots.next().flatten()),
        };
        Ok(comments.iter().zip(edits).map(place).collect())
    }

    pub(crate) fn follow(
        &self,
        outline: &Outline,
        anchors: &[&Anchor],
    ) -> Result<Vec<Option<Spot>>> {
        let change = &outline.change;
        // A file that the task added and has since renamed can only be recognised by its content.
        let moved = |anchor: &Anchor| {
            change
                .entries()
                .iter()
                .position(|entry| entry.old.is_none() && entry.new.as_ref() == Some(&anchor.blob))
        };
        let files: Vec<_> = anchors
            .iter()
            .map(|anchor| {
                change
                    .position_by_either_name(&anchor.path)
                    .or_else(|| moved(anchor))
            })
            .collect();
        let outside = anchors
            .iter()
            .zip(&files)
            .filter(|(_, file)| file.is_none());
        let mut unchanged = self
            .unchanged(
                outline,
                &outside
                    .map(|(anchor, _)| anchor.path.clone())
                    .collect::<Vec<_>>(),
            )?
            .into_iter();
        // Diff each commented version against the current one.
        let journeys: Vec<Entry> = (anchors.iter().zip(&files))
            .map(|(anchor, file)| {
                let now = file.map_or_else(
                    || unchanged.next().flatten(),
                    |file| Some(outline.entry(file).clone()),
                );
                let new = now
                    .as_ref()
                    .and_then(|entry| entry.blob(anchor.side))
                    .cloned();
                let path = now.map_or_else(|| anchor.path.clone(), |entry| entry.path);
                Entry {
                    path,
                    old_path: None,
                    old: Some(anchor.blob.clone()),
                    new,
                }
            })
            .collect();
        let written: Vec<(u32, u32)> = anchors
            .iter()
            .map(|anchor| (anchor.start, anchor.end))
            .collect();
        let lines: Vec<Option<(u32, u32)>> =
            match journeys.iter().all(|journey| journey.old == journey.new) {
                true => written.into_iter().map(Some).collect(),
                false => self.objects.cached("followed", (&journeys, &written), || {
                    self.objects
                        .map_files(
                            &journeys.iter().collect::<Vec<_>>(),
                            |at, then, now| match (then, now) {
                                (Content::Bytes(then), Content::Bytes(now)) => {
                                    diff::follow(then, now, written[at].0..=written[at].1)
                                        .map(|lines| lines.into_inner())
                                }
                                _ => None,
                            },
                        )
                })?,
            };
        let spot = |(at, journey): (usize, Entry)| {
            lines[at].map(|(start, end)| Spot {
                path: journey.path,
                file: files[at],
                side: anchors[at].side,
                start,
                end,
            })
        };
        Ok(journeys.into_iter().enumerate().map(spot).collect())
    }
}
