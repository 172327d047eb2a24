//! Which lines differ between two lists of lines, at a cost that is linear in their length.
//!
//! The histogram algorithm is quadratic at worst, so it only ever sees a window. Longer input is
//! first cut at lines that occur once on each side. Both methods do badly on repeated text, so a
//! result that is far too long is replaced by that of Myers' algorithm, git's default.

use std::collections::HashMap;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::Side;

/// How many lines of each side are compared at once.
const WINDOW: usize = 2048;

/// The same for Myers' algorithm, whose cost grows more slowly.
const MYERS_WINDOW: usize = 1 << 16;

/// Up to this many changed lines, Myers' algorithm finds the minimal diff.
const EXACT_LINES: usize = 256;

/// The equal lines kept around a difference, for the indent heuristic to slide it through.
const SLIDE: usize = 100;

/// The `old` lines were replaced by the `new` ones. Both count from 0, and one may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Edit {
    pub fn whole(old: usize, new: usize) -> Self {
        Self {
            old: 0..old,
            new: 0..new,
        }
    }

    /// The lines of `side`, then those of the other.
    pub fn seen_from(&self, side: Side) -> (&Range<usize>, &Range<usize>) {
        match side {
            Side::Old => (&self.old, &self.new),
            Side::New => (&self.new, &self.old),
        }
    }

    fn fits(&self, window: usize) -> bool {
        (self.old.len() as u64) * (self.new.len() as u64) <= (window as u64).pow(2)
    }
}

/// Where `line` of `side` is on the other side, or else the edit that contains it.
pub(super) fn counterpart(edits: &[Edit], side: Side, line: usize) -> Result<usize, &Edit> {
    let begun = edits.partition_point(|edit| edit.seen_from(side).0.start <= line);
    let Some(edit) = edits[..begun].last() else {
        return Ok(line);
    };
    let (here, there) = edit.seen_from(side);
    let past = line.checked_sub(here.end).ok_or(edit)?;
    Ok(there.end + past)
}

/// The edits that turn `old` into `new`, in order, with an equal line between any two.
pub(super) fn between(old: &[&[u8]], new: &[&[u8]]) -> Vec<Edit> {
    let edits = by_histogram(old, new);
    let count = changed_lines(&edits);
    // Above the exact range, git's diff may be slightly shorter than the one found here.
    let is_too_long = |least: usize| match least <= EXACT_LINES {
        true => count > 2 * least,
        false => count > least + least / 2,
    };
    if count <= 2
        || !is_too_long(old.len().abs_diff(new.len()))
        || !is_too_long(unmatched_lines(&edits, old, new))
    {
        return edits;
    }
    let mut search = Search::new(old, new, Algorithm::Myers, MYERS_WINDOW);
    search.scan(Edit::whole(old.len(), new.len()));
    match is_too_long(changed_lines(&search.edits)) {
        true => search.edits,
        false => edits,
    }
}

fn changed_lines(edits: &[Edit]) -> usize {
    edits
        .iter()
        .map(|edit| edit.old.len() + edit.new.len())
        .sum()
}

/// The number of lines with no matching copy on the other side. This is a lower bound for any diff.
fn unmatched_lines(edits: &[Edit], old: &[&[u8]], new: &[&[u8]]) -> usize {
    let removed = edits.iter().flat_map(|edit| &old[edit.old.clone()]);
    let added = edits.iter().flat_map(|edit| &new[edit.new.clone()]);
    let mut surplus: HashMap<&[u8], isize> =
        HashMap::with_capacity(changed_lines(edits).min(WINDOW));
    for (line, step) in removed
        .map(|line| (line, -1))
        .chain(added.map(|line| (line, 1)))
    {
        *surplus.entry(line).or_default() += step;
    }
    surplus.values().map(|count| count.unsigned_abs()).sum()
}

fn by_histogram(old: &[&[u8]], new: &[&[u8]]) -> Vec<Edit> {
    let mut search = Search::new(old, new, Algorithm::Histogram, WINDOW);
    let mut rest = search.trim(Edit::whole(old.len(), new.len()));
    if !rest.fits(WINDOW) {
        let anchors = search.anchors(&rest);
        let end = (rest.old.end, rest.new.end);
        let next = anchors.iter().skip(1).chain([&end]);
        for (&(old, new), next) in anchors.iter().zip(next) {
            if (next.0 - rest.old.start).max(next.1 - rest.new.start) > WINDOW {
                search.scan(Edit {
                    old: rest.old.start..old,
                    new: rest.new.start..new,
                });
                (rest.old.start, rest.new.start) = (old, new);
            }
        }
    }
    search.scan(rest);
    search.edits
}

struct Search<'a> {
    old: &'a [&'a [u8]],
    new: &'a [&'a [u8]],
    algorithm: Algorithm,
    window: usize,
    edits: Vec<Edit>,
}

