//! Deciding which lines of two similar blocks have only moved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::block::{Block, Item};
use super::{MIN_LINES, MIN_WEIGHT, Move, MovedEdit, Scope, weight};
use crate::diff::edits::{self, Edit};
use crate::diff::version::Version;
use crate::diff::words::Pairing;
use crate::diff::{Change, FoldKind, FoldedFile, Side, Token};

/// Statements without their function are alike by chance more often, so more of them must match.
const MIN_STATEMENTS: usize = 4;

/// The extensions of files of settings.
const SETTINGS: &str = ".toml .yml .yaml .json .ini .cfg .conf .env .properties .tf .tfvars";

/// Adds the moves among `blocks`, each a removed one and an added one, to the `files` of `change`.
pub(crate) fn fold(change: &Change, blocks: &[[Block; 2]], files: &mut [FoldedFile]) {
    let proofs = blocks.iter().filter(|ends| is_one_language(change, ends));
    let mut proofs: Vec<Proof<'_>> = proofs.map(Proof::new).collect();
    proofs.retain(Proof::is_enough);
    show_reordered(&mut proofs);
    for proof in proofs.iter().filter(|proof| proof.is_enough()) {
        for side in [Side::Old, Side::New] {
            let mut lines = [Vec::new(), Vec::new()];
            lines[side as usize] = proof.folded_lines(side);
            let file = &mut files[proof.ends[side as usize].file];
            file.add(FoldKind::Moved, proof.end(change, side), lines);
        }
    }
    files.iter_mut().for_each(FoldedFile::put_in_order);
}

/// An example in a document that becomes code has never been read as code. A setting means
/// something else in another file.
fn is_one_language(change: &Change, [old, new]: &[Block; 2]) -> bool {
    let (from, to) = (&change.entries()[old.file], &change.entries()[new.file]);
    let names = [from.old_path.as_ref().unwrap_or(&from.path), &to.path];
    let [from, to] = names.map(|path| {
        let name = path.file_name();
        Some(&name[name.iter().rposition(|&byte| byte == b'.')?..])
    });
    let is_setting = |it: &[u8]| SETTINGS.split(' ').any(|end| end.as_bytes() == it);
    let leaves_settings = old.file != new.file && to.is_some_and(is_setting);
    (from == to && !leaves_settings) || (old.is_parsed && new.is_parsed)
}

/// A change of indentation: what each line loses from its start, and what it gains.
type Shift<'a> = [&'a [u8]; 2];

const NO_SHIFT: Shift<'static> = [&[], &[]];

/// The shift that turns the indentation of `old` into that of `new`.
fn shift<'a>(old: &'a [u8], new: &'a [u8]) -> Shift<'a> {
    let [old, new] = [old, new].map(|line| &line[..line.len() - line.trim_ascii_start().len()]);
    let backwards = old.iter().rev().zip(new.iter().rev());
    let shared = backwards.take_while(|(a, b)| a == b).count();
    [old, new].map(|indent| &indent[..indent.len() - shared])
}

/// A line of the removed block, and the same line in the added one.
struct Pair {
    at: [usize; 2],
    is_folded: bool,
}

struct Proof<'a> {
    ends: &'a [Block; 2],
    shift: Shift<'a>,
    /// In order on both sides. Spacing has no pair.
    pairs: Vec<Pair>,
}

impl<'a> Proof<'a> {
    fn new(ends: &'a [Block; 2]) -> Self {
        let alike = alike_lines(ends);
        let mut proof = Self {
            ends,
            shift: commonest_shift(ends, &alike),
            pairs: Vec::new(),
        };
        let same = alike.into_iter().filter(|&at| proof.is_same(at));
        let same: Vec<[usize; 2]> = same.collect();
        let has_items = same.iter().any(|&at| proof.moves_with_item(at));
        let pair = |at| Pair {
            at,
            is_folded: proof.may_fold(at, has_items),
        };
        proof.pairs = same.into_iter().map(pair).collect();
        proof
    }

    fn items(&self, at: [usize; 2]) -> [Option<&'a Item>; 2] {
        [0, 1].map(|side| self.ends[side].lines[at[side]].item.as_deref())
    }

