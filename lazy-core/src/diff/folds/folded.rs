//! Every fold of a change, in the form that is cached, counted and drawn.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::moves::Move;
use super::{FileFolds, FoldKind, PackageChange};
use crate::diff::version::Version;
use crate::diff::{Digest, FileDiff, Mark, Row, RowKind, Side, Span};

/// The folds of a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folds {
    /// A digest of what they depend on besides the change: its protected and generated files.
    pub inputs: Digest,
    /// The files that have a fold or a table of packages, by their index in the change.
    pub files: BTreeMap<usize, FoldedFile>,
}

/// Why some lines of a file are folded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub kind: FoldKind,
    pub moved: Option<Move>,
}

/// The folds of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoldedFile {
    pub reasons: Vec<Reason>,
    pub packages: Vec<PackageChange>,
    /// For a lockfile, how many changed lines `packages` does not account for.
    pub unaccounted: u32,
    /// For each side, the folded lines from 0 with the index of their reason. They are in order,
    /// without overlap, and all are changed lines.
    lines: [Vec<(Range<usize>, usize)>; 2],
    differing: [Vec<Range<usize>>; 2],
}

impl FoldedFile {
    /// What a rule `found` in the file of `diff`.
    pub(crate) fn new(diff: &FileDiff<'_>, found: FileFolds) -> Self {
        let mut file = Self {
            packages: found.packages,
            unaccounted: found.unaccounted,
            differing: found.differing,
            ..Self::default()
        };
        for fold in found.folds {
            let lines = [Side::Old, Side::New].map(|side| {
                let edited: Vec<_> = diff.edited(side).collect();
                let ranges = fold.lines(side).iter();
                let changed = ranges.flat_map(|lines| overlaps(&edited, |it| it, lines.clone()));
                changed.map(|(lines, _)| lines).collect()
            });
            file.add(fold.kind, None, lines);
        }
        file.put_in_order();
        file
    }

    /// The same file with every line shown. Its table of packages stays.
    pub(crate) fn unfolded(self) -> Self {
        Self {
            packages: self.packages,
            unaccounted: self.unaccounted,
            ..Self::default()
        }
    }

    /// Call [`Self::put_in_order`] after the last.
    pub(super) fn add(
        &mut self,
        kind: FoldKind,
        moved: Option<Move>,
        lines: [Vec<Range<usize>>; 2],
    ) {
        if lines.iter().all(Vec::is_empty) {
            return;
        }
        for (all, lines) in self.lines.iter_mut().zip(lines) {
            all.extend(lines.into_iter().map(|lines| (lines, self.reasons.len())));
        }
        self.reasons.push(Reason { kind, moved });
    }

    /// Two moves may both claim the blank lines between them. The first keeps them.
    pub(super) fn put_in_order(&mut self) {
        for side in &mut self.lines {
            side.sort_by_key(|(lines, _)| lines.start);
            let mut end = 0;
            side.retain_mut(|(lines, _)| {
                lines.start = lines.start.max(end);
                end = end.max(lines.end);
                lines.start < lines.end
            });
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.reasons.is_empty() && !self.is_data()
    }

    /// Whether it is a lockfile or a generated file, which nobody edits line by line.
    pub(crate) fn is_data(&self) -> bool {
        let is_data = |it: &Reason| matches!(it.kind, FoldKind::Generated | FoldKind::Lockfile);
        !self.packages.is_empty() || self.unaccounted > 0 || self.reasons.iter().any(is_data)
    }

    /// The index of the reason for which `line` of `side`, counted from 1, is folded.
    pub fn reason_at(&self, side: Side, line: u32) -> Option<usize> {
        let (all, index) = (&self.lines[side as usize], line.checked_sub(1)? as usize);
        let (lines, reason) = all.get(all.partition_point(|(lines, _)| lines.end <= index))?;
        lines.contains(&index).then_some(*reason)
    }

    /// Each run of folded lines in the hunk of `mark`, as its kind and its length.
    pub(crate) fn in_hunk(&self, mark: &Mark) -> impl Iterator<Item = (FoldKind, usize)> {
        [Side::Old, Side::New].into_iter().flat_map(move |side| {
            let hunk = mark.lines(side);
            let start = hunk.start.saturating_sub(1) as usize;
            let within = start..start + hunk.count as usize;
            overlaps(&self.lines[side as usize], |(lines, _)| lines, within)
                .map(|(lines, (_, reason))| (self.reasons[*reason].kind, lines.len()))
        })
    }

    /// In a reformatted file, marks the tokens of a changed `row` that differ, and no whitespace.
    pub(crate) fn mark_tokens(&self, diff: &FileDiff<'_>, row: &mut Row, spans: [&[Span]; 2]) {
        let (side, line) = match (row.kind, row.old, row.new) {
            (RowKind::Removed, Some(line), _) => (Side::Old, line as usize - 1),
            (RowKind::Added, _, Some(line)) => (Side::New, line as usize - 1),
            _ => return,
        };
        let bytes = diff.bytes_of(side, line..line + 1);
        let tokens = overlaps(&self.differing[side as usize], |it| it, bytes.clone());
        let changed: Vec<_> = tokens
            .map(|(token, _)| token.start - bytes.start..token.end - bytes.start)
            .collect();
        if !changed.is_empty() {
            row.mark(diff.version(side), line, spans[side as usize], &changed);
        }
    }
}

impl Row {
    /// Draws the row, which is the line at `index`, again with the bytes of `changed` marked.
    pub(super) fn mark(
        &mut self,
        version: &Version<'_>,
        index: usize,
        spans: &[Span],
        changed: &[Range<usize>],
    ) {
        let marked = Self::of(self.kind, version, index, spans, changed, true);
        (self.pieces, self.cut_before, self.cut) = (marked.pieces, marked.cut_before, marked.cut);
    }
}

/// The parts of `sorted` that lie `within` a range, each with its item.
fn overlaps<T>(
    sorted: &[T],
    range: fn(&T) -> &Range<usize>,
    within: Range<usize>,
) -> impl Iterator<Item = (Range<usize>, &T)> {
    let Range { start, end } = within;
    let from = sorted.partition_point(|item| range(item).end <= start);
    let near = sorted[from..].iter();
    near.take_while(move |item| range(item).start < end)
        .map(move |item| (range(item).start.max(start)..range(item).end.min(end), item))
        .filter(|(part, _)| !part.is_empty())
}
