//! Which rows of a hunk are folded, and the small diffs that show the edits to moved code.

use std::ops::Range;

use super::{Block, Canvas, Place};
use crate::base::text::{self, thousands};
use crate::diff::{FoldKind, FoldedFile, PackageChange, Reason, Row, RowKind, RowShape, Side};

/// How many moved rows are shown on each side of an edit that was made on the way.
const MOVED_CONTEXT: usize = 2;

/// How many unchanged rows stay around a change that is not folded.
const CONTEXT: usize = 3;

/// Fewer reformatted rows than this are shown if they touch an edit, which is often part of the
/// same statement.
const MIN_FORMAT_ROWS: usize = 6;

/// How many moved definitions a label names.
const NAMES: usize = 4;

/// Rows of a [`Block`] that are drawn as one row until they are asked for.
#[derive(Clone, Debug)]
pub struct FoldedRows {
    pub rows: Range<usize>,
    /// How many of them are added or removed lines.
    pub lines: usize,
    pub kind: FoldKind,
    /// Equal for the parts of one fold in a file.
    pub reason: usize,
    /// For the first part of a move: what to say of it.
    moved: Option<MoveLabel>,
}

#[derive(Clone, Debug)]
struct MoveLabel {
    lines: usize,
    link: (Place, String),
    notes: Vec<String>,
}

/// What the row of a fold says: its `words`, then its `link`, then its `notes`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoldLabel {
    pub words: String,
    /// The other end of a move, and its `path:line`.
    pub link: Option<(Place, String)>,
    pub notes: Vec<String>,
}

impl FoldedRows {
    /// The label for `lines` lines, which may be those of several hunks. The first part of a move
    /// counts the whole move instead.
    pub fn label(&self, lines: usize) -> FoldLabel {
        let lines = self.moved.as_ref().map_or(lines, |moved| moved.lines);
        let count = thousands(lines as u64);
        let noun = if lines == 1 { "line" } else { "lines" };
        let words = match (self.kind, self.moved.as_ref().map(|it| it.link.0.side)) {
            (FoldKind::Moved, Some(Side::Old)) => format!("{count} {noun} moved here from"),
            (FoldKind::Moved, Some(Side::New)) => format!("{count} {noun} moved to"),
            (FoldKind::Moved, None) => format!("{count} {noun} of the same move"),
            (FoldKind::Format, _) => format!("{count} {noun} changed in format only"),
            (FoldKind::Generated, _) => format!("{count} generated {noun}"),
            (FoldKind::Lockfile, _) => format!("{count} lockfile {noun}, as in the table"),
            (FoldKind::Repeated, _) => format!("{count} repeated {noun}"),
        };
        let moved = self.moved.clone();
        let (link, notes) = moved.map(|it| (it.link, it.notes)).unzip();
        FoldLabel {
            words,
            link,
            notes: notes.unwrap_or_default(),
        }
    }
}

/// What folds add to a hunk.
#[derive(Clone, Debug, Default)]
pub struct BlockFolds {
    /// In order.
    pub folded: Vec<FoldedRows>,
    /// The table of a lockfile, which comes with its first unread hunk.
    pub packages: Vec<PackageChange>,
    /// What to say below that table, if it is incomplete.
    pub alert: Option<String>,
    edits: Vec<EditRows>,
    /// The rows of folds that are shown around an edit, in order.
    context: Vec<usize>,
}

/// An edit to moved code, whose source's lines are added to the hunk's own rows.
#[derive(Clone, Debug)]
struct EditRows {
    /// The index of the move's reason, and that of the edit in the move.
    edit: (usize, usize),
    /// Where the source's lines are among the block's rows.
    source: Range<usize>,
    /// How many of the hunk's own rows come before them.
    after_own: usize,
}

impl Block {
    /// The fold that holds all of its rows, unless that is a move.
    pub fn whole_fold(&self) -> Option<&FoldedRows> {
        let is_whole = |it: &&FoldedRows| it.rows.len() == self.row_count;
        let only = self.folds.folded.first().filter(is_whole);
        only.filter(|fold| fold.kind != FoldKind::Moved)
    }

    /// Whether one row can stand for both this hunk and the `next`.
    pub fn folds_with(&self, next: &Self) -> bool {
        let folds = self.whole_fold().zip(next.whole_fold());
        folds.is_some_and(|(one, other)| one.reason == other.reason)
            && self.mark.map(|mark| mark + 1) == next.mark
    }

    /// How many of the hunk's own rows come before the block's row `at`.
    fn own_before(&self, at: usize) -> usize {
        let edits = &self.folds.edits;
        let last = edits[..edits.partition_point(|edit| edit.source.start < at)].last();
        last.map_or(at, |it| it.after_own + at.saturating_sub(it.source.end))
    }
}

