//! Cutting one file into stretches, which a browser can lay out without having their rows.

use std::collections::HashSet;
use std::ops::Range;

use lazy_core::Side;
use lazy_core::internal::frontend::{Block, Canvas, Lines, Part, RowKind, RowShape};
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
}

pub struct Stretch {
    pub content: Content,
    pub mark: Option<usize>,
    pub fold: Option<Fold>,
    /// The first and the last line that it has of the old side, and of the new.
    pub lines: [Option<(u32, u32)>; 2],
}

impl Stretch {
    pub fn row_count(&self) -> usize {
        match &self.content {
            Content::Heading(_) => 0,
            Content::Rows(_, pairs) => pairs.len(),
            Content::Context(lines) => lines.len(),
        }
    }
}

pub struct Layout {
    pub blocks: Vec<Block>,
    pub stretches: Vec<Stretch>,
    /// Whether the file has two columns. A file with only one side never does.
    pub split: bool,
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
            split: split && entry.old.is_some() && entry.new.is_some() && entry.old != entry.new,
        };
        let own: HashSet<usize> = part.marks(&canvas.summary).into_iter().collect();
        let mut next = [1, 1];
        for block in blocks {
            let mark = block.mark.map(|mark| &canvas.summary.marks[mark]);
            if let Some(hunk) = mark.filter(|mark| mark.is_hunk && whole.is_some()) {
                layout.add_context(next[0], next[1]..hunk.new.start);
                next = [hunk.old, hunk.new].map(|Lines { start, count }| start + count);
            }
            let fold = match block.mark {
                Some(mark) if !own.contains(&mark) => Some(Fold::Quoted),
                _ => (unread_only && block.read).then_some(Fold::Read),
            };
            layout.add_block(canvas.shapes(&block), block, fold);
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
                lines: [old, lines.start].map(|first| Some((first + from, first + to - 1))),
            });
        }
    }

    fn add_block(&mut self, shapes: Vec<RowShape>, block: Block, fold: Option<Fold>) {
        let (at, mark) = (self.blocks.len(), block.mark);
        self.blocks.push(block);
        if mark.is_some() {
            self.stretches.push(Stretch {
                content: Content::Heading(at),
                mark,
                fold,
                lines: [None; 2],
            });
        }
        let pairs = match self.split {
            true => side_by_side(&shapes),
            false => (0..shapes.len()).map(|row| [Some(row), None]).collect(),
        };
        let seen = |pair: &Pair| pair.iter().flatten().all(|&row| shapes[row].seen);
        let is_far = |at: usize| {
            let near = at.saturating_sub(SEEN_CONTEXT)..pairs.len().min(at + SEEN_CONTEXT + 1);
            pairs[near].iter().all(seen)
        };
        let far: Vec<bool> = (0..pairs.len()).map(is_far).collect();
        let mut rest = pairs.as_slice();
        for run in far.chunk_by(|a, b| a == b) {
            let own = rest.split_off(..run.len()).unwrap_or_default();
            let seen = (run[0] && run.len() > SEEN_CONTEXT).then_some(Fold::Read);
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
fn side_by_side(shapes: &[RowShape]) -> Vec<Pair> {
    let (mut pairs, mut unmatched): (Vec<Pair>, _) = (Vec::new(), 0..0);
    for (row, shape) in shapes.iter().enumerate() {
        match shape.kind {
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
