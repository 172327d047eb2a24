//! The text of a block that may have moved, with what its file's syntax says of each line.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::guards::{Guards, hash, starting};
use super::{Candidate, weight};
use crate::diff::edits::counterpart;
use crate::diff::version::Version;
use crate::diff::{Definition, Digest, FileDiff, Side, Span, Token};

/// A larger file is parsed in parts, and a string that crosses two of them may be missed.
const MAX_EXACT_BYTES: usize = 128 << 10;

/// How far above a definition an attribute is looked for.
const MAX_LINES_ABOVE: usize = 64;

/// What a parser finds in one side of a file.
#[derive(Default)]
pub(crate) struct Parsed {
    pub spans: Vec<Span>,
    pub definitions: Vec<Definition>,
}

/// A function, or a type apart from its methods. A nested function is part of the outer one.
#[derive(Debug)]
pub(super) struct Item {
    pub definition: Definition,
    /// A digest of the attributes, decorators, modifiers and directives above its name.
    pub attributes: Digest,
    /// For an item of the old side: where those of the new side start that have its unchanged
    /// lines.
    pub continued_in: HashSet<u32>,
}

impl Item {
    pub fn start(&self) -> u32 {
        *self.definition.lines.start()
    }
}

pub(super) struct Line {
    bytes: Range<usize>,
    /// The edit of its file that contains it, by its first old line. `None` if it is unchanged.
    pub edit: Option<usize>,
    /// The string or comment that an earlier line opened, and that this one continues.
    pub inside: Option<Token>,
    pub is_comment: bool,
    pub item: Option<Arc<Item>>,
    /// A hash of its [guards](super::guards), and one of those that do not move with the block.
    pub guards: [u64; 2],
    /// A hash of where its definition stands among those of the same name. 0 if there is no other.
    pub rank: u64,
    /// Whether its item goes on below the block, with code that did not change.
    pub has_more_below: bool,
}

/// One end of a [`Candidate`], with the changed blank lines around it.
pub(crate) struct Block {
    pub(super) file: usize,
    /// The index of its first line in the file.
    pub(super) start: usize,
    pub(super) lines: Vec<Line>,
    /// Those of `lines` that are the candidate's own.
    pub(super) inner: Range<usize>,
    /// Whether the syntax of its file is known.
    pub(super) is_parsed: bool,
    /// Whether every string in its file is known, so that any other whitespace means nothing.
    pub(super) is_exact: bool,
    text: Vec<u8>,
}

impl Block {
    /// The ends in `diff` of those of `candidates` that are `wanted`, each as the index of a
    /// candidate and a side. `parse` is called at most once for a side.
    pub fn read(
        diff: &FileDiff<'_>,
        candidates: &[Candidate],
        wanted: &[(usize, Side)],
        parse: impl Fn(Side) -> Parsed,
    ) -> Vec<(usize, Side, Self)> {
        let wanted = wanted.iter().copied();
        let wanted = Vec::from_iter(wanted.filter(|&(at, _)| !is_in_place(diff, &candidates[at])));
        let mut sides = [Side::Old, Side::New].map(|side| {
            let is_wanted = wanted.iter().any(|&(_, its)| its == side);
            Outline::new(diff, side, is_wanted.then(|| parse(side)))
        });
        let [old, new] = &mut sides;
        old.follow(diff, new);
        let sides = sides.map(|mut outline| {
            let items = Vec::from_iter(outline.items.drain(..).map(Arc::new));
            (outline, items)
        });
        let block = |(at, side): (usize, Side)| {
            let (outline, items) = &sides[side as usize];
            let (file, lines) = candidates[at].0[side as usize].clone();
            (at, side, outline.block(diff, items, file, lines))
        };
        wanted.into_iter().map(block).collect()
    }

    /// The line at `at`, with its terminator.
    pub(super) fn text(&self, at: usize) -> &[u8] {
        &self.text[self.lines[at].bytes.clone()]
    }