impl Canvas<'_> {
    /// Folds the hunks of a file.
    pub(super) fn fold(&self, mut blocks: Vec<Block>) -> Vec<Block> {
        let Some(file) = self.folds else {
            return blocks;
        };
        let mut is_labelled = vec![false; file.reasons.len()];
        for block in blocks.iter_mut().filter(|block| block.row_count > 0) {
            let own = self.own_shapes(block);
            block.folds.edits = edit_rows(file, &own);
            let shapes = with_sources(own, &block.folds.edits);
            block.row_count = shapes.len();
            let reasons = self.reasons(file, &shapes);
            fold_rows(&mut block.folds, file, &shapes, &reasons);
            for fold in &mut block.folds.folded {
                if !std::mem::replace(&mut is_labelled[fold.reason], true) {
                    fold.moved = move_label(&file.reasons[fold.reason]);
                }
            }
        }
        let hunks = blocks.iter_mut().filter(|block| block.row_count > 0);
        if let Some(first) = hunks.min_by_key(|block| block.read) {
            first.folds.packages.clone_from(&file.packages);
            first.folds.alert = (file.unaccounted > 0).then(|| {
                let lines = text::count(file.unaccounted as usize, "line");
                format!("Shown in full: {lines} that no package change accounts for")
            });
        }
        blocks
    }

    /// The reason for which each row is folded, if it is.
    fn reasons(&self, file: &FoldedFile, shapes: &[RowShape]) -> Vec<Option<usize>> {
        let is_data = file.is_data();
        let changed = Vec::from_iter(shapes.iter().map(|shape| match shape.kind {
            RowKind::Context => None,
            // A line of an earlier version, which was read.
            RowKind::Removed if shape.old.is_none() && is_data => None,
            RowKind::Removed => Some(shape.old.and_then(|line| file.reason_at(Side::Old, line))),
            RowKind::Added => Some(shape.new.and_then(|line| file.reason_at(Side::New, line))),
        }));
        let is_punctuation = |at: usize| {
            let line = shapes[at].new.map_or(0, |line| line as usize - 1);
            let text = &self.diff.text(Side::New)[self.diff.bytes_of(Side::New, line..line + 1)];
            (text.iter()).all(|byte| byte.is_ascii_punctuation() || byte.is_ascii_whitespace())
        };
        let reason = |at: usize, before: Option<Option<usize>>, after: Option<Option<usize>>| {
            let near = &changed[at.saturating_sub(CONTEXT)..changed.len().min(at + CONTEXT + 1)];
            let reason = before.flatten().or(after.flatten())?;
            // The lines around a move show where it is.
            let is_folded = match file.reasons[reason].kind {
                FoldKind::Moved => before == after && is_punctuation(at),
                _ => !near.contains(&Some(None)),
            };
            is_folded.then_some(reason)
        };
        let mut reasons = Vec::with_capacity(changed.len());
        for run in changed.chunk_by(|a, b| a == b) {
            let rows = reasons.len()..reasons.len() + run.len();
            let before = changed[..rows.start].last().copied().flatten();
            let after = changed.get(rows.end).copied().flatten();
            reasons.extend(rows.map(|at| run[0].unwrap_or_else(|| reason(at, before, after))));
        }
        reasons
    }

    /// Those rows of `block` that are in `window`.
    pub fn rows(&self, block: &Block, window: Range<usize>) -> Vec<Row> {
        let Range { start, end } = window.start..window.end.min(block.row_count);
        let mut own = self.own_rows(block, block.own_before(start)..block.own_before(end));
        let Some(file) = self.folds.filter(|_| start < end) else {
            return own;
        };
        for row in &mut own {
            file.mark_tokens(self.diff, row, [self.colours.old, self.colours.new]);
        }
        let (mut own, mut rows) = (own.into_iter(), Vec::new());
        let edits = block.folds.edits.iter().filter_map(|it| {
            let edit = &file.reasons[it.edit.0].moved.as_ref()?.edits[it.edit.1];
            // The lines that took the source's place follow it.
            let is_near = it.source.start < end && start < it.source.end + edit.new.len();
            is_near.then_some((&it.source, edit))
        });
        let edits: Vec<_> = edits.collect();
        for &(source, edit) in &edits {
            rows.extend(
                own.by_ref()
                    .take(source.start.saturating_sub(start + rows.len())),
            );
            let source = source.clone().zip(edit.source_rows(self.diff));
            rows.extend(source.filter_map(|(at, row)| (start..end).contains(&at).then_some(row)));
        }
        rows.extend(own);
        for (source, edit) in edits {
            let [from, to] = [source.end, source.end + edit.new.len()];
            let added = from.clamp(start, end) - start..to.clamp(start, end) - start;
            edit.mark_words(self.diff, &mut rows[added], self.colours.new);
        }
        for (at, row) in (start..).zip(&mut rows) {
            row.dim = block.folds.context.binary_search(&at).is_ok();
        }
        rows
    }

    /// The shape of every row of `block`.
    pub fn shapes(&self, block: &Block) -> Vec<RowShape> {
        with_sources(self.own_shapes(block), &block.folds.edits)
    }
}

