//! What differs between an unread hunk and the read ones that it replaces.

use std::collections::HashSet;
use std::ops::Range;

use super::edits::{self, Edit, counterpart};
use super::file::{Hunk, Place};
use super::{Digest, FileDiff, Row, RowKind, Side};

/// How a hunk differs from what the person read in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SinceRead {
    /// For each row, whether the person read it in that position. A line that moved does not count
    /// as seen.
    pub seen: Vec<bool>,
    /// In the order of their rows.
    pub gone: Vec<Gone>,
}

/// An added line that was read, and is no longer there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gone {
    /// The index of the row that followed this line, or the hunk's row count if it was last.
    pub before: usize,
    /// A removed row without numbers.
    pub row: Row,
}

impl FileDiff<'_> {
    /// Compares the hunk at index `hunk` with the read hunks of `earlier` that changed the same
    /// place. `None` if there are none.
    pub fn compare_with_read(
        &self,
        earlier: &FileDiff<'_>,
        was_read: &dyn Fn(&Digest) -> bool,
        hunk: usize,
    ) -> Option<SinceRead> {
        let area = &self.hunks.get(hunk)?.old;
        let rebase = Rebase::between(earlier, self);
        let changes_area = |edit: &Edit| touch(&rebase.lines(&edit.old), area);
        let first = earlier
            .hunks
            .partition_point(|h| rebase.lines(&h.old).end < area.start);
        let read: Vec<Place> = (earlier.hunks.iter().zip(earlier.hunk_keys()).skip(first))
            .take_while(|(h, _)| rebase.lines(&h.old).start <= area.end)
            .filter(|(h, key)| {
                was_read(key) && earlier.edits[h.edits.clone()].iter().any(changes_area)
            })
            .flat_map(|(h, _)| earlier.places(h))
            .collect();
        let replaced = |place: &Place| rebase.lines(&earlier.edits[place.edit].old);
        let reach = replaced(read.first()?).start..replaced(read.last()?).end;

        // A read hunk may have split, and the lines that are now in a neighbouring hunk are not
        // gone.
        let near = |h: &&Hunk| touch(&h.old, &reach);
        let before = self.hunks[..hunk].iter().rev().take_while(near).count();
        let after = self.hunks[hunk + 1..].iter().take_while(near).count();
        let places = |hunks: Range<usize>| self.hunks[hunks].iter().flat_map(|h| self.places(h));
        let rows: Vec<Place> = places(hunk - before..hunk + 1 + after).collect();
        let start = places(hunk - before..hunk).count();
        let end = start + places(hunk..hunk + 1).count();

        let (read_added, read_old): (Vec<Place>, Vec<Place>) = read
            .into_iter()
            .partition(|place| place.kind == RowKind::Added);
        let read_old: HashSet<_> = (read_old.iter())
            .filter_map(|place| Some((place.kind, rebase.line(place.old).ok()?)))
            .collect();
        let mut seen: Vec<_> = rows
            .iter()
            .map(|r| read_old.contains(&(r.kind, r.old)))
            .collect();

        let added: Vec<_> = (0..rows.len())
            .filter(|&r| rows[r].kind == RowKind::Added)
            .collect();
        let then: Vec<_> = read_added
            .iter()
            .map(|&place| earlier.line(place))
            .collect();
        let now: Vec<_> = added.iter().map(|&row| self.line(rows[row])).collect();
        let rewritten = edits::between(&then, &now);
        let (mut gone, mut next_row) = (Vec::new(), 0);
        for (n, place) in read_added.iter().enumerate() {
            let stood = replaced(place);
            let kept = counterpart(&rewritten, Side::Old, n).ok().map(|n| added[n]);
            if let Some(row) = kept.filter(|&row| touch(&self.edits[rows[row].edit].old, &stood)) {
                seen[row] = true;
                next_row = row + 1;
                continue;
            }
            next_row = next_row.max(rows.partition_point(|row| row.old < stood.start));
            next_row += rows[next_row..]
                .iter()
                .take_while(|r| r.kind == RowKind::Removed)
                .count();
            if (start..=end).contains(&next_row) && touch(&stood, area) {
                let row = Row::of(RowKind::Removed, &earlier.new, place.new, &[], &[], true);
                gone.push(Gone {
                    before: next_row - start,
                    row,
                });
            }
        }
        Some(SinceRead {
            seen: seen[start..end].to_vec(),
            gone,
        })
    }
}

/// Maps the earlier diff's old lines to the old side of the current diff.
pub(super) struct Rebase(pub Vec<Edit>);

impl Rebase {
    pub fn between(earlier: &FileDiff<'_>, now: &FileDiff<'_>) -> Self {
        if earlier.entry.old == now.entry.old {
            return Self(Vec::new());
        }
        Self(edits::between(&earlier.old.lines(), &now.old.lines()))
    }

    fn line(&self, line: usize) -> Result<usize, &Edit> {
        counterpart(&self.0, Side::Old, line)
    }

    /// Whether the base has changed at or next to `lines`.
    pub fn changes(&self, lines: &Range<usize>) -> bool {
        let first = self.0.partition_point(|edit| edit.old.end < lines.start);
        self.0
            .get(first)
            .is_some_and(|edit| touch(&edit.old, lines))
    }

    pub fn lines(&self, lines: &Range<usize>) -> Range<usize> {
        let start = self.line(lines.start).unwrap_or_else(|edit| edit.new.start);
        let last = lines.clone().next_back().map(|last| self.line(last));
        start..last.map_or(start, |last| {
            last.map_or_else(|edit| edit.new.end, |line| line + 1)
        })
    }
}

pub(super) fn touch(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start <= b.end && b.start <= a.end
}
