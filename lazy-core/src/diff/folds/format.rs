//! Changed lines that hold the same tokens, in the same syntax tree.
//!
//! The tokens of a hunk are diffed by their text and their place in the tree. A line is folded only
//! if each of its tokens has a partner, and no token differs on a line that is drawn as unchanged.

use std::collections::HashSet;
use std::ops::Range;

use super::lines::runs;
use super::{FileFolds, Fold, FoldKind};
use crate::diff::edits::{self, Edit};
use crate::diff::version::Version;
use crate::diff::{Encoding, FileDiff, FileKind, Leaf, Mode, Side};

/// Where a statement that differs was also wrapped anew, fewer lines than this are not folded out
/// of its middle.
const FEWEST_LINES: usize = 3;

/// Lines with fewer bytes than this, such as a closing brace, are equal by chance.
const FEWEST_BYTES: usize = 8;

/// A larger file is not parsed, since a syntax tree takes some forty times its text.
const MAX_BYTES: usize = 256 << 10;

const SIDES: [Side; 2] = [Side::Old, Side::New];

impl FileDiff<'_> {
    /// Whether the file is worth parsing: without whitespace, some edit's two sides are alike.
    pub fn may_be_reformatted(&self) -> bool {
        let is_file = |side| {
            let blob = self.entry.blob(side);
            blob.is_some_and(|blob| matches!(blob.mode, Mode::File | Mode::Executable))
        };
        let is_plain_text = matches!(
            self.kind,
            FileKind::Text { old, new } if old == new && old != Some(Encoding::Textconv)
        );
        let is_respaced = |edits: &[Edit]| {
            let [old, new] = SIDES
                .map(|side| visible(&self.text(side)[self.bytes_of(side, extent(edits, side))]));
            old.eq(new)
        };
        is_plain_text
            && (SIDES.into_iter()).all(|side| is_file(side) && self.text(side).len() <= MAX_BYTES)
            && self.hunks.iter().any(|hunk| {
                let edits = &self.edits[hunk.edits.clone()];
                edits.chunks(1).any(is_respaced)
                    || is_respaced(edits)
                    || edits.iter().any(|edit| self.is_partly_respaced(edit))
            })
    }

    /// Whether, but for whitespace, the two sides start or end with the same lines, or share most.
    fn is_partly_respaced(&self, edit: &Edit) -> bool {
        if edit.old.is_empty() || edit.new.is_empty() || edit.old.len() + edit.new.len() < 3 {
            return false;
        }
        let texts = SIDES.map(|side| {
            let (mut text, mut lines) = (Vec::new(), Vec::new());
            for line in edit.seen_from(side).0.clone() {
                let start = text.len();
                text.extend(visible(self.version(side).line(line)));
                lines.extend(Some(start..text.len()).filter(|line| !line.is_empty()));
            }
            (text, lines)
        });
        let [(old, old_lines), (new, new_lines)] = &texts;
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let backwards = old.iter().rev().zip(new.iter().rev());
        let tail = backwards.take_while(|(a, b)| a == b).count();
        let at_ends = texts.iter().flat_map(|(text, lines)| {
            (lines.iter()).filter(move |line| line.end <= head || text.len() - line.start <= tail)
        });
        let (count, bytes) = at_ends.fold((0, 0), |(n, bytes), line| (n + 1, bytes + line.len()));
        if count >= 2 && bytes >= FEWEST_BYTES {
            return true;
        }
        let known: HashSet<&[u8]> = old_lines.iter().map(|line| &old[line.clone()]).collect();
        let is_known = |line: &&Range<usize>| known.contains(&new[(*line).clone()]);
        2 * new_lines.iter().filter(is_known).count() >= old_lines.len().max(new_lines.len())
    }

    /// The lines that are format only, given the leaves of each side's syntax tree.
    pub fn format_folds(&self, old: &[Leaf], new: &[Leaf]) -> FileFolds {
        let text = |side, leaves| Text {
            version: self.version(side),
            leaves,
            changed: self.is_changed_by_line(side),
            shown: self.has_other_ending_by_line(side),
            folded: vec![false; self.version(side).line_count()],
            has_partner: vec![false; self.version(side).line_count()],
            differing: Vec::new(),
        };
        let mut texts = [text(Side::Old, old), text(Side::New, new)];
        show_what_nests_differently(&mut texts, &self.edits);
        for hunk in &self.hunks {
            // A line diff can pair the wrong braces, so the whole hunk is tried first.
            let edits = &self.edits[hunk.edits.clone()];
            if fold(&mut texts, edits).is_none() && edits.len() > 1 {
                for edit in edits.chunks(1) {
                    fold(&mut texts, edit);
                }
            }
        }
        let lines = texts.each_ref().map(|text| {
            let is_folded = |at: usize| text.folded[at] && text.changed[at] && !text.shown[at];
            runs((0..text.folded.len()).map(is_folded))
        });
        let count = |n: usize| lines[n].iter().map(Range::len).sum::<usize>();
        let changed = self
            .edits
            .iter()
            .map(|edit| edit.old.len() + edit.new.len());
        let is_blank = |n: usize| {
            let mut folded = lines[n].iter().cloned().flatten();
            folded.all(|line| texts[n].version.line(line).trim_ascii().is_empty())
        };
        // Among real edits, a blank line is quicker to read than a row that stands for it.
        if is_blank(0) && is_blank(1) && count(0) + count(1) < changed.sum() {
            return FileFolds::default();
        }
        FileFolds {
            folds: Fold::unless_empty(FoldKind::Format, lines),
            differing: texts.map(Text::into_marks),
            ..FileFolds::default()
        }
    }
}

