//! Pairing each added line with the removed line that it came from, and finding the changed words.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::Side;
use super::edits::Edit;
use super::version::{Version, unterminated};

/// A longer line is not compared word by word.
const MAX_LINE_BYTES: usize = 4096;

/// An edit with more possible pairs than this has its lines paired by position.
const MAX_PAIRS: usize = 1024;

/// Lines that share less than this percentage of their text are unrelated.
const MIN_LIKENESS: usize = 50;

/// The removed and added lines of one edit that belong together.
pub(super) struct Pairing<'a> {
    old: &'a Version<'a>,
    new: &'a Version<'a>,
    edit: &'a Edit,
    /// `None` when they are paired by position.
    pairs: Option<Vec<(usize, usize)>>,
    /// The lines of each side that are too long to compare word by word.
    long: OnceCell<[Vec<usize>; 2]>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a Version<'a>, new: &'a Version<'a>, edit: &'a Edit) -> Self {
        let searched = (1..=MAX_PAIRS).contains(&edit.old.len().saturating_mul(edit.new.len()));
        let pairs = searched.then(|| best_pairs(old, new, edit));
        Self {
            old,
            new,
            edit,
            pairs,
            long: OnceCell::new(),
        }
    }

    /// The line of the other side that is paired with `line` of `side`.
    pub fn partner(&self, side: Side, line: usize) -> Option<&'a [u8]> {
        let here = if side == Side::Old {
            self.old
        } else {
            self.new
        };
        let (old, new) = match &self.pairs {
            _ if is_long(here.line(line)) => self.long_pair(side, line)?,
            Some(pairs) => {
                let holds =
                    |pair: &&(_, _)| line == if side == Side::Old { pair.0 } else { pair.1 };
                *pairs.iter().find(holds)?
            }
            None => {
                let nth = line - self.edit.seen_from(side).0.start;
                let (old, new) = (
                    self.edit.old.clone().nth(nth)?,
                    self.edit.new.clone().nth(nth)?,
                );
                likeness(&Bag::of(self.old.line(old))?, &Bag::of(self.new.line(new))?)?;
                (old, new)
            }
        };
        Some(match side {
            Side::Old => self.new.line(new),
            Side::New => self.old.line(old),
        })
    }

    /// The long lines of the two sides are paired in order.
    fn long_pair(&self, side: Side, line: usize) -> Option<(usize, usize)> {
        let [old, new] = self.long.get_or_init(|| {
            [(self.old, &self.edit.old), (self.new, &self.edit.new)].map(|(version, lines)| {
                lines
                    .clone()
                    .filter(|&line| is_long(version.line(line)))
                    .collect()
            })
        });
        let nth = if side == Side::Old { old } else { new }
            .binary_search(&line)
            .ok()?;
        Some((*old.get(nth)?, *new.get(nth)?))
    }
}

fn is_long(line: &[u8]) -> bool {
    line.len() > MAX_LINE_BYTES
}

/// `line` without the prefix and suffix that it shares with `partner`.
fn middle(line: &[u8], partner: &[u8]) -> Range<usize> {
    let start = line.iter().zip(partner).take_while(|(a, b)| a == b).count();
    let backwards = line[start..]
        .iter()
        .rev()
        .zip(partner[start..].iter().rev());
    start..line.len() - backwards.take_while(|(a, b)| a == b).count()
}

/// The pairs, in order on both sides, with the greatest total similarity.
fn best_pairs(old: &Version<'_>, new: &Version<'_>, edit: &Edit) -> Vec<(usize, usize)> {
    let removed: Vec<_> = edit
        .old
        .clone()
        .map(|line| Bag::of(old.line(line)))
        .collect();
    let added: Vec<_> = edit
        .new
        .clone()
        .map(|line| Bag::of(new.line(line)))
        .collect();
    // `best[r][a]` is the most that the lines from `r` and `a` on can score.
    let mut best = vec![vec![0; added.len() + 1]; removed.len() + 1];
    for (r, from) in removed.iter().enumerate().rev() {
        for (a, to) in added.iter().enumerate().rev() {
            let alike = from
                .as_ref()
                .zip(to.as_ref())
                .and_then(|(from, to)| likeness(from, to));
            let paired = alike.map_or(0, |score| score + best[r + 1][a + 1]);
            best[r][a] = paired.max(best[r + 1][a]).max(best[r][a + 1]);
        }
    }
    let (mut pairs, mut r, mut a) = (Vec::new(), 0, 0);
    while best[r][a] > 0 {
        if best[r][a] == best[r + 1][a] {
            r += 1;
        } else if best[r][a] == best[r][a + 1] {
            a += 1;
        } else {
            pairs.push((edit.old.start + r, edit.new.start + a));
            (r, a) = (r + 1, a + 1);
        }
    }
    pairs
}

/// The words of a line, sorted, without its white space.
struct Bag<'a>(Vec<&'a [u8]>);

impl<'a> Bag<'a> {
    fn of(line: &'a [u8]) -> Option<Self> {
        (!is_long(line)).then(|| {
            let mut words: Vec<_> = words(line).filter(|word| !is_blank(word)).collect();
            words.sort_unstable();
            Self(words)
        })
    }
}

/// The percentage of their text that two lines share, if it is enough.
fn likeness(Bag(old): &Bag<'_>, Bag(new): &Bag<'_>) -> Option<usize> {
    // One long name that changed must not outweigh the rest of its line.
    let weight = |word: &&[u8]| word.len().min(4);
    let (mut shared, mut o, mut n) = (0, 0, 0);
    while o < old.len() && n < new.len() {
        match old[o].cmp(new[n]) {
            Ordering::Less => o += 1,
            Ordering::Greater => n += 1,
            Ordering::Equal => (shared, o, n) = (shared + weight(&old[o]), o + 1, n + 1),
        }
    }
    let total: usize = old.iter().chain(new).map(weight).sum();
    let percent = (200 * shared).checked_div(total).unwrap_or(100);
    (percent >= MIN_LIKENESS).then_some(percent)
}

/// The bytes of `line`, which is on `side`, that differ from its partner's. A long line has one
/// range, which is empty where only the partner has something.
pub(super) fn changed(side: Side, line: &[u8], partner: &[u8]) -> Vec<Range<usize>> {
    let is_long = is_long(line);
    let (line, partner) = (unterminated(line), unterminated(partner));
    if is_long {
        return vec![middle(line, partner)];
    }
    let (old, new) = if side == Side::Old {
        (line, partner)
    } else {
        (partner, line)
    };
    let mut input = InternedInput::default();
    input.update_before(words(old));
    input.update_after(words(new));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let differs = if side == Side::Old {
        Diff::is_removed
    } else {
        Diff::is_added
    };

    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for (n, word) in (0..).zip(words(line)) {
        let end = start + word.len();
        if differs(&diff, n) {
            match ranges.last_mut() {
                Some(last) if is_blank(&line[last.end..start]) => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        start = end;
    }
    ranges
}

fn is_blank(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_whitespace)
}

/// Runs of letters and digits, runs of white space, and each other character. A character of
/// three bytes or more stands alone, since most such scripts put no space between words.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..0xe0);
    let mut rest = line;
    std::iter::from_fn(move || {
        let (first, others) = rest.split_first()?;
        let continues = |byte: &&u8| match first {
            0xe0.. => matches!(byte, 0x80..0xc0),
            _ if in_word(first) => in_word(byte),
            _ => first.is_ascii_whitespace() && byte.is_ascii_whitespace(),
        };
        rest.split_off(..=others.iter().take_while(continues).count())
    })
}
