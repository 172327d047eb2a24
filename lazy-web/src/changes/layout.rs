//! Cutting one file into stretches, which a browser can lay out without having their rows.

use std::collections::HashSet;
use std::ops::Range;

use lazy_core::Side;
use lazy_core::internal::frontend::{Block, Canvas, FoldLabel, Lines, Part, RowKind, RowShape};
use serde::Serialize;

/// The most rows in a stretch, and so the most that one click on folded lines shows.
const STRETCH_ROWS: usize = 30;

/// Rows that were already read stay visible within this distance of an unread one.
const SEEN_CONTEXT: usize = 3;

/// Why a stretch is folded until it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    Unchanged,
    /// The stretch was read, in an earlier version of its hunk or with the hunk itself.
    Read,
    /// A snippet shows it.
    Quoted,
}

/// A row of the page, as the indexes of a block's rows: on the left and on the right. In one
/// column there is only a left.
pub type Pair = [Option<usize>; 2];

pub enum Content {
    /// The heading of the block at this index.
    Heading(usize),
    Rows(usize, Vec<Pair>),
    /// Unchanged lines, by their numbers on the new side.
    Context(Range<u32>),
    /// The row that stands for the stretches of a run.
    Label(usize, FoldLabel),
    /// Some of the packages in the table of the block at this index.
    Packages(usize, Range<usize>),
    /// What a table leaves out.
    Alert(String),
}

pub struct Stretch {
    pub content: Content,
    pub mark: Option<usize>,
    pub fold: Option<Fold>,
    /// The run of stretches that need no reading, and open together, if this is one of them.
    pub run: Option<usize>,
    /// The first and the last line that it has of the old side, and of the new.
    pub lines: [Option<(u32, u32)>; 2],
}

impl Stretch {
    pub fn row_count(&self) -> usize {
        match &self.content {
            Content::Heading(_) => 0,
            Content::Rows(_, pairs) => pairs.len(),
            Content::Context(lines) => lines.len(),
            Content::Label(..) | Content::Alert(_) => 1,
            Content::Packages(_, packages) => packages.len(),
        }
    }
}

pub struct Layout {
    pub blocks: Vec<Block>,
    pub stretches: Vec<Stretch>,
    /// Whether the file has two columns. A file with only one side never does.
    pub split: bool,
    /// The number of the last run. The first is 1.
    last_run: usize,
}

impl Layout {
    /// A snippet has the lines that it quotes. A file has all of its lines, most of them folded.
    pub fn new(canvas: &Canvas<'_>, part: &Part, split: bool, unread_only: bool) -> Self {
        let entry = canvas.diff.entry();
        let whole = part.file().filter(|_| matches!(part, Part::File { .. }));
        let blocks = canvas.blocks(whole.map(Part::whole).as_ref().unwrap_or(part));
        let mut layout = Self {
            blocks: Vec::new(),
            stretches: Vec::new(),
            last_run: 0,
            split: split && entry.old.is_some() && entry.new.is_some() && entry.old != entry.new,
        };
        let own: HashSet<usize> = part.marks(&canvas.summary).into_iter().collect();
        let mut next = [1, 1];
        // Hunks that are wholly folded share the first one's heading, and one row.
        let is_own = |block: &Block| block.mark.is_some_and(|mark| own.contains(&mark));
        let shares = blocks.chunk_by(|one, next| {
            one.folds_with(next) && one.read == next.read && is_own(one) == is_own(next)
        });
        let shared = shares.flat_map(|blocks| {
            let folds = blocks.iter().filter_map(Block::whole_fold);
            let lines: usize = folds.map(|fold| fold.lines).sum();
            (0..blocks.len()).map(move |at| (at == 0).then_some(lines))
        });
        let shared: Vec<Option<usize>> = shared.collect();
        for (block, shared_lines) in blocks.into_iter().zip(shared) {
            let (start, run) = (layout.stretches.len(), layout.last_run);
            let mark = block.mark.map(|mark| &canvas.summary.marks[mark]);
            if let Some(hunk) = mark.filter(|mark| mark.is_hunk() && whole.is_some()) {
                layout.add_context(next[0], next[1]..hunk.new.start);
                next = [hunk.old, hunk.new].map(|Lines { start, count }| start + count);
            }
            let fold = match block.mark {
                Some(mark) if !own.contains(&mark) => Some(Fold::Quoted),
                _ => (unread_only && block.read).then_some(Fold::Read),
            };
            let quoted = canvas.rows_in_snippets(part, &block);
            layout.add_block(canvas.shapes(&block), block, fold, shared_lines, &quoted);
            if shared_lines.is_none() {
                (layout.stretches[start..].iter_mut()).for_each(|it| it.run = Some(run));
            }
        }
        if whole.is_some() && next[1] > 0 {
            layout.add_context(next[0], next[1]..canvas.diff.line_count(Side::New) + 1);
        }
        layout
    }

    /// `old` is the number that the first of `lines` has on the old side.
    fn add_context(&mut self, old: u32, lines: Range<u32>) {
        for piece in evenly(lines.len()) {
            let (from, to) = (piece.start as u32, piece.end as u32);
            self.stretches.push(Stretch {
                content: Content::Context(lines.start + from..lines.start + to),
                mark: None,
                fold: Some(Fold::Unchanged),
                run: None,
                lines: [old, lines.start].map(|first| Some((first + from, first + to - 1))),
            });
        }
    }