/// `text` without whitespace, and without the commas that a formatter adds when it wraps a list.
fn visible(text: &[u8]) -> impl Iterator<Item = u8> {
    (text.iter().copied()).filter(|byte| !byte.is_ascii_whitespace() && *byte != b',')
}

/// The lines of `side` from the first of `edits` to the last.
fn extent(edits: &[Edit], side: Side) -> Range<usize> {
    edits[0].seen_from(side).0.start..edits[edits.len() - 1].seen_from(side).0.end
}

/// One side of the file, with what is known of each line.
struct Text<'a> {
    version: &'a Version<'a>,
    leaves: &'a [Leaf],
    changed: Vec<bool>,
    /// The lines that must be read. This outranks `folded`.
    shown: Vec<bool>,
    folded: Vec<bool>,
    /// The lines of statements that both sides have, at least in part.
    has_partner: Vec<bool>,
    /// The leaves that differ.
    differing: Vec<usize>,
}

impl Text<'_> {
    fn lines_of(&self, leaf: usize) -> Range<usize> {
        let bytes = &self.leaves[leaf].bytes;
        self.version.line_at(bytes.start)..self.version.line_at(bytes.end - 1) + 1
    }

    /// How many leaves start before `line`.
    fn leaves_before(&self, line: usize) -> usize {
        let offset = self.version.offset(line);
        (self.leaves).partition_point(|leaf| leaf.bytes.start < offset)
    }

    /// The leaves on `lines`, and one more at each end: whitespace may have changed its meaning.
    fn leaves_around(&self, lines: &Range<usize>) -> Range<usize> {
        let offset = self.version.offset(lines.start);
        let first = self.leaves.partition_point(|leaf| leaf.bytes.end <= offset);
        first.saturating_sub(1)..self.leaves.len().min(self.leaves_before(lines.end) + 1)
    }

    /// Two leaves are the same token if their keys are equal.
    fn key(&self, leaf: usize) -> Vec<u8> {
        let Leaf {
            bytes,
            place,
            depth,
        } = &self.leaves[leaf];
        let text = &self.version.text[bytes.clone()];
        [&place.to_le_bytes()[..], &depth.to_le_bytes(), text].concat()
    }

    fn show(&mut self, leaf: usize) {
        let lines = self.lines_of(leaf);
        self.shown[lines].fill(true);
    }

    /// The bytes of the tokens that differ among equal ones. New code needs no marks, and a long
    /// string or comment is better served by a diff of its words.
    fn into_marks(mut self) -> Vec<Range<usize>> {
        self.differing.sort_unstable();
        self.differing.dedup();
        let marked = self.differing.iter().filter(|&&leaf| {
            let lines = self.lines_of(leaf);
            lines.len() == 1 && self.has_partner[lines.start]
        });
        marked
            .map(|&leaf| self.leaves[leaf].bytes.clone())
            .collect()
    }

    fn has_shown(&self, lines: &Range<usize>) -> bool {
        lines.clone().any(|at| self.shown[at] && self.changed[at])
    }
}

