//! A diff's lines as every frontend draws them.

use std::ops::{Range, RangeInclusive};

use super::edits::counterpart;
use super::version::{Version, truncated, unterminated};
use super::words::{self, Pairing};
use super::{FileDiff, RowKind, Side, Span, Token};
use crate::base::text::{self, Unit};

/// A longer line is shortened, but only in its unchanged parts.
const MAX_ROW_BYTES: usize = 10_000;

/// How much of a cut line is kept on each side of its edit.
const AROUND_EDIT_BYTES: usize = 200;

/// The spans of each side's [text](FileDiff::text). The default has no colour.
#[derive(Clone, Copy, Debug, Default)]
pub struct Colours<'a> {
    pub old: &'a [Span],
    pub new: &'a [Span],
}

/// One line, without its terminator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub kind: RowKind,
    /// Its number on the old side, from 1.
    pub old: Option<u32>,
    /// Its number on the new side, from 1.
    pub new: Option<u32>,
    pub pieces: Vec<Piece>,
    /// How many unchanged bytes are left out at the start of a very long line.
    pub cut_before: Option<u32>,
    /// The same at its end.
    pub cut: Option<u32>,
    pub ending: Option<LineEnding>,
    /// Whether the person read this row in an earlier version. See [`SinceRead`](super::SinceRead).
    pub seen: bool,
    /// Whether it is a line of moved code as it was before the move. It is removed, and has no
    /// numbers.
    pub moved: bool,
    /// Whether it is a line of a fold, which is shown only as the context of an edit.
    pub dim: bool,
}

/// A [`Row`] without its text: enough to lay out far more rows than are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowShape {
    pub kind: RowKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    pub seen: bool,
}

/// A line ending that the reader should know of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnding {
    /// The file ends without a newline.
    NoNewline,
    /// CRLF, where that is part of the change.
    Crlf,
}

impl LineEnding {
    pub fn label(self) -> &'static str {
        match self {
            Self::NoNewline => "No newline at end of file",
            Self::Crlf => "CRLF",
        }
    }
}

/// A part of a row that is drawn in one style.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Safe to print on a terminal. It may contain tabs.
    pub text: String,
    pub token: Option<Token>,
    /// Whether this piece differs from the paired line on the other side.
    pub changed: bool,
    /// Whether this piece is an escape for an invisible character, as `<U+202E>`, or for an invalid
    /// byte, as `<E9>`.
    pub escaped: bool,
}

impl Row {
    /// The text of its pieces.
    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| &*piece.text).collect()
    }

    pub fn shape(&self) -> RowShape {
        RowShape {
            kind: self.kind,
            old: self.old,
            new: self.new,
            seen: self.seen,
        }
    }

    /// The line at `index`, with no numbers. See [`text::units`] for `lookalikes`.
    pub(super) fn of(
        kind: RowKind,
        version: &Version<'_>,
        index: usize,
        spans: &[Span],
        changed: &[Range<usize>],
        lookalikes: bool,
    ) -> Self {
        let line = version.line(index);
        let whole = unterminated(line);
        let shown = shown_part(kind, whole, changed);
        let left_out = |bytes: usize| (bytes > 0).then_some(bytes as u32);
        Self {
            kind,
            old: None,
            new: None,
            pieces: pieces(
                &whole[..shown.end],
                shown.start,
                version.offset(index),
                spans,
                changed,
                lookalikes,
            ),
            cut_before: left_out(shown.start),
            cut: left_out(whole.len() - shown.end),
            ending: (whole.len() == line.len()).then_some(LineEnding::NoNewline),
            seen: false,
            moved: false,
            dim: false,
        }
    }
}

/// The bytes of `line` that its row shows. With no `changed` ranges, all of a changed line is new.
fn shown_part(kind: RowKind, line: &[u8], changed: &[Range<usize>]) -> Range<usize> {
    let boundary = |at| truncated(line, at).len();
    match changed {
        _ if line.len() <= MAX_ROW_BYTES => 0..line.len(),
        _ if kind == RowKind::Context => 0..boundary(MAX_ROW_BYTES),
        [edit] => {
            boundary(edit.start.saturating_sub(AROUND_EDIT_BYTES))
                ..boundary(edit.end + AROUND_EDIT_BYTES)
        }
        _ => 0..line.len(),
    }
}