    /// The removed line at `at`, as the move alone would leave it.
    fn shifted(&self, at: usize) -> Vec<u8> {
        let (old, [lost, gained]) = (&self.ends[0], self.shift);
        let is_code = old.lines[at].inside != Some(Token::String) && !old.is_spacing(at);
        match old.text(at).strip_prefix(lost).filter(|_| is_code) {
            Some(rest) => [gained, rest].concat(),
            None => old.text(at).to_vec(),
        }
    }

    /// Whether the two lines differ only by the shift, and are both code or both not.
    fn is_same(&self, [from, to]: [usize; 2]) -> bool {
        let [old, new] = self.ends;
        let inside = old.lines[from].inside;
        let follows_shift = inside.is_some() || old.text(from).starts_with(self.shift[0]);
        inside == new.lines[to].inside && follows_shift && self.shifted(from) == new.text(to)
    }

    /// Whether a line has not left its function, or the top level of its file.
    fn stays_in_scope(&self, at: [usize; 2]) -> bool {
        self.ends[0].file == self.ends[1].file
            && match self.items(at) {
                [Some(old), Some(new)] => {
                    let [from, to] =
                        [old, new].map(|it| (&it.definition.owner, &it.definition.name));
                    old.continued_in.contains(&new.start()) || (from == to && !self.has_names(at))
                }
                items => items.iter().all(Option::is_none),
            }
    }

    /// Whether both blocks have the line that names the item around this pair.
    fn has_names(&self, at: [usize; 2]) -> bool {
        let mut sides = self.ends.iter().zip(self.items(at));
        sides.all(|(block, item)| {
            let lines = block.start + 1..=block.start + block.lines.len();
            item.is_some_and(|item| lines.contains(&(item.definition.name_line as usize)))
        })
    }

    /// Whether a line moves as part of a function or type, and not as a statement.
    fn moves_with_item(&self, at: [usize; 2]) -> bool {
        self.has_names(at) && !self.stays_in_scope(at)
    }

    /// Whether a line is a comment, or only brackets.
    fn is_filler(&self, [from, _]: [usize; 2]) -> bool {
        self.ends[0].lines[from].is_comment || weight(self.ends[0].text(from)) == 0
    }

    /// `has_items` says whether a function or type moves, whose comments then go with it.
    fn may_fold(&self, at: [usize; 2], has_items: bool) -> bool {
        let [old, new] = self.ends;
        let has_left = match [old.lines[at[0]].edit, new.lines[at[1]].edit] {
            [Some(from), Some(to)] => old.file != new.file || from != to,
            [None, None] => false,
            // A diff often keeps a closing bracket for other code. Any other such line is a copy.
            _ => weight(old.text(at[0])) == 0,
        };
        let changes_attributes = match self.items(at) {
            [Some(from), Some(to)] => {
                to.definition.name_line as usize == new.start + at[1] + 1
                    && from.attributes != to.attributes
            }
            _ => false,
        };
        let (from, to) = (&old.lines[at[0]], &new.lines[at[1]]);
        let keeps_guards = (0..2).any(|n| from.guards[n] == to.guards[n]);
        // In Python, a function takes in the indented lines that it lands above.
        let changes_body = self.has_names(at) && (from.has_more_below || to.has_more_below);
        has_left
            && !changes_body
            && keeps_guards
            && from.rank == to.rank
            && !changes_attributes
            && (!self.stays_in_scope(at) || (has_items && self.is_filler(at)))
    }

    fn folded(&self) -> impl DoubleEndedIterator<Item = [usize; 2]> {
        let folded = self.pairs.iter().filter(|pair| pair.is_folded);
        folded.map(|pair| pair.at)
    }

    fn is_enough(&self) -> bool {
        let weights = Vec::from_iter(self.folded().map(|at| weight(self.ends[0].text(at[0]))));
        let statements = weights.iter().filter(|&&weight| weight > 0).count();
        weights.len() >= MIN_LINES
            && weights.iter().sum::<usize>() >= MIN_WEIGHT
            && (statements >= MIN_STATEMENTS || self.folded().any(|at| self.moves_with_item(at)))
    }