/// Indenting the head of a Python block can push a later, unchanged line out of it. So where an
/// unchanged token now ends more or fewer nodes, all lines of those nodes are shown.
fn show_what_nests_differently(texts: &mut [Text<'_>; 2], edits: &[Edit]) {
    let starts = edits.iter().map(|edit| [edit.old.end, edit.new.end]);
    let ends = edits.iter().map(|edit| [edit.old.start, edit.new.start]);
    let last = texts.each_ref().map(|text| text.version.line_count());
    for (start, end) in starts.zip(ends.skip(1).chain([last])) {
        let [old, new] =
            [0, 1].map(|n| texts[n].leaves_before(start[n])..texts[n].leaves_before(end[n]));
        for pair in old.zip(new).map(<[usize; 2]>::from) {
            let depths = [0, 1].map(|n| texts[n].leaves[pair[n]].depth);
            if depths[0] != depths[1] {
                let n = usize::from(depths[1] < depths[0]);
                let (text, before) = (&mut texts[n], pair[n]);
                let first = (0..before).rfind(|&at| text.leaves[at].depth <= depths[n]);
                let lines = text.lines_of(first.unwrap_or(0)).start..text.lines_of(before).start;
                text.shown[lines].fill(true);
            }
        }
    }
}

/// Folds what it can of `edits`. `None`, with nothing folded, if a token outside them differs.
fn fold(texts: &mut [Text<'_>; 2], edits: &[Edit]) -> Option<()> {
    let lines = SIDES.map(|side| extent(edits, side));
    let leaves = [0, 1].map(|n| texts[n].leaves_around(&lines[n]));
    let keys = [0, 1].map(|n| Vec::from_iter(leaves[n].clone().map(|at| texts[n].key(at))));
    let [old, new] = keys
        .each_ref()
        .map(|keys| Vec::from_iter(keys.iter().map(Vec::as_slice)));
    let shift =
        |range: Range<usize>, n: usize| range.start + leaves[n].start..range.end + leaves[n].start;
    let differences: Vec<[Range<usize>; 2]> = (edits::between(&old, &new).into_iter())
        .map(|edit| [shift(edit.old, 0), shift(edit.new, 1)])
        .collect();
    for (n, text) in texts.iter().enumerate() {
        let is_edited = |line: usize| lines[n].contains(&line) && text.changed[line];
        let mut differing = differences.iter().flat_map(|leaves| leaves[n].clone());
        differing
            .all(|leaf| text.lines_of(leaf).any(is_edited))
            .then_some(())?;
    }

    let (mut pairs, mut next) = (Vec::new(), [leaves[0].start, leaves[1].start]);
    for difference in &differences {
        pairs.extend(
            (next[0]..difference[0].start)
                .zip(next[1]..)
                .map(<[usize; 2]>::from),
        );
        next = [difference[0].end, difference[1].end];
        show_difference(texts, difference);
    }
    pairs.extend(
        (next[0]..leaves[0].end)
            .zip(next[1]..)
            .map(<[usize; 2]>::from),
    );
    fold_pairs(texts, &pairs);
    Some(())
}

/// Shows the lines of the leaves that differ. Where one side has none, the line that they were
/// added to or taken from is shown.
fn show_difference(texts: &mut [Text<'_>; 2], leaves: &[Range<usize>; 2]) {
    for (n, other) in [(0, 1), (1, 0)] {
        for leaf in leaves[n].clone() {
            texts[n].show(leaf);
            texts[n].differing.push(leaf);
        }
        if leaves[n].is_empty() {
            let (text, Range { start, end }) = (&texts[other], leaves[other].clone());
            let joins_previous = |leaf: usize| {
                (1..text.leaves.len()).contains(&leaf)
                    && text.lines_of(leaf - 1).end > text.lines_of(leaf).start
            };
            let neighbour = match joins_previous(start) {
                true => leaves[n].start.checked_sub(1),
                false => joins_previous(end).then_some(leaves[n].start),
            };
            if let Some(leaf) = neighbour.filter(|&leaf| leaf < texts[n].leaves.len()) {
                texts[n].show(leaf);
            }
        }
    }
}

/// Lines of both sides that start and end at the same tokens.
struct Block {
    lines: [Range<usize>; 2],
    first: [usize; 2],
    last: [usize; 2],
}

/// Folds the lines of the equal leaves `pairs`, and the blank lines between them.
fn fold_pairs(texts: &mut [Text<'_>; 2], pairs: &[[usize; 2]]) {
    let mut blocks: Vec<Block> = Vec::new();
    for &pair in pairs {
        let lines = [0, 1].map(|n| texts[n].lines_of(pair[n]));
        match blocks.last_mut() {
            Some(block) if (0..2).any(|n| lines[n].start < block.lines[n].end) => {
                (block.lines[0].end, block.lines[1].end) = (lines[0].end, lines[1].end);
                block.last = pair;
            }
            _ => blocks.push(Block {
                lines,
                first: pair,
                last: pair,
            }),
        }
    }
    // The leaves that follow the last block that was folded whole, and the lines where it ends.
    let mut after = ([0, 0], [0, 0]);
    for Block { lines, first, last } in blocks {
        if (0..2).any(|n| texts[n].has_shown(&lines[n])) {
            for (text, lines) in texts.iter_mut().zip(lines) {
                text.has_partner[lines.clone()].fill(true);
                let unshown = runs(lines.clone().map(|at| !text.shown[at]));
                for run in unshown.into_iter().filter(|run| run.len() >= FEWEST_LINES) {
                    text.folded[lines.start..][run].fill(true);
                }
            }
            continue;
        }
        let ends_file = (0..2).all(|n| last[n] + 1 == texts[n].leaves.len());
        for (n, text) in texts.iter_mut().enumerate() {
            let start = if after.0 == first {
                after.1[n]
            } else {
                lines[n].start
            };
            let end = if ends_file {
                text.folded.len()
            } else {
                lines[n].end
            };
            text.folded[start..end].fill(true);
        }
        after = (last.map(|leaf| leaf + 1), lines.map(|lines| lines.end));
    }
}