    /// `shared_lines` are those of the hunks that share its row, or `None` if it shares an earlier
    /// hunk's.
    fn add_block(
        &mut self,
        shapes: Vec<RowShape>,
        block: Block,
        fold: Option<Fold>,
        shared_lines: Option<usize>,
        quoted: &[Range<usize>],
    ) {
        let (at, mark, folded) = (self.blocks.len(), block.mark, block.folds.folded.clone());
        let without_lines = |content| Stretch {
            content,
            mark,
            fold,
            run: None,
            lines: [None; 2],
        };
        let (table, is_whole) = (
            evenly(block.folds.packages.len()),
            block.whole_fold().is_some(),
        );
        let alert = block.folds.alert.clone().map(Content::Alert);
        self.blocks.push(block);
        (self.stretches).extend(mark.map(|_| without_lines(Content::Heading(at))));
        (self.stretches).extend(table.map(|some| without_lines(Content::Packages(at, some))));
        self.stretches.extend(alert.map(without_lines));
        let mut next = 0;
        for folded in folded {
            self.add_rows(&shapes, next..folded.rows.start, fold, None, quoted);
            if let Some(shared_lines) = shared_lines {
                let label = folded.label(if is_whole { shared_lines } else { folded.lines });
                self.last_run += 1;
                (self.stretches).push(without_lines(Content::Label(self.last_run, label)));
            }
            next = folded.rows.end;
            self.add_rows(&shapes, folded.rows, fold, Some(self.last_run), &[]);
        }
        self.add_rows(&shapes, next..shapes.len(), fold, None, quoted);
    }

    /// Adds `rows` of the last block, which has `shapes`. A snippet above shows those in `quoted`.
    fn add_rows(
        &mut self,
        shapes: &[RowShape],
        rows: Range<usize>,
        fold: Option<Fold>,
        in_run: Option<usize>,
        quoted: &[Range<usize>],
    ) {
        let at = self.blocks.len() - 1;
        let mark = self.blocks[at].mark;
        let pairs = match self.split {
            true => side_by_side(shapes, rows),
            false => rows.map(|row| [Some(row), None]).collect(),
        };
        let seen = |pair: &Pair| pair.iter().flatten().all(|&row| shapes[row].seen);
        let is_far = |at: usize| {
            let near = at.saturating_sub(SEEN_CONTEXT)..pairs.len().min(at + SEEN_CONTEXT + 1);
            pairs[near].iter().all(seen)
        };
        let is_quoted = |pair: &Pair| {
            let mut rows = pair.iter().flatten();
            rows.all(|row| quoted.iter().any(|run| run.contains(row)))
        };
        let fold_of = |at: usize| match is_quoted(&pairs[at]) {
            true => Some(Fold::Quoted),
            false => is_far(at).then_some(Fold::Read),
        };
        let folds: Vec<Option<Fold>> = (0..pairs.len()).map(fold_of).collect();
        let mut rest = pairs.as_slice();
        for run in folds.chunk_by(|a, b| a == b) {
            let own = rest.split_off(..run.len()).unwrap_or_default();
            let seen = run[0].filter(|&fold| fold != Fold::Read || run.len() > SEEN_CONTEXT);
            for piece in evenly(own.len()).map(|piece| &own[piece]) {
                let reach = |number: fn(&RowShape) -> Option<u32>| {
                    let rows = piece.iter().flatten().flatten();
                    let numbers = rows.filter_map(|&row| number(&shapes[row]));
                    numbers.clone().min().zip(numbers.max())
                };
                self.stretches.push(Stretch {
                    content: Content::Rows(at, piece.to_vec()),
                    mark,
                    fold: fold.or(seen),
                    run: in_run,
                    lines: [reach(|row| row.old), reach(|row| row.new)],
                });
            }
        }
    }
}

/// `0..count` in as few pieces as a stretch allows, all about the same size.
fn evenly(count: usize) -> impl Iterator<Item = Range<usize>> {
    let pieces = count.div_ceil(STRETCH_ROWS);
    (0..pieces).map(move |n| n * count / pieces..(n + 1) * count / pieces)
}

/// Sets each run of removed rows beside the added ones that follow it.
fn side_by_side(shapes: &[RowShape], rows: Range<usize>) -> Vec<Pair> {
    let (mut pairs, mut unmatched): (Vec<Pair>, _) = (Vec::new(), 0..0);
    for row in rows {
        match shapes[row].kind {
            RowKind::Context => {
                pairs.push([Some(row); 2]);
                unmatched = 0..0;
            }
            RowKind::Removed => {
                let first = unmatched.next().unwrap_or(pairs.len());
                pairs.push([Some(row), None]);
                unmatched = first..pairs.len();
            }
            RowKind::Added => match unmatched.next() {
                Some(pair) => pairs[pair][1] = Some(row),
                None => pairs.push([None, Some(row)]),
            },
        }
    }
    pairs
}