impl<'a> Search<'a> {
    fn new(old: &'a [&'a [u8]], new: &'a [&'a [u8]], algorithm: Algorithm, window: usize) -> Self {
        Self {
            old,
            new,
            algorithm,
            window,
            edits: Vec::new(),
        }
    }

    fn intern(&self, area: &Edit) -> InternedInput<&'a [u8]> {
        let mut input = InternedInput::default();
        input.reserve(area.old.len() as u32, area.new.len() as u32);
        let old = &self.old[area.old.clone()];
        input.update_before(old.iter().copied());
        let mut last_lines = vec![0; input.interner.num_tokens() as usize];
        for (line, token) in (0_u32..).zip(&input.before) {
            last_lines[token.0 as usize] = line;
        }
        // Most lines follow the line that they followed before, and need not be hashed again.
        let mut next = 0;
        for &line in &self.new[area.new.clone()] {
            let token = match old.get(next) == Some(&line) {
                true => input.before[next],
                false => {
                    let token = input.interner.intern(line);
                    next = (last_lines.get(token.0 as usize)).map_or(next, |&it| it as usize);
                    token
                }
            };
            next += 1;
            input.after.push(token);
        }
        input
    }

    /// `area` without the equal lines at its ends, except for [`SLIDE`] of them.
    fn trim(&self, area: Edit) -> Edit {
        let (old, new) = (&self.old[area.old.clone()], &self.new[area.new.clone()]);
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = backwards.take_while(|(a, b)| a == b).count();
        let (head, tail) = (head.saturating_sub(SLIDE), tail.saturating_sub(SLIDE));
        Edit {
            old: area.old.start + head..area.old.end - tail,
            new: area.new.start + head..area.new.end - tail,
        }
    }

    /// The longest list of lines that occur once on each side, in the same order on both.
    fn anchors(&self, area: &Edit) -> Vec<(usize, usize)> {
        let input = self.intern(area);
        let mut counts = vec![(0_u32, 0_u32, 0); input.interner.num_tokens() as usize];
        for token in &input.before {
            counts[token.0 as usize].0 += 1;
        }
        for (line, token) in area.new.clone().zip(&input.after) {
            let (_, count, place) = &mut counts[token.0 as usize];
            (*count, *place) = (*count + 1, line);
        }
        // Patience sorting: each line is linked to the end of the longest list that it can extend.
        let mut links: Vec<((usize, usize), Option<usize>)> = Vec::new();
        let mut ends: Vec<usize> = Vec::new();
        for (old, token) in area.old.clone().zip(&input.before) {
            if let (1, 1, new) = counts[token.0 as usize] {
                let length = ends.partition_point(|&end| links[end].0.1 < new);
                links.push(((old, new), ends[..length].last().copied()));
                match ends.get_mut(length) {
                    Some(end) => *end = links.len() - 1,
                    None => ends.push(links.len() - 1),
                }
            }
        }
        let chain = std::iter::successors(ends.last().copied(), |&link| links[link].1);
        let mut anchors: Vec<_> = chain.map(|link| links[link].0).collect();
        anchors.reverse();
        anchors
    }

    /// Finds the edits of `area`, a window at a time.
    fn scan(&mut self, area: Edit) {
        let mut rest = self.trim(area);
        while !rest.fits(self.window) {
            let first =
                |lines: &Range<usize>, count| lines.start..lines.end.min(lines.start + count);
            let window = Edit {
                old: first(&rest.old, self.window),
                new: first(&rest.new, self.window),
            };
            // Edits in the second half may be artifacts of where the window ends.
            let half = self.window / 2;
            let middle = (window.old.start + half, window.new.start + half);
            let early = |edit: &Edit| edit.old.start < middle.0 && edit.new.start < middle.1;
            for edit in self.compare(&window).into_iter().take_while(early) {
                (rest.old.start, rest.new.start) = (edit.old.end, edit.new.end);
                self.push(edit);
            }
            let equal = rest.old.clone().zip(rest.new.clone());
            let equal = equal
                .take_while(|&(old, new)| self.old[old] == self.new[new])
                .count();
            rest.old.start += equal;
            rest.new.start += equal;
        }
        for edit in self.compare(&rest) {
            self.push(edit);
        }
    }

    fn compare(&self, area: &Edit) -> Vec<Edit> {
        match (area.old.is_empty(), area.new.is_empty()) {
            (true, true) => return Vec::new(),
            (false, false) => {}
            _ => return vec![area.clone()],
        }
        let input = self.intern(area);
        let mut diff = Diff::compute(self.algorithm, &input);
        diff.postprocess_lines(&input);
        let shift = |lines: Range<u32>, by| by + lines.start as usize..by + lines.end as usize;
        let edits = diff.hunks().map(|hunk| Edit {
            old: shift(hunk.before, area.old.start),
            new: shift(hunk.after, area.new.start),
        });
        edits.collect()
    }

    fn push(&mut self, edit: Edit) {
        match self.edits.last_mut() {
            Some(last) if last.old.end == edit.old.start => {
                (last.old.end, last.new.end) = (edit.old.end, edit.new.end);
            }
            _ => self.edits.push(edit),
        }
    }
}
