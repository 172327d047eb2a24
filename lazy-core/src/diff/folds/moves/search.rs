//! Finding removed and added blocks that look alike, from the hashes of their lines.
//!
//! Runs of equal lines are claimed first, the heaviest first. Each then grows past small edits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use super::{MIN_LINES, MIN_WEIGHT, weight};
use crate::diff::{FileDiff, FoldedFile, RowKind, Side};

/// A pair of lines that was removed more often than this starts no run.
const MAX_SOURCES: usize = 32;

/// The least weight of a run that is claimed.
const MIN_RUN_WEIGHT: usize = MIN_WEIGHT / 2;

/// The most lines of each side in one edit to a moved block. A longer edit splits the move.
const MAX_GAP: usize = 12;

/// A line of a hunk that is not blank.
#[derive(Clone, Copy)]
struct Line {
    /// Of its text without the whitespace around it.
    hash: u32,
    /// Its index in the file, whose size limits it to three bytes.
    index: [u8; 3],
    /// 0 if it is unchanged, else one more than its weight.
    said: u8,
}

impl Line {
    /// Ends a hunk, or stands for a folded line. No block crosses it.
    const END: Self = Self {
        hash: 0,
        index: [u8::MAX; 3],
        said: 0,
    };

    fn new(text: &[u8], index: usize, is_changed: bool) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(text);
        let [a, b, c, _] = (index as u32).to_le_bytes();
        Self {
            hash: hasher.finish() as u32,
            index: [a, b, c],
            said: u8::from(is_changed) * (weight(text).min(100) as u8 + 1),
        }
    }

    fn index(self) -> usize {
        let [a, b, c] = self.index;
        u32::from_le_bytes([a, b, c, 0]) as usize
    }

    fn is_changed(self) -> bool {
        self.said > 0
    }
}

/// The lines of one file that may have moved, on each side.
#[derive(Default)]
pub(crate) struct Hashes([Vec<Line>; 2]);

impl Hashes {
    /// The lines that are `folded` for another reason take no part.
    pub fn of(diff: &FileDiff<'_>, folded: &FoldedFile) -> Self {
        // What a lockfile's table does not account for is shown in full.
        if folded.is_data() {
            return Self::default();
        }
        let sides = [(Side::Old, RowKind::Added), (Side::New, RowKind::Removed)];
        Self(sides.map(|(side, other_kind)| {
            let mut lines = Vec::new();
            for hunk in &diff.hunks {
                let start = lines.len();
                for place in diff.places(hunk).filter(|place| place.kind != other_kind) {
                    let index = [place.old, place.new][side as usize];
                    let text = diff.line(place).trim_ascii();
                    if folded.reason_at(side, index as u32 + 1).is_some() {
                        lines.push(Line::END);
                    } else if !text.is_empty() {
                        lines.push(Line::new(text, index, place.kind != RowKind::Context));
                    }
                }
                match lines[start..].iter().filter(|it| it.is_changed()).count() {
                    ..MIN_LINES => lines.truncate(start),
                    _ => lines.push(Line::END),
                }
            }
            lines.shrink_to_fit();
            lines
        }))
    }
}

/// The hashes of every file. They are joined as they come, so that they are never held twice.
#[derive(Default)]
pub(crate) struct AllHashes {
    sides: [Lines; 2],
    /// The files that came before their turn.
    early: BTreeMap<usize, Hashes>,
}

impl AllHashes {
    /// Each file must be added once, in any order.
    pub fn add(&mut self, file: usize, hashes: Hashes) {
        self.early.insert(file, hashes);
        while let Some(Hashes(next)) = self.early.remove(&self.sides[0].starts.len()) {
            for (side, lines) in self.sides.iter_mut().zip(next) {
                side.add(&lines);
            }
        }
    }
}

/// A removed block and an added one that look alike: for each, its file and its lines from 0.
#[derive(Clone, Debug)]
pub(crate) struct Candidate(pub [(usize, Range<usize>); 2]);

/// The blocks of `files` that may have moved. They share no line, except perhaps at their edges.
pub(crate) fn candidates(files: AllHashes) -> Vec<Candidate> {
    let mut search = Search {
        sides: files.sides,
        unjoined: HashMap::new(),
    };
    let mut blocks = Vec::new();
    for run in search.claim(search.runs()) {
        if search.join(run.first).is_some() {
            blocks.push([search.grow(run.first, -1), search.grow(run.last(), 1)]);
        }
    }
    let blocks = blocks.into_iter();
    blocks.filter_map(|block| search.candidate(block)).collect()
}

