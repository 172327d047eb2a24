//! Finding text in a file's hunks.

use std::ops::Range;

use super::{FileDiff, RowKind, Side};
use crate::base::text;

/// A row that matches the search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match<'a> {
    pub side: Side,
    pub line: u32,
    /// The whole line, with the bytes that are not UTF-8 escaped.
    pub text: &'a str,
    /// Where in `text` the first match is.
    pub at: Range<usize>,
}

impl FileDiff<'_> {
    /// Maps the first `most` hunk rows that contain `query` through `keep`.
    pub fn search<T>(&self, query: &str, most: usize, keep: impl Fn(Match<'_>) -> T) -> Vec<T> {
        let texts = [Side::Old, Side::New].map(|side| text::from_bytes(self.text(side)));
        if texts.iter().all(|text| locate(query, text).is_none()) {
            return Vec::new();
        }
        let [old, new] = texts
            .each_ref()
            .map(|text| text.lines().collect::<Vec<_>>());
        let rows = (0..self.hunk_count()).flat_map(|hunk| self.hunk_shapes(hunk));
        let matches = rows.filter_map(|row| {
            let (side, line, lines) = match row.kind {
                RowKind::Removed => (Side::Old, row.old?, &old),
                RowKind::Context | RowKind::Added => (Side::New, row.new?, &new),
            };
            let text = *lines.get(line as usize - 1)?;
            Some(keep(Match {
                side,
                line,
                text,
                at: locate(query, text)?,
            }))
        });
        matches.take(most).collect()
    }
}

/// Where `query` first is in `text`. Case matters only if the query has a capital letter.
fn locate(query: &str, text: &str) -> Option<Range<usize>> {
    let start = match query.contains(char::is_uppercase) {
        true => text.find(query),
        false => lowered(text).find(query),
    };
    start.map(|start| start..start + query.len())
}

/// `text` in lower case, except for the few letters that would change its length.
fn lowered(text: &str) -> String {
    if text.is_ascii() {
        return text.to_lowercase();
    }
    let lower = |c: char| {
        c.to_lowercase()
            .next()
            .filter(|lower| lower.len_utf8() == c.len_utf8())
    };
    text.chars().map(|c| lower(c).unwrap_or(c)).collect()
}
