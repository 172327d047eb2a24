//! Code that was removed in one place and added in another.
//!
//! | Step | Reads | Gives |
//! |---|---|---|
//! | [`Hashes::of`], then [`candidates`] | Every file, keeping eight bytes for a line | Blocks that look alike |
//! | [`Block::read`] | Only the files of those blocks, with their syntax | Each block's text and scopes |
//! | [`fold`] | Those blocks, byte by byte | The lines that are proved to have moved |

mod block;
mod guards;
mod proof;
mod search;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::RepoPath;
use crate::diff::edits::Edit;
use crate::diff::version::Version;
use crate::diff::words::{self, Pairing};
use crate::diff::{FileDiff, Row, RowKind, Side, Span};

pub(crate) use block::{Block, Parsed};
pub(crate) use proof::fold;
pub(crate) use search::{AllHashes, Candidate, Hashes, candidates};

/// One end of a move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    /// The old side where the code left, and the new side where it arrived.
    pub side: Side,
    /// The file at the other end, by its index in the change.
    pub other_file: usize,
    pub other_path: RepoPath,
    /// The first line at the other end, from 1.
    pub other_line: u32,
    /// How many lines are folded at this end.
    pub lines: usize,
    /// The definitions that moved.
    pub names: Vec<String>,
    /// The scope that the code left, and the one that it entered. `None` without a grammar.
    pub scopes: Option<[Scope; 2]>,
    pub reindented: bool,
    pub edited: bool,
    /// The edits made on the way, in order. Only the new side has them.
    pub(crate) edits: Vec<MovedEdit>,
}

/// The function or type around some code. `None` at the top level of its file.
pub type Scope = Option<String>;

/// Lines of moved code that differ from their source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MovedEdit {
    /// The lines of the source, indented as they would be here. There may be none.
    before: Vec<u8>,
    /// The lines that took their place, from 0. There may be none.
    pub new: Range<usize>,
}

impl MovedEdit {
    fn version(&self) -> Version<'_> {
        Version::of_bytes(&self.before).into_text()
    }

    /// How many lines the source had.
    pub fn removed(&self) -> usize {
        self.version().line_count()
    }

    /// The lines of the source, with the words marked that differ from those in `diff`.
    pub fn source_rows(&self, diff: &FileDiff<'_>) -> Vec<Row> {
        let old = self.version();
        let edit = self.against(&old);
        let pairing = Pairing::new(&old, &diff.new, &edit);
        let row = |line| {
            let partner = pairing.partner(Side::Old, line);
            let changed = partner.map(|it| words::changed(Side::Old, old.line(line), it));
            let changed = changed.unwrap_or_default();
            Row {
                moved: true,
                ..Row::of(RowKind::Removed, &old, line, &[], &changed, true)
            }
        };
        edit.old.clone().map(row).collect()
    }

    /// Marks the words that differ from the source, in those of `rows` that are this edit's.
    pub fn mark_words(&self, diff: &FileDiff<'_>, rows: &mut [Row], spans: &[Span]) {
        let old = self.version();
        let edit = self.against(&old);
        let pairing = Pairing::new(&old, &diff.new, &edit);
        for row in rows.iter_mut().filter(|row| row.kind == RowKind::Added) {
            let line = row.new.map(|line| line as usize - 1);
            if let Some(line) = line.filter(|line| self.new.contains(line)) {
                let partner = pairing.partner(Side::New, line);
                let changed = partner.map(|it| words::changed(Side::New, diff.new.line(line), it));
                row.mark(&diff.new, line, spans, &changed.unwrap_or_default());
            }
        }
    }

    fn against(&self, old: &Version<'_>) -> Edit {
        Edit {
            old: 0..old.line_count(),
            new: self.new.clone(),
        }
    }
}

/// How much a line says: its letters and digits. Brackets and blanks say nothing.
fn weight(line: &[u8]) -> usize {
    let says = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    line.iter().filter(says).count()
}

/// A block that says less than this may be alike by chance.
const MIN_WEIGHT: usize = 40;

/// A shorter block is read as quickly as the row that would replace it.
const MIN_LINES: usize = 3;