/// One side of every file, end to end. An [`Line::END`] comes first and last.
struct Lines {
    all: Vec<Line>,
    taken: Vec<bool>,
    /// Where each file starts.
    starts: Vec<usize>,
}

impl Default for Lines {
    fn default() -> Self {
        Self {
            all: vec![Line::END],
            taken: vec![true],
            starts: Vec::new(),
        }
    }
}

impl Lines {
    /// Adds the next file.
    fn add(&mut self, lines: &[Line]) {
        self.starts.push(self.all.len());
        self.all.extend_from_slice(lines);
        (self.taken).extend(lines.iter().map(|it| it.index == Line::END.index));
    }

    /// A hash of the line at `at` and the next, if both are changed and they say something.
    fn key(&self, at: usize) -> Option<u32> {
        let (one, next) = (self.all[at], *self.all.get(at + 1)?);
        (one.said > 1 && next.is_changed()).then(|| one.hash.rotate_left(7) ^ next.hash)
    }
}

/// A position among the old lines, and one among the new.
type At = [usize; 2];

fn step(at: At, by: isize) -> At {
    at.map(|at| at.wrapping_add_signed(by))
}

/// Lines that are equal on both sides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    first: At,
    count: usize,
}

impl Run {
    fn last(self) -> At {
        step(self.first, self.count as isize - 1)
    }

    fn pairs(self) -> impl Iterator<Item = At> {
        (0..self.count).map(move |n| step(self.first, n as isize))
    }
}

struct Search {
    sides: [Lines; 2],
    /// The claimed runs that are in no block yet, by their first pair and by their last.
    unjoined: HashMap<At, Run>,
}

impl Search {
    fn lines(&self, at: At) -> [Line; 2] {
        [0, 1].map(|side| self.sides[side].all[at[side]])
    }

    fn is_free(&self, at: At) -> bool {
        !self.sides[0].taken[at[0]] && !self.sides[1].taken[at[1]]
    }

    fn is_changed(&self, at: At) -> bool {
        self.lines(at).iter().all(|line| line.is_changed())
    }

    /// How many free and equal pairs there are from `at` on, in the direction of `by`.
    fn equal_from(&self, at: At, by: isize) -> usize {
        let is_equal = |&at: &At| {
            let [old, new] = self.lines(at);
            self.is_free(at) && old.hash == new.hash
        };
        (0..).map(|n| step(at, n * by)).take_while(is_equal).count()
    }

    fn weight(&self, run: Run) -> usize {
        let said = run.pairs().map(|at| self.lines(at).map(|line| line.said));
        said.map(|[old, new]| usize::from(old.min(new).saturating_sub(1)))
            .sum()
    }

    /// Every longest run around a pair of lines that is not too common.
    fn runs(&self) -> Vec<Run> {
        let [old, new] = &self.sides;
        let keyed = (0..old.all.len()).filter_map(|at| Some((old.key(at)?, at as u32)));
        let mut index: Vec<(u32, u32)> = keyed.collect();
        index.sort_unstable();
        // For each distance between the sides, where its last run ended on the new side.
        let mut reached: HashMap<usize, usize> = HashMap::new();
        let mut runs = Vec::new();
        for to in 0..new.all.len() {
            let Some(key) = new.key(to) else { continue };
            let sources = &index[index.partition_point(|&(other, _)| other < key)..];
            let sources = &sources[..sources.partition_point(|&(other, _)| other == key)];
            if sources.len() > MAX_SOURCES {
                continue;
            }
            if reached.len() > 16 * MAX_SOURCES {
                reached.retain(|_, end| *end > to);
            }
            for &(_, from) in sources {
                let (at, distance) = ([from as usize, to], to.wrapping_sub(from as usize));
                if reached.get(&distance).is_some_and(|&end| end > to) {
                    continue;
                }
                let (before, after) = (self.equal_from(step(at, -1), -1), self.equal_from(at, 1));
                reached.insert(distance, to + after);
                let run = Run {
                    first: step(at, -(before as isize)),
                    count: before + after,
                };
                if after > 0 && self.weight(run) >= MIN_RUN_WEIGHT {
                    runs.push(run);
                }
            }
        }
        runs
    }

