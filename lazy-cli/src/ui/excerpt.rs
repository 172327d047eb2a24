//! The rows of one part of a file. They outlive the file's bytes, so that they can be laid out
//! repeatedly.

use std::collections::HashMap;
use std::ops::Range;

use lazy_core::Side;
use lazy_core::internal::frontend::{Block, Canvas, Part, Row, RowKind};

#[derive(Debug, Default)]
pub struct Excerpt {
    pub blocks: Vec<(Block, Vec<Row>)>,
    /// By mark, the rows that a snippet above shows.
    pub in_snippets: HashMap<usize, Vec<Range<usize>>>,
    /// The width of the highest line number of the old side and of the new. 0 for one with no lines.
    digits: [usize; 2],
}

impl Excerpt {
    /// `canvas` is what [`Project::paint`](lazy_core::Project::paint) gives for `part`.
    pub fn of(part: &Part, canvas: Option<&Canvas<'_>>) -> Self {
        let Some(canvas) = canvas else {
            return Self::default();
        };
        let with_rows = |block| {
            let rows = canvas.rows(&block, 0..usize::MAX);
            (block, rows)
        };
        let digits = |side| {
            canvas
                .diff
                .line_count(side)
                .checked_ilog10()
                .map_or(0, |log| (log as usize + 1).max(3))
        };
        let blocks = canvas.blocks(part);
        let in_snippets = blocks.iter().filter_map(|block| {
            let rows = canvas.rows_in_snippets(part, block);
            block.mark.filter(|_| !rows.is_empty()).zip(Some(rows))
        });
        Self {
            in_snippets: in_snippets.collect(),
            blocks: blocks.into_iter().map(with_rows).collect(),
            digits: [Side::Old, Side::New].map(digits),
        }
    }

    /// The blocks in runs that one row stands for: hunks that are wholly folded for one reason,
    /// and all `read` or all not. Any other block is a run by itself.
    pub fn runs<'a>(&'a self, read: &'a [bool]) -> impl Iterator<Item = &'a [(Block, Vec<Row>)]> {
        let is_read = |block: &Block| block.mark.and_then(|mark| read.get(mark));
        (self.blocks).chunk_by(move |(one, _), (next, _)| {
            one.folds_with(next) && is_read(one) == is_read(next)
        })
    }

    /// The columns before a row: its numbers, or spaces as wide.
    pub fn gutter(&self, numbers: [Option<u32>; 2]) -> String {
        let columns = numbers
            .into_iter()
            .zip(self.digits)
            .filter(|&(_, digits)| digits > 0);
        columns
            .map(|(number, digits)| {
                format!(
                    "{:>digits$} ",
                    number.map(|n| n.to_string()).unwrap_or_default()
                )
            })
            .collect()
    }

    /// The first line that the hunk with this mark adds or, if it adds none, removes.
    pub fn first_change(&self, mark: usize) -> Option<(Side, u32)> {
        let (_, rows) = self
            .blocks
            .iter()
            .find(|(block, _)| block.mark == Some(mark))?;
        let first = |kind| {
            rows.iter()
                .filter(|row| row.kind == kind)
                .find_map(place_of)
        };
        first(RowKind::Added).or_else(|| first(RowKind::Removed))
    }
}

/// A row's line on the new side, else on the old.
pub fn place_of(row: &Row) -> Option<(Side, u32)> {
    let new = row.new.map(|line| (Side::New, line));
    new.or(row.old.map(|line| (Side::Old, line)))
}