/// The edits to the code that moved into the hunk with these rows.
fn edit_rows(file: &FoldedFile, own: &[RowShape]) -> Vec<EditRows> {
    let numbered = own.iter().enumerate();
    let lines = Vec::from_iter(numbered.filter_map(|(at, shape)| Some((shape.new?, at))));
    let reasons = lines.iter().map(|&(line, _)| line);
    let mut reasons = Vec::from_iter(reasons.filter_map(|line| file.reason_at(Side::New, line)));
    reasons.sort_unstable();
    reasons.dedup();
    let mut edits = Vec::new();
    for reason in reasons {
        let moved = file.reasons[reason].moved.iter();
        for (n, edit) in moved.flat_map(|moved| &moved.edits).enumerate() {
            let found = lines.binary_search_by_key(&(edit.new.start as u32 + 1), |it| it.0);
            edits.extend(found.map(|at| (lines[at].1, (reason, n), edit.removed())));
        }
    }
    edits.sort_unstable();
    let mut inserted = 0;
    let place = |(after_own, edit, removed)| {
        inserted += removed;
        EditRows {
            edit,
            source: after_own + inserted - removed..after_own + inserted,
            after_own,
        }
    };
    edits.into_iter().map(place).collect()
}

fn with_sources(own: Vec<RowShape>, edits: &[EditRows]) -> Vec<RowShape> {
    if edits.is_empty() {
        return own;
    }
    let (mut own, mut shapes) = (own.into_iter(), Vec::<RowShape>::new());
    for edit in edits {
        shapes.extend(own.by_ref().take(edit.source.start - shapes.len()));
        let source = RowShape {
            kind: RowKind::Removed,
            old: None,
            new: None,
            seen: false,
        };
        shapes.resize(edit.source.end, source);
    }
    shapes.extend(own);
    shapes
}

/// Gathers the rows that have `reasons` into folds, and leaves a few around each edit.
fn fold_rows(
    folds: &mut BlockFolds,
    file: &FoldedFile,
    shapes: &[RowShape],
    reasons: &[Option<usize>],
) {
    let mut end = 0;
    for run in reasons.chunk_by(|a, b| a == b) {
        let whole = end..end + run.len();
        end = whole.end;
        let Some(reason) = run[0] else { continue };
        let edits = &folds.edits;
        let next = edits.partition_point(|edit| edit.source.start < whole.end);
        let is_own = |edit: &&EditRows| edit.edit.0 == reason;
        let last = folds.folded.last().filter(|last| last.reason == reason);
        let since = last.map_or(0, |last| last.rows.end);
        let above = edits[..next].last().filter(is_own);
        let above = above.filter(|edit| edit.source.start >= since);
        let below = edits.get(next).filter(is_own);
        let below = below.filter(|edit| edit.source.start == whole.end);
        let [mut above, mut below] = [above, below].map(|it| it.map_or(0, |_| MOVED_CONTEXT));
        if above + below > 0 && whole.len() <= above + below + 1 {
            // The first part of a move has its label, however short it is.
            (above, below) = last.map_or((0, 0), |_| (whole.len(), 0));
        }
        let beside = [whole.start.checked_sub(1), Some(whole.end)];
        let mut beside = beside
            .into_iter()
            .filter_map(|at| Some((shapes.get(at?)?, reasons[at?])));
        if file.reasons[reason].kind == FoldKind::Format
            && whole.len() < MIN_FORMAT_ROWS
            && beside.any(|(shape, reason)| shape.kind != RowKind::Context && reason.is_none())
        {
            above = whole.len();
        }
        let rows = whole.start + above..whole.end - below;
        let shown = (whole.start..rows.start).chain(rows.end..whole.end);
        (folds.context).extend(shown.filter(|&at| shapes[at].kind != RowKind::Context));
        let is_changed = |shape: &&RowShape| shape.old.is_some() != shape.new.is_some();
        let lines = shapes[rows.clone()].iter().filter(is_changed).count();
        if lines > 0 {
            folds.folded.push(FoldedRows {
                rows,
                lines,
                kind: file.reasons[reason].kind,
                reason,
                moved: None,
            });
        }
    }
}

fn move_label(reason: &Reason) -> Option<MoveLabel> {
    let moved = reason.moved.as_ref()?;
    let place = Place {
        file: moved.other_file,
        side: match moved.side {
            Side::Old => Side::New,
            Side::New => Side::Old,
        },
        line: moved.other_line,
    };
    let scopes = moved.scopes.as_ref().map(|scopes| {
        let [left, entered] = scopes
            .each_ref()
            .map(|it| it.as_deref().unwrap_or("top level"));
        format!("{left} → {entered}")
    });
    let notes = [
        Some(text::list(&moved.names, NAMES)).filter(|names| !names.is_empty()),
        scopes,
        moved.reindented.then(|| "re-indented".into()),
        moved.edited.then(|| "edited on the way".into()),
    ];
    let shown = |note: String| text::visible_line(&text::shorten(&note, 160)).into_owned();
    Some(MoveLabel {
        lines: moved.lines,
        link: (place, format!("{}:{}", moved.other_path, place.line)),
        notes: notes.into_iter().flatten().map(shown).collect(),
    })
}
