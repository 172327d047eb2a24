//! A few lines of a diff as plain text, to show away from their file.

use serde::{Deserialize, Serialize};

use super::file::Hunk;
use super::{Colours, FileDiff, Row, RowKind};
use crate::base::text;

const MAX_ROWS: usize = 40;

/// The start of some edits, with their context.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShortDiff {
    /// Each line's sign as in a patch, and its text, which is safe to print.
    pub rows: Vec<(char, String)>,
    /// How many further lines are left out.
    pub more: usize,
    /// How many lines the edits add, including those that are left out.
    pub added: u32,
    pub removed: u32,
}

impl ShortDiff {
    /// What to say of the lines that are left out.
    pub fn rest(&self) -> Option<String> {
        (self.more > 0).then(|| format!("… and {}", text::count(self.more, "more line")))
    }

    /// The lines as in a patch, without a final newline.
    pub fn text(&self) -> String {
        let rows = self.rows.iter().map(|(sign, text)| format!("{sign}{text}"));
        Vec::from_iter(rows.chain(self.rest())).join("\n")
    }
}

impl FileDiff<'_> {
    /// The start of all the edits.
    pub(crate) fn short_whole(&self) -> ShortDiff {
        self.short(&Vec::from_iter(0..self.edits.len()))
    }

    /// The edits with these indexes, which are in order.
    pub(super) fn short(&self, edits: &[usize]) -> ShortDiff {
        let mut short = ShortDiff::default();
        let is_wanted = |edit: &usize| edits.binary_search(edit).is_ok();
        let hunk_of = |edit: usize| self.hunks.partition_point(|it: &Hunk| it.edits.end <= edit);
        let mut hunks = Vec::from_iter(edits.iter().map(|&edit| hunk_of(edit)));
        hunks.dedup();
        for hunk in hunks {
            let places = self.places(&self.hunks[hunk]).enumerate();
            for (at, place) in places.filter(|(_, place)| is_wanted(&place.edit)) {
                short.added += u32::from(place.kind == RowKind::Added);
                short.removed += u32::from(place.kind == RowKind::Removed);
                let is_blank = || self.line(place).trim_ascii().is_empty();
                if short.rows.is_empty() && place.kind == RowKind::Context && is_blank() {
                    continue;
                }
                if short.rows.len() == MAX_ROWS {
                    short.more += 1;
                    continue;
                }
                let rows = self.hunk_rows(hunk, at..at + 1, &Colours::default());
                short.rows.extend(rows.iter().map(plain));
            }
        }
        short
    }
}

fn plain(row: &Row) -> (char, String) {
    let [before, after] = [row.cut_before, row.cut].map(|cut| cut.map_or("", |_| "…"));
    (row.kind.sign(), format!("{before}{}{after}", row.text()))
}