    /// Takes the lines of `runs`, the heaviest first, and returns what each could still take.
    fn claim(&mut self, runs: Vec<Run>) -> Vec<Run> {
        let weighed = runs.into_iter().map(|run| (self.weight(run), Reverse(run)));
        let (mut waiting, mut claimed) = (BinaryHeap::from_iter(weighed), Vec::new());
        while let Some((_, Reverse(run))) = waiting.pop() {
            if run.pairs().all(|at| self.is_free(at)) {
                self.take(run.first, run.last());
                self.unjoined.extend([(run.first, run), (run.last(), run)]);
                claimed.push(run);
                continue;
            }
            let pairs: Vec<At> = run.pairs().filter(|&at| self.is_free(at)).collect();
            for part in pairs.chunk_by(|a, b| a[0] + 1 == b[0]) {
                let (first, count) = (part[0], part.len());
                let weight = self.weight(Run { first, count });
                if count > 1 && weight >= MIN_RUN_WEIGHT {
                    waiting.push((weight, Reverse(Run { first, count })));
                }
            }
        }
        claimed
    }

    fn take(&mut self, one: At, other: At) {
        for (side, lines) in self.sides.iter_mut().enumerate() {
            lines.taken[one[side].min(other[side])..=one[side].max(other[side])].fill(true);
        }
    }

    /// Makes the claimed run that starts or ends `at` part of a block.
    fn join(&mut self, at: At) -> Option<Run> {
        let run = *self.unjoined.get(&at)?;
        self.unjoined.remove(&run.first);
        self.unjoined.remove(&run.last());
        Some(run)
    }

    /// Extends a block from its `edge` in the direction of `by`, and returns the new edge.
    fn grow(&mut self, mut edge: At, by: isize) -> At {
        while let Some(next) = self.past_gap(edge, by) {
            self.take(edge, next);
            edge = next;
        }
        edge
    }

    /// The far end of the nearest run past `edge` that is worth the edit before it.
    fn past_gap(&mut self, edge: At, by: isize) -> Option<At> {
        let past =
            |side: usize, gap: usize| edge[side].wrapping_add_signed(by * (gap as isize + 1));
        let [old_room, new_room] = [0, 1].map(|side| {
            let is_free = |&gap: &usize| !self.sides[side].taken[past(side, gap)];
            (0..MAX_GAP).take_while(is_free).count()
        });
        for gap in 0..=old_room + new_room {
            for old_gap in gap.saturating_sub(new_room)..=gap.min(old_room) {
                let at = [past(0, old_gap), past(1, gap - old_gap)];
                if let Some(run) = self.join(at) {
                    return Some(if by > 0 { run.last() } else { run.first });
                }
                let count = self.equal_from(at, by);
                let far = step(at, by * (count as isize - 1));
                let run = Run {
                    first: at.min(far),
                    count,
                };
                if run.pairs().any(|at| self.is_changed(at)) && self.weight(run) + 6 >= 3 * gap {
                    return Some(far);
                }
            }
        }
        None
    }

    /// The block between two pairs, with a further line at each edge that may be an edited one.
    fn candidate(&self, [first, last]: [At; 2]) -> Option<Candidate> {
        let said = |side: usize| {
            let lines = self.sides[side].all[first[side]..=last[side]].iter();
            let said = lines.map(|line| usize::from(line.said.saturating_sub(1)));
            said.sum::<usize>()
        };
        if said(0).min(said(1)) < MIN_WEIGHT || last[1] - first[1] + 1 < MIN_LINES {
            return None;
        }
        let widened = |edge: At, by| {
            let next = Some(step(edge, by));
            next.filter(|&at| self.is_free(at) && self.is_changed(at))
                .unwrap_or(edge)
        };
        let (first, last) = (widened(first, -1), widened(last, 1));
        Some(Candidate([0, 1].map(|side| {
            let Lines { all, starts, .. } = &self.sides[side];
            let file = starts.partition_point(|&start| start <= first[side]) - 1;
            (file, all[first[side]].index()..all[last[side]].index() + 1)
        })))
    }
}