    /// The changed lines of `side` that are folded, with the spacing beside them.
    fn folded_lines(&self, side: Side) -> Vec<Range<usize>> {
        let block = &self.ends[side as usize];
        let mut is_folded = vec![false; block.lines.len()];
        for at in self.folded().map(|at| at[side as usize]) {
            let is_spacing = |&at: &usize| is_spacing(self.ends, block, at);
            let before = (0..at).rev().take_while(is_spacing).count();
            let after = (at + 1..block.lines.len()).take_while(is_spacing).count();
            is_folded[at - before..=at + after].fill(true);
        }
        let lines = (0..block.lines.len()).filter(|&at| block.lines[at].edit.is_some());
        let lines = Vec::from_iter(lines.filter(|&at| is_folded[at]).map(|at| block.start + at));
        let runs = lines.chunk_by(|a, b| a + 1 == *b);
        runs.map(|run| run[0]..run[0] + run.len()).collect()
    }

    /// The differences between the first folded pair and the last, and an edited line at each edge.
    fn edits(&self) -> Vec<MovedEdit> {
        let is_folded = |pair: &Pair| pair.is_folded;
        let first = self.pairs.iter().position(is_folded);
        let Some((first, last)) = first.zip(self.pairs.iter().rposition(is_folded)) else {
            return Vec::new();
        };
        let pairs = &self.pairs[first..=last];
        let gaps = pairs
            .windows(2)
            .filter_map(|two| self.edit([0, 1].map(|side| two[0].at[side] + 1..two[1].at[side])));
        let (head, tail) = (pairs[0].at, pairs[pairs.len() - 1].at);
        let before = self.edge([0, 1].map(|side| 0..head[side]));
        let after = self.edge([0, 1].map(|side| tail[side] + 1..self.ends[side].lines.len()));
        before.into_iter().chain(gaps).chain(after).collect()
    }

    /// `None` if `lines` are only spacing.
    fn edit(&self, lines: [Range<usize>; 2]) -> Option<MovedEdit> {
        let [old, new] = [0, 1].map(|side| {
            let is_text = |&at: &usize| !is_spacing(self.ends, &self.ends[side], at);
            Vec::from_iter(lines[side].clone().filter(is_text))
        });
        let (start, end) = match new.first().zip(new.last()) {
            Some((&first, &last)) => (first, last + 1),
            None if old.is_empty() => return None,
            None => (lines[1].end, lines[1].end),
        };
        Some(MovedEdit {
            before: old.into_iter().flat_map(|at| self.shifted(at)).collect(),
            new: self.ends[1].start + start..self.ends[1].start + end,
        })
    }

    /// The edit, if each side has one line and they are similar. Other lines are unrelated.
    fn edge(&self, lines: [Range<usize>; 2]) -> Option<MovedEdit> {
        let edit = self.edit(lines).filter(|edit| edit.new.len() == 1)?;
        let after = self.ends[1].text(edit.new.start - self.ends[1].start);
        let [old, new] = [&edit.before[..], after].map(|text| Version::of_bytes(text).into_text());
        let is_similar = old.line_count() == 1
            && new.line_count() == 1
            && edit.before != after
            && (Pairing::new(&old, &new, &Edit::whole(1, 1)).partner(Side::Old, 0)).is_some();
        is_similar.then(|| edit.clone())
    }

    fn scopes(&self) -> Option<[Scope; 2]> {
        let first = self.folded().find(|&at| !self.is_filler(at))?;
        let scope = |item: &Item| {
            let (owner, name) = (&item.definition.owner, &item.definition.name);
            match owner {
                _ if self.moves_with_item(first) => match (&item.definition.implements, owner) {
                    (Some(implemented), Some(owner)) => Some(format!("{implemented} for {owner}")),
                    _ => owner.clone(),
                },
                Some(owner) => Some(format!("{owner}.{name}")),
                None => Some(name.clone()),
            }
        };
        let is_parsed = self.ends.iter().all(|block| block.is_parsed);
        is_parsed.then(|| self.items(first).map(|item| item.and_then(scope)))
    }

    /// The end of the move that is on `side`.
    fn end(&self, change: &Change, side: Side) -> Option<Move> {
        let far = 1 - side as usize;
        let (other, edits) = (&self.ends[far], self.edits());
        let entry = &change.entries()[other.file];
        let moved = self.folded().filter(|&at| self.moves_with_item(at));
        let mut items: Vec<&Item> = moved.filter_map(|at| self.items(at)[1]).collect();
        items.sort_by_key(|item| item.start());
        items.dedup_by_key(|item| item.start());
        Some(Move {
            side,
            other_file: other.file,
            other_path: entry.path.clone(),
            other_line: (other.start + self.folded().next()?[far] + 1) as u32,
            names: Vec::from_iter(items.iter().map(|item| item.definition.name.clone())),
            lines: self.folded_lines(side).iter().map(Range::len).sum(),
            scopes: self.scopes(),
            reindented: self.shift != NO_SHIFT,
            edited: !edits.is_empty(),
            edits: if side == Side::New { edits } else { Vec::new() },
        })
    }
}

