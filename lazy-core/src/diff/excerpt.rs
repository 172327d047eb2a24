//! The lines of a file that a comment or a snippet names.

use std::ops::RangeInclusive;

use super::edits::{self, counterpart};
use super::version::Version;
use super::{Row, RowKind, Side};
use crate::base::text;

const MAX_QUOTED_LINES: usize = 40;
const MAX_QUOTED_CHARACTERS: usize = 400;

/// How many lines a file has. `None` if it is binary.
pub fn count_lines(bytes: &[u8]) -> Option<u32> {
    let version = Version::of_bytes(bytes);
    (!version.opaque).then(|| version.line_count() as u32)
}

/// Where `lines` of `from` are in `to`, including any lines inserted between them. `None` if one of
/// them was edited or removed, or never existed.
pub fn follow(from: &[u8], to: &[u8], lines: RangeInclusive<u32>) -> Option<RangeInclusive<u32>> {
    let (from, to) = (Version::of_bytes(from), Version::of_bytes(to));
    let indexes = from.indexes(&lines);
    if indexes.len() != lines.size_hint().0 {
        return None;
    }
    let edits = edits::between(&from.lines(), &to.lines());
    let now = indexes.map(|index| counterpart(&edits, Side::Old, index).ok());
    let now: Vec<usize> = now.collect::<Option<_>>()?;
    Some(*now.first()? as u32 + 1..=*now.last()? as u32 + 1)
}

/// Where each of the `lines` of `from` is in `to`. Those that were edited or removed are left out.
pub fn follow_each(from: &[u8], to: &[u8], lines: &[u32]) -> Vec<u32> {
    let (from, to) = (Version::of_bytes(from), Version::of_bytes(to));
    let edits = edits::between(&from.lines(), &to.lines());
    let now = |line: &u32| {
        let index = counterpart(&edits, Side::Old, line.checked_sub(1)? as usize).ok()?;
        u32::try_from(index + 1).ok()
    };
    lines.iter().filter_map(now).collect()
}

/// The text of `lines`, safe to print and without a final newline. A long quote says what it leaves
/// out. `None` if the file is binary or has none of them.
pub fn quote(bytes: &[u8], lines: RangeInclusive<u32>) -> Option<String> {
    let version = Version::of_bytes(bytes);
    let mut indexes = version.indexes(&lines);
    let shown = indexes.by_ref().take(MAX_QUOTED_LINES).map(|index| {
        let line = Row::of(RowKind::Context, &version, index, &[], &[], false).text();
        text::shorten(&line, MAX_QUOTED_CHARACTERS).into_owned()
    });
    let mut shown: Vec<String> = shown.collect();
    if !indexes.is_empty() {
        shown.push(format!(
            "... and {}",
            text::count(indexes.len(), "more line")
        ));
    }
    (!shown.is_empty()).then(|| shown.join("\n"))
}