impl FileDiff<'_> {
    /// The line that opens the function around the hunk at `index`, by git's default rule.
    pub fn heading(&self, index: usize) -> Option<String> {
        let pieces = pieces(
            self.heading_bytes(self.hunks.get(index)?)?,
            0,
            0,
            &[],
            &[],
            false,
        );
        Some(pieces.into_iter().map(|piece| piece.text).collect())
    }

    /// Those of `rows` that the hunk at `index` has. The index counts hunks, not marks.
    pub fn hunk_rows(&self, index: usize, rows: Range<usize>, colours: &Colours<'_>) -> Vec<Row> {
        let Some(hunk) = self.hunks.get(index) else {
            return Vec::new();
        };
        let mut pairing: Option<(usize, Pairing<'_>)> = None;
        let places = self.places(hunk).skip(rows.start).take(rows.len());
        let rows = places.map(|place| {
            let (side, index) = match place.kind {
                RowKind::Removed => (Side::Old, place.old),
                RowKind::Added => (Side::New, place.new),
                RowKind::Context => {
                    return self.row(Side::New, place.new, Some(place.old), None, colours);
                }
            };
            pairing.take_if(|(edit, _)| *edit != place.edit);
            let (_, pairing) = pairing.get_or_insert_with(|| {
                (
                    place.edit,
                    Pairing::new(&self.old, &self.new, &self.edits[place.edit]),
                )
            });
            self.row(side, index, None, pairing.partner(side, index), colours)
        });
        rows.collect()
    }

    /// The shape of each row of the hunk at `index`.
    pub fn hunk_shapes(&self, index: usize) -> Vec<RowShape> {
        let places = self.hunks.get(index).into_iter();
        let shapes = places.flat_map(|hunk| self.places(hunk)).map(|place| {
            let number = |index: usize, lacking| (place.kind != lacking).then(|| index as u32 + 1);
            RowShape {
                kind: place.kind,
                old: number(place.old, RowKind::Added),
                new: number(place.new, RowKind::Removed),
                seen: false,
            }
        });
        shapes.collect()
    }

    /// Those of `lines` that `side` has. An unchanged line has both its numbers; a changed one is
    /// removed or added, without word marks.
    pub fn lines(&self, side: Side, lines: RangeInclusive<u32>, colours: &Colours<'_>) -> Vec<Row> {
        let rows = self.version(side).indexes(&lines).map(|index| {
            let other = counterpart(&self.edits, side, index).ok();
            self.row(side, index, other, None, colours)
        });
        rows.collect()
    }

    /// `other` is the index of an unchanged line on the other side.
    fn row(
        &self,
        side: Side,
        index: usize,
        other: Option<usize>,
        partner: Option<&[u8]>,
        colours: &Colours<'_>,
    ) -> Row {
        let (kind, spans, numbers) = match side {
            Side::Old => (RowKind::Removed, colours.old, [Some(index), other]),
            Side::New => (RowKind::Added, colours.new, [other, Some(index)]),
        };
        let kind = other.map_or(kind, |_| RowKind::Context);
        let line = self.version(side).line(index);
        let changed = partner.map_or_else(Vec::new, |partner| words::changed(side, line, partner));
        let has_escapes = || text::has_escapes(&self.old.text) || text::has_escapes(&self.new.text);
        let lookalikes = text::has_lookalike(line) && *self.has_escapes.get_or_init(has_escapes);
        let mut row = Row::of(kind, self.version(side), index, spans, &changed, lookalikes);
        [row.old, row.new] = numbers.map(|index| index.map(|index| index as u32 + 1));

        let was_and_is_crlf = match partner {
            Some(partner) => partner.ends_with(b"\r\n"),
            None => !(self.old.text.is_empty() || self.old.has_bare_lf || self.new.has_bare_lf),
        };
        if kind != RowKind::Context && line.ends_with(b"\r\n") && !was_and_is_crlf {
            row.ending = Some(LineEnding::Crlf);
        }
        row
    }
}

/// The pieces of `line` from the byte `at` on. `spans` count from the start of the file, where
/// `line` is at `offset`; `changed` from the line's.
fn pieces(
    line: &[u8],
    mut at: usize,
    offset: usize,
    spans: &[Span],
    mut changed: &[Range<usize>],
    lookalikes: bool,
) -> Vec<Piece> {
    let mut spans = &spans[spans.partition_point(|span| span.range().end <= offset)..];
    let mut pieces: Vec<Piece> = Vec::new();
    for unit in text::units(&line[at..], lookalikes) {
        let end = at + unit.size();
        while spans.first().is_some_and(|s| s.range().end <= offset + at) {
            spans = &spans[1..];
        }
        while changed.first().is_some_and(|range| range.end <= at) {
            changed = &changed[1..];
        }
        let span = spans
            .first()
            .filter(|span| span.range().start <= offset + at);
        let style @ (token, changed, escaped) = (
            span.map(|span| span.token),
            changed.first().is_some_and(|range| range.start < end),
            !matches!(unit, Unit::Plain(_)),
        );
        if pieces
            .last()
            .is_none_or(|p| (p.token, p.changed, p.escaped) != style)
        {
            pieces.push(Piece {
                text: String::new(),
                token,
                changed,
                escaped,
            });
        }
        let last = pieces.len() - 1;
        unit.push_to(&mut pieces[last].text);
        at = end;
    }
    pieces.shrink_to_fit();
    pieces
}
