//! Distinguishing a hunk from other places in its file that have the same lines.

use std::cell::OnceCell;
use std::ops::Range;

use imara_diff::{Interner, Token};
use memchr::memmem::Finder;

use super::Digest;
use super::FileDiff;
use super::file::{CONTEXT, Hunk};

/// Up to this many hunks, searching the file for each is quicker than indexing its lines.
const SEARCHED_HUNKS: usize = 64;

/// If a hunk's longest line occurs more often than this, the file is searched for all of its text.
const COMPARED_PLACES: usize = 8;

/// A hunk whose every line occurs more often than this is assumed to match elsewhere too.
const MAX_CANDIDATES: usize = 256;

/// The old side of a file, in which a hunk's context and removed lines may occur more than once.
pub(super) struct Positions<'a> {
    diff: &'a FileDiff<'a>,
    index: OnceCell<Index<'a>>,
}

struct Index<'a> {
    lines: Vec<&'a [u8]>,
    tokens: Vec<Token>,
    /// For each token, how many lines have it, and the last of them.
    occurrences: Vec<(u32, Option<u32>)>,
    /// For each line, the nearest equal one above it.
    previous: Vec<Option<u32>>,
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

    /// Whether the bytes of `lines`, which have their whole context, occur nowhere else.
    fn is_found_once(&self, lines: &Range<usize>) -> bool {
        if self.diff.hunks.len() > SEARCHED_HUNKS {
            return false;
        }
        let old = &self.diff.old;
        let (start, end) = (old.offset(lines.start), old.offset(lines.end));
        let wanted = &old.text[start..end];
        // Only the first and the last line can match a part of another.
        let inner = lines.start + 1..lines.end - 1;
        let longest = (inner.max_by_key(|&line| old.line(line).len())).unwrap_or(lines.start);
        let lead = old.offset(longest) - start;
        let mut places = old.offsets_of(old.line(longest));
        let is_copy = |place: usize| {
            let from = place.checked_sub(lead).filter(|&from| from != start);
            from.is_some_and(|from| old.text[from..].starts_with(wanted))
        };
        if places.by_ref().take(COMPARED_PLACES).any(is_copy) {
            return false;
        }
        places.next().is_none() || {
            let finder = Finder::new(wanted);
            let around = [&old.text[..end - 1], &old.text[start + 1..]];
            around.iter().all(|text| finder.find(text).is_none())
        }
    }
}

impl<'a> Index<'a> {
    fn of(lines: Vec<&'a [u8]>) -> Self {
        let mut interner = Interner::new(lines.len());
        let tokens = Vec::from_iter(lines.iter().map(|&line| interner.intern(line)));
        let mut occurrences = vec![(0, None); interner.num_tokens() as usize];
        let previous = Vec::from_iter((0..).zip(&tokens).map(|(at, token)| {
            let (count, last) = &mut occurrences[token.0 as usize];
            *count += 1;
            last.replace(at)
        }));
        // Tokens are numbered in the order of their first lines.
        let unique = occurrences.iter().filter(|(count, _)| *count == 1);
        Self {
            unique: unique.filter_map(|&(_, line)| line).collect(),
            lines,
            tokens,
            occurrences,
            previous,
        }
    }

    /// Whether the lines of `range` also occur elsewhere.
    fn repeats(&self, range: &Range<usize>) -> bool {
        let wanted = &self.tokens[range.clone()];
        let candidates = wanted.iter().map(|it| self.occurrences[it.0 as usize]);
        let rarest = candidates.enumerate().min_by_key(|(_, (count, _))| *count);
        rarest.is_some_and(|(offset, (count, last))| {
            let places = std::iter::successors(last, |&at| self.previous[at as usize]);
            let mut starts = places.filter_map(|at| (at as usize).checked_sub(offset));
            count as usize > MAX_CANDIDATES
                || starts
                    .any(|start| start != range.start && self.tokens[start..].starts_with(wanted))
        })
    }
}
