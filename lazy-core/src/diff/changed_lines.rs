//! The lines that a diff removes and adds, for rules that search them.

use std::ops::Range;

use super::{FileDiff, Side};
use crate::base::text::{self, Unit};

impl FileDiff<'_> {
    /// The lines of `side` in each edit, counted from 0. A range is empty where the edit has lines
    /// only on the other side.
    pub(crate) fn edited(&self, side: Side) -> impl Iterator<Item = Range<usize>> {
        (self.edits.iter()).map(move |edit| edit.seen_from(side).0.clone())
    }

    /// The bytes of `lines` in [`Self::text`], as far as those lines exist.
    pub(crate) fn bytes_of(&self, side: Side, lines: Range<usize>) -> Range<usize> {
        let version = self.version(side);
        let offset = |line: usize| version.offset(line.min(version.line_count()));
        offset(lines.start)..offset(lines.end)
    }

    /// Each line that only `side` has, with its number, counted from 1.
    pub(crate) fn edited_lines(&self, side: Side) -> impl Iterator<Item = (u32, &[u8])> {
        let line = move |index: usize| (index as u32 + 1, self.version(side).line(index));
        self.edited(side).flatten().map(line)
    }
}

/// The characters of `line` that a reader cannot see, each with its offset. The parts of an emoji
/// are not among them.
pub(crate) fn invisible_characters(line: &[u8]) -> impl Iterator<Item = (usize, char)> {
    let mut offset = 0;
    text::units(line, false).filter_map(move |unit| {
        offset += unit.size();
        match unit {
            Unit::Escaped(character) => Some((offset - unit.size(), character)),
            _ => None,
        }
    })
}