fn is_exact(ends: &[Block; 2]) -> bool {
    ends.iter().all(|block| block.is_exact)
}

/// Whether a line of `block` is a blank one that means nothing. Without a grammar, that is known
/// only of those around the block.
fn is_spacing(ends: &[Block; 2], block: &Block, at: usize) -> bool {
    block.is_spacing(at) && (is_exact(ends) || !block.inner.contains(&at))
}

/// The pairs of lines that are equal apart from the whitespace around them, in order.
fn alike_lines(ends: &[Block; 2]) -> Vec<[usize; 2]> {
    let [old, new] = ends.each_ref().map(|block| {
        Vec::from_iter((0..block.lines.len()).filter(|&at| !is_spacing(ends, block, at)))
    });
    let [old_texts, new_texts] = [(&old, &ends[0]), (&new, &ends[1])]
        .map(|(lines, block)| Vec::from_iter(lines.iter().map(|&at| block.text(at).trim_ascii())));
    let edits = edits::between(&old_texts, &new_texts);
    let pair = |from: usize| {
        Some([
            old[from],
            new[edits::counterpart(&edits, Side::Old, from).ok()?],
        ])
    };
    (0..old.len()).filter_map(pair).collect()
}

/// Without a grammar, any indentation may mean something, so there is no shift.
fn commonest_shift<'a>(ends: &'a [Block; 2], alike: &[[usize; 2]]) -> Shift<'a> {
    let [old, new] = ends;
    let mut counts: BTreeMap<Shift<'a>, usize> = BTreeMap::new();
    for &[from, to] in alike.iter().filter(|_| is_exact(ends)) {
        if old.lines[from].inside.is_none() {
            *counts
                .entry(shift(old.text(from), new.text(to)))
                .or_default() += 1;
        }
    }
    let commonest = counts.into_iter().min_by_key(|&(_, count)| Reverse(count));
    commonest.map_or(NO_SHIFT, |(shift, _)| shift)
}

/// Where several moves take lines from one scope to another, unfolds the statements that changed
/// their order or their depth relative to the rest.
fn show_reordered(proofs: &mut [Proof<'_>]) {
    /// The pairs that one move takes between two scopes, and whether it takes their function too.
    type Shares = BTreeMap<usize, (Vec<usize>, bool)>;
    let mut by_scopes: HashMap<[(usize, Option<u32>); 2], Shares> = HashMap::new();
    for (index, proof) in proofs.iter().enumerate() {
        let has_items = proof.folded().any(|at| proof.moves_with_item(at));
        for (n, &Pair { at, is_folded }) in proof.pairs.iter().enumerate() {
            let (items, with_item) = (proof.items(at), proof.moves_with_item(at));
            if is_folded && (with_item || !(has_items && proof.is_filler(at))) {
                let scopes = [0, 1].map(|end| (proof.ends[end].file, items[end].map(Item::start)));
                let share = by_scopes.entry(scopes).or_default().entry(index);
                share.or_insert((Vec::new(), with_item)).0.push(n);
            }
        }
    }
    for shares in by_scopes.into_values() {
        let mut shares = Vec::from_iter(shares);
        shares.sort_by_key(|(_, (pairs, with_item))| Reverse((*with_item, pairs.len())));
        let (shift, mut kept) = (proofs[shares[0].0].shift, BTreeMap::new());
        for (index, (pairs, _)) in shares {
            let proof = &mut proofs[index];
            let [from, to] =
                [0, 1].map(|end| proof.ends[end].start + proof.pairs[pairs[0]].at[end]);
            let follows = kept
                .range(..from)
                .next_back()
                .is_none_or(|(_, &it)| it < to);
            let precedes = kept.range(from..).next().is_none_or(|(_, &it)| it > to);
            if follows && precedes && proof.shift == shift {
                kept.insert(from, to);
            } else {
                pairs.iter().for_each(|&n| proof.pairs[n].is_folded = false);
            }
        }
    }
}