    /// Whether the line at `at` is blank, and neither in a string nor the end of a continued line.
    pub(super) fn is_spacing(&self, at: usize) -> bool {
        self.text(at).trim_ascii().is_empty()
            && self.lines[at].inside != Some(Token::String)
            && !(at > 0 && self.text(at - 1).trim_ascii_end().ends_with(b"\\"))
    }
}

fn edit_of(diff: &FileDiff<'_>, side: Side, line: usize) -> Option<usize> {
    Some(counterpart(&diff.edits, side, line).err()?.old.start)
}

/// Whether the added block stands where the removed one did, as after a change of indentation.
fn is_in_place(diff: &FileDiff<'_>, Candidate([old, new]): &Candidate) -> bool {
    let edits = |side, lines: &Range<usize>| {
        let mut edits = lines.clone().filter_map(|line| edit_of(diff, side, line));
        (edits.next(), edits.next_back())
    };
    old.0 == new.0 && edits(Side::Old, &old.1) == edits(Side::New, &new.1)
}

/// One side of a file, parsed.
struct Outline {
    side: Side,
    spans: Vec<Span>,
    items: Vec<Item>,
    /// The index of each line's item.
    item_at: Vec<Option<u32>>,
    guards: Guards,
    ranks: Vec<u64>,
}

impl Outline {
    fn new(diff: &FileDiff<'_>, side: Side, parsed: Option<Parsed>) -> Self {
        let is_wanted = parsed.is_some();
        let (version, Parsed { spans, definitions }) =
            (diff.version(side), parsed.unwrap_or_default());
        let (mut items, mut item_at) = (Vec::new(), vec![None; version.line_count()]);
        let names = definitions.iter().map(|it| it.name_line as usize - 1);
        let names: HashSet<usize> = names.collect();
        for definition in definitions {
            let lines = version.indexes(&definition.lines);
            let is_nested = matches!(item_at.get(lines.start), Some(Some(_)));
            if is_nested && definition.owner.is_none() {
                continue;
            }
            let above = lines.start..lines.end.min(definition.name_line as usize - 1);
            let above = lines_that_apply(version, lines.start).chain(above);
            item_at[lines].fill(Some(items.len() as u32));
            items.push(Item {
                attributes: Digest::of_parts(above.map(|line| version.line(line).trim_ascii())),
                continued_in: HashSet::new(),
                definition,
            });
        }
        let mut outline = Self {
            side,
            spans,
            ranks: ranks(version, &items),
            items,
            item_at,
            guards: Guards::default(),
        };
        if is_wanted {
            let token_at = |byte| outline.span_at(byte).map(|span| span.token);
            outline.guards = Guards::new(version, token_at, &names);
        }
        outline
    }

    /// Records which items of `new` continue those of this, the old side.
    fn follow(&mut self, diff: &FileDiff<'_>, new: &Self) {
        for (line, item) in self.item_at.iter().enumerate() {
            let there = counterpart(&diff.edits, Side::Old, line).ok();
            let there = there.and_then(|there| *new.item_at.get(there)?);
            if let Some((here, there)) = item.zip(there)
                && weight(diff.old.line(line)) > 0
            {
                let continued_in = &mut self.items[here as usize].continued_in;
                continued_in.insert(new.items[there as usize].start());
            }
        }
    }

    fn span_at(&self, byte: usize) -> Option<&Span> {
        let next = self.spans.partition_point(|span| span.range().end <= byte);
        self.spans
            .get(next)
            .filter(|span| span.range().start <= byte)
    }

