//! A changed file with its hunks and lines, as embedders read it.

use super::{MarkRef, Reading, describe};
use crate::base::RepoPath;
use crate::diff::{Colours, Digest, Entry, FileDiff, LineEnding, Row, RowKind, Side};

/// One file of a task's change. [`Reviews::diff`](crate::Reviews::diff) returns it.
#[derive(Clone, Debug)]
pub struct FileChange {
    entry: Entry,
    notes: Vec<String>,
    hunks: Vec<Hunk>,
}

impl FileChange {
    /// `file` is its index in `reading`.
    pub(crate) fn new(diff: &FileDiff<'_>, file: usize, reading: &Reading) -> Self {
        let summary = diff.summary();
        // The marks that are not hunks come first.
        let first_hunk = summary.marks.partition_point(|mark| !mark.is_hunk());
        let hunks = summary.marks.iter().enumerate().map(|(index, mark)| {
            let at = MarkRef { file, mark: index };
            let rows = index.checked_sub(first_hunk).map_or_else(Vec::new, |hunk| {
                diff.hunk_rows(hunk, 0..mark.row_count(), &Colours::default())
            });
            Hunk {
                at,
                key: mark.key,
                read: reading.has(at, mark.key) && reading.is_read(at),
                lines: rows.iter().map(Line::new).collect(),
            }
        });
        Self {
            entry: diff.entry().clone(),
            notes: describe(diff.entry(), &summary),
            hunks: hunks.collect(),
        }
    }

    /// Its path after the change, or before it if it was deleted.
    pub fn path(&self) -> &RepoPath {
        &self.entry.path
    }

    /// Its path on one side. An added file has none on the old side, and a deleted file none on the
    /// new. The two differ if it was renamed.
    pub fn path_on(&self, side: Side) -> Option<&RepoPath> {
        let old_path = self.entry.old_path.as_ref().filter(|_| side == Side::Old);
        (self.entry.blob(side)).map(|_| old_path.unwrap_or(&self.entry.path))
    }

    /// What its lines do not show, in words: a rename, a new mode, or that it is binary or too
    /// large. Show these with the hunks.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Its hunks, in order. There is at least one.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }
}

/// The smallest part of a change that can be marked read.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub(crate) at: MarkRef,
    pub(crate) key: Digest,
    read: bool,
    lines: Vec<Line>,
}

impl Hunk {
    /// Whether the person had marked it read when the task was [shown](crate::Project::show).
    pub fn is_read(&self) -> bool {
        self.read
    }

    /// Its lines, with context. A hunk without lines stands for what the file's
    /// [notes](FileChange::notes) describe.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }
}

/// One line of a [`Hunk`].
#[derive(Clone, Debug)]
pub struct Line {
    kind: RowKind,
    old: Option<u32>,
    new: Option<u32>,
    text: String,
    ending: Option<LineEnding>,
}

impl Line {
    fn new(row: &Row) -> Self {
        let [before, after] = [row.cut_before, row.cut].map(|cut| cut.map_or("", |_| "…"));
        Self {
            kind: row.kind,
            old: row.old,
            new: row.new,
            text: format!("{before}{}{after}", row.text()),
            ending: row.ending,
        }
    }

    /// `+` if it was added, `-` if it was removed, and a space for context.
    pub fn sign(&self) -> char {
        self.kind.sign()
    }

    /// Its number on one side, from 1, if it is on that side.
    pub fn number(&self, side: Side) -> Option<u32> {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// Its text for display, without the line ending. An invisible character is written as
    /// `<U+202E>`, and a byte that is not UTF-8 as `<E9>`. In a very long line, `…` stands for an
    /// unchanged part.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What to say about its line ending, such as `No newline at end of file`.
    pub fn note(&self) -> Option<&'static str> {
        self.ending.map(LineEnding::label)
    }
}

impl Reading {
    /// Whether the mark at `at` exists and has this key.
    pub(crate) fn has(&self, at: MarkRef, key: Digest) -> bool {
        let mark = (self.files.get(at.file)).and_then(|file| file.summary.marks.get(at.mark));
        mark.is_some_and(|mark| mark.key == key)
    }
}
