//! A diff's rows as markup.

use std::collections::BTreeMap;

use lazy_core::Side;
use lazy_core::internal::frontend::{Block, Canvas, Piece, Row, RowKind, Token, text};
use maud::{Markup, html};

use super::layout::{Content, Layout, Pair, Stretch};

/// A stretch with more pieces than this loses its colour, and with more still its word marks, so
/// that generated code cannot fill the page with elements.
const MOST_PIECES: usize = 1200;

pub fn stretch(canvas: &Canvas<'_>, layout: &Layout, stretch: &Stretch) -> Markup {
    let (mut rows, pairs): (BTreeMap<usize, Row>, Vec<Pair>) = match &stretch.content {
        Content::Heading(_) | Content::Label(..) | Content::Packages(..) | Content::Alert(_) => {
            Default::default()
        }
        Content::Rows(block, pairs) => (
            rows_of(canvas, &layout.blocks[*block], pairs),
            pairs.clone(),
        ),
        Content::Context(lines) => {
            let lines = lines.start..=lines.end - 1;
            let rows = canvas.diff.lines(Side::New, lines, &canvas.colours);
            let pairs = (0..rows.len()).map(|row| [Some(row); 2]).collect();
            (rows.into_iter().enumerate().collect(), pairs)
        }
    };
    for plainer in [
        |p: &mut Piece| p.token = None,
        |p: &mut Piece| p.changed = false,
    ] {
        if rows.values().map(|row| row.pieces.len()).sum::<usize>() > MOST_PIECES {
            rows.values_mut().for_each(|row| restyle(row, plainer));
        }
    }
    html! {
        @for pair in pairs {
            @let [left, right] = pair.map(|row| rows.get(&row?));
            @if layout.split {
                .pair { (half(left, Side::Old)) (half(right, Side::New)) }
            } @else if let Some(row) = left {
                (line(row, row.old, row.new, &[Side::Old, Side::New]))
            }
        }
    }
}

/// The rows that `pairs` name, by their index. The two columns may be far apart in the block.
fn rows_of(canvas: &Canvas<'_>, block: &Block, pairs: &[Pair]) -> BTreeMap<usize, Row> {
    let mut wanted: Vec<usize> = pairs.iter().flatten().flatten().copied().collect();
    wanted.sort_unstable();
    wanted.dedup();
    let runs = wanted.chunk_by(|a, b| a + 1 == *b);
    runs.flat_map(|run| (run[0]..).zip(canvas.rows(block, run[0]..run[0] + run.len())))
        .collect()
}

/// Changes each piece, and joins those that then look alike.
fn restyle(row: &mut Row, change: fn(&mut Piece)) {
    row.pieces.iter_mut().for_each(change);
    row.pieces.dedup_by(|next, kept| {
        let style = |piece: &Piece| (piece.token, piece.changed, piece.escaped);
        let alike = style(next) == style(kept);
        if alike {
            kept.text.push_str(&next.text);
        }
        alike
    });
}

fn half(row: Option<&Row>, side: Side) -> Markup {
    match (row, side) {
        (None, _) => html! { .row.blank {} },
        (Some(row), Side::Old) => line(row, row.old, None, &[side]),
        (Some(row), Side::New) => line(row, None, row.new, &[side]),
    }
}

/// The numbers are drawn from attributes, so that copying code does not copy them.
fn line(row: &Row, old: Option<u32>, new: Option<u32>, gutters: &[Side]) -> Markup {
    let gone = row.old.is_none() && row.new.is_none();
    html! {
        .row.added[row.kind == RowKind::Added].removed[row.kind == RowKind::Removed].seen[row.seen].moved[row.moved].dim[row.dim]
            data-line=(new.or(old).unwrap_or_default()) data-old=[old] data-new=[new] {
            @for side in gutters {
                @match side {
                    Side::Old => i.old data-n=[old] {},
                    Side::New => i data-n=[new] {},
                }
            }
            code {
                @if let Some(cut) = row.cut_before {
                    small { "cut: " (text::size(cut.into())) " unchanged" button type="button" data-whole { "Show all" } }
                }
                @for piece in &row.pieces { (self::piece(piece)) }
                @if let Some(cut) = row.cut {
                    small { "cut: " (text::size(cut.into())) " more on this line" @if !gone { button type="button" data-whole { "Show all" } } }
                }
                @if let Some(ending) = row.ending { small { (ending.label()) } }
                @if gone { small { @if row.moved { "before the move" } @else { "removed since you read it" } } }
            }
        }
    }
}

fn piece(piece: &Piece) -> Markup {
    let colour = piece.token.map(|token| match token {
        Token::Comment => "t-comment",
        Token::Constant | Token::Number => "t-constant",
        Token::Function => "t-function",
        Token::Keyword => "t-keyword",
        Token::Property => "t-property",
        Token::String => "t-string",
        Token::Type => "t-type",
    });
    let class = if piece.escaped {
        Some("escaped")
    } else {
        colour
    };
    html! {
        @if piece.changed {
            mark class=[class] { (piece.text) }
        } @else if let Some(class) = class {
            span class=(class) { (piece.text) }
        } @else {
            (piece.text)
        }
    }
}
