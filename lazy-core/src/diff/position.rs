//! Distinguishing a hunk from other places in its file that have the same lines.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem::Finder;

use super::Digest;
use super::FileDiff;
use super::file::{CONTEXT, Hunk};

/// Up to this many hunks, searching the file for each is quicker than indexing its lines.
const SEARCHED_HUNKS: usize = 64;

/// A hunk whose every line occurs more often than this is assumed to match elsewhere too.
const MAX_CANDIDATES: usize = 256;

/// The old side of a file, in which a hunk's context and removed lines may occur more than once.
pub(super) struct Positions<'a> {
    diff: &'a FileDiff<'a>,
    index: OnceCell<Index<'a>>,
}

struct Index<'a> {
    lines: Vec<&'a [u8]>,
    /// Where each distinct line occurs.
    occurrences: HashMap<&'a [u8], Vec<u32>>,
    /// The lines that occur once, in order.
    unique: Vec<u32>,
}

impl<'a> Positions<'a> {
    pub fn new(diff: &'a FileDiff<'a>) -> Self {
        let index = OnceCell::new();
        Self { diff, index }
    }

    /// `None` if `hunk` matches in only one place. Otherwise a digest of the nearest line above it
    /// that occurs once, and of its distance from that line, which edits elsewhere do not change.
    pub fn of(&self, hunk: &Hunk) -> Option<Digest> {
        if self.is_at_an_end(hunk) || self.is_found_once(&hunk.old) {
            return None;
        }
        let index = self.index.get_or_init(|| Index::of(self.diff.old.lines()));
        if !index.repeats(&hunk.old) {
            return None;
        }
        let start = hunk.old.start as u32;
        let above = &index.unique[..index.unique.partition_point(|&line| line < start)];
        let (line, distance) = match above.last() {
            Some(&line) => (index.lines[line as usize], start - line),
            None => (&[][..], start),
        };
        Some(Digest::of_parts([line, &distance.to_le_bytes()]))
    }

    /// Only a hunk at the start or the end of its file has less context.
    fn is_at_an_end(&self, hunk: &Hunk) -> bool {
        let edits = &self.diff.edits[hunk.edits.clone()];
        let before = edits[0].old.start - hunk.old.start;
        let after = hunk.old.end - edits[edits.len() - 1].old.end;
        before.min(after) < CONTEXT
    }

    fn is_found_once(&self, lines: &Range<usize>) -> bool {
        let old = &self.diff.old;
        let (start, end) = (old.offset(lines.start), old.offset(lines.end));
        self.diff.hunks.len() <= SEARCHED_HUNKS && {
            let finder = Finder::new(&old.text[start..end]);
            let around = [&old.text[..end - 1], &old.text[start + 1..]];
            around.iter().all(|text| finder.find(text).is_none())
        }
    }
}

impl<'a> Index<'a> {
    fn of(lines: Vec<&'a [u8]>) -> Self {
        let mut occurrences: HashMap<&[u8], Vec<u32>> = HashMap::new();
        for (at, line) in (0..).zip(&lines) {
            occurrences.entry(line).or_default().push(at);
        }
        let unique = occurrences.values().filter(|places| places.len() == 1);
        let mut unique: Vec<u32> = unique.map(|places| places[0]).collect();
        unique.sort_unstable();
        Self {
            lines,
            occurrences,
            unique,
        }
    }

    /// Whether the lines of `range` also occur elsewhere.
    fn repeats(&self, range: &Range<usize>) -> bool {
        let wanted = &self.lines[range.clone()];
        let candidates = wanted.iter().map(|line| &self.occurrences[line]);
        let rarest = candidates
            .enumerate()
            .min_by_key(|(_, places)| places.len());
        rarest.is_some_and(|(offset, places)| {
            let mut starts = places
                .iter()
                .filter_map(|&at| (at as usize).checked_sub(offset));
            places.len() > MAX_CANDIDATES
                || starts
                    .any(|start| start != range.start && self.lines[start..].starts_with(wanted))
        })
    }
}