    fn block(
        &self,
        diff: &FileDiff<'_>,
        items: &[Arc<Item>],
        file: usize,
        lines: Range<usize>,
    ) -> Block {
        let (side, version) = (self.side, diff.version(self.side));
        let is_blank = |&line: &usize| {
            version.line(line).trim_ascii().is_empty() && edit_of(diff, side, line).is_some()
        };
        let before = (0..lines.start).rev().take_while(is_blank).count();
        let after = (lines.end..version.line_count()).take_while(is_blank);
        let inner = before..before + lines.len();
        let lines = lines.start - before..lines.end + after.count();
        let bytes = diff.bytes_of(side, lines.clone());
        let moves_too = |line: usize| lines.contains(&line) && edit_of(diff, side, line).is_some();
        let owners = self.item_at[lines.clone()].iter().flatten();
        let end_of = |&item: &u32| *items[item as usize].definition.lines.end() as usize;
        let below = lines.end
            ..owners
                .map(end_of)
                .max()
                .unwrap_or(0)
                .min(version.line_count());
        let unchanged = (below.into_iter())
            .find(|&line| weight(version.line(line)) > 0 && edit_of(diff, side, line).is_none());
        let line = |index| {
            let (start, text) = (version.offset(index), version.line(index));
            let opened = start.checked_sub(1).and_then(|byte| self.span_at(byte));
            // A line comment may include its newline.
            let opened = opened.filter(|span| match span.token {
                Token::String => true,
                Token::Comment => span.range().end > start && !starts_line_comment(text),
                _ => false,
            });
            let first = self.span_at(start + text.len() - text.trim_ascii_start().len());
            let end = start + text.trim_ascii_end().len();
            Line {
                bytes: start - bytes.start..start - bytes.start + text.len(),
                edit: edit_of(diff, side, index),
                inside: opened.map(|span| span.token),
                is_comment: first
                    .is_some_and(|it| it.token == Token::Comment && it.range().end >= end),
                item: self.item_at[index].map(|item| Arc::clone(&items[item as usize])),
                guards: [
                    self.guards.of(index, |_| false),
                    self.guards.of(index, moves_too),
                ],
                rank: self.ranks[index],
                has_more_below: (self.item_at[index].zip(unchanged))
                    .is_some_and(|(item, line): (u32, usize)| line < end_of(&item)),
            }
        };
        Block {
            file,
            start: lines.start,
            inner,
            lines: lines.clone().map(line).collect(),
            is_parsed: !self.spans.is_empty(),
            is_exact: !self.spans.is_empty() && version.text.len() <= MAX_EXACT_BYTES,
            text: version.text[bytes.clone()].to_vec(),
        }
    }
}

/// The lines above `start` that apply to whatever is defined there, however far above they are.
fn lines_that_apply(version: &Version<'_>, start: usize) -> impl Iterator<Item = usize> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        starting(
            r"#\[|@\w[^;]*$|template\b[^;]*$|(?:(?:export|default|pub|async|unsafe|static|public|private|protected)\b *)+$",
        )
    });
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| starting(r"//|/\*|\*|#(?: |$)"));
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        starting(
            r"\W*(?:@ts-|go:|export \w+$|(?i:nolint|noinspection|nosemgrep)|[\w-]+[-: ]+(?:ignore|disable)\b)",
        )
    });
    let text = |line: usize| version.line(line).trim_ascii();
    let above = (start.saturating_sub(MAX_LINES_ABOVE)..start.min(version.line_count())).rev();
    let is_between = move |line| text(line).is_empty() || COMMENT.is_match(text(line));
    (above.take_while(move |&line| is_between(line) || PREFIX.is_match(text(line))))
        .filter(move |&line| !is_between(line) || DIRECTIVE.is_match(text(line)))
}

/// The [`Line::rank`] of each line. In many languages the last definition of a name is the one used.
fn ranks(version: &Version<'_>, items: &[Item]) -> Vec<u64> {
    let mut by_name: HashMap<_, Vec<&Definition>> = HashMap::new();
    let definitions = items.iter().map(|item| &item.definition);
    for it in definitions.filter(|it| it.implements.is_none()) {
        by_name.entry((&it.owner, &it.name)).or_default().push(it);
    }
    let mut ranks = vec![0_u64; version.line_count()];
    for same in by_name.values().filter(|same| same.len() > 1) {
        for (n, definition) in same.iter().enumerate() {
            let own = hash((n, same.len()));
            for rank in &mut ranks[version.indexes(&definition.lines)] {
                *rank = rank.wrapping_add(own);
            }
        }
    }
    ranks
}

/// Comments that touch are one span, so the second seems to be inside the first.
fn starts_line_comment(line: &[u8]) -> bool {
    line.starts_with(b"//")
}
