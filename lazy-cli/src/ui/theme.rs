//! The colours of code, which depend on the terminal's background.

use std::env;
use std::io::{self, IsTerminal};
use std::time::Duration;

use anstyle::{Ansi256Color, AnsiColor, Color, Effects, RgbColor, Style};
use lazy_core::internal::frontend::{Piece, RowKind, Token};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

use super::Ui;
use super::styled::{DIM, GREEN, PLAIN, RED};

#[derive(Clone, Copy, Debug, Default)]
pub struct Theme {
    /// `None` if the background is not known. Only the terminal's own palette is then used.
    dark: Option<bool>,
    true_colour: bool,
}

impl Ui {
    pub fn theme(&self) -> Theme {
        if !self.colour() {
            return Theme::default();
        }
        let dark = match env::var("LAZY_THEME").as_deref() {
            Ok("dark") => Some(true),
            Ok("light") => Some(false),
            _ => background_is_dark(),
        };
        let true_colour = matches!(env::var("COLORTERM").as_deref(), Ok("truecolor" | "24bit"));
        Theme { dark, true_colour }
    }
}

/// Queries the terminal. A terminal that cannot answer says so at once, so the timeout is only for
/// slow connections.
fn background_is_dark() -> Option<bool> {
    let mut options = QueryOptions::default();
    options.timeout = Duration::from_millis(500);
    let mode = io::stdin()
        .is_terminal()
        .then(|| terminal_colorsaurus::theme_mode(options))?;
    Some(mode.ok()? == ThemeMode::Dark)
}

impl Theme {
    /// The background of a row, or of its changed `words`.
    pub fn row_background(self, kind: RowKind, words: bool) -> Option<Color> {
        let (indexed, [_, red, green, blue]) = match (self.dark?, kind, words) {
            (_, RowKind::Context, _) => return None,
            (true, RowKind::Added, false) => (22, 0x12_30_1c_u32.to_be_bytes()),
            (true, RowKind::Added, true) => (28, 0x1c_5a_2e_u32.to_be_bytes()),
            (true, RowKind::Removed, false) => (52, 0x3c_16_1a_u32.to_be_bytes()),
            (true, RowKind::Removed, true) => (88, 0x7a_24_2a_u32.to_be_bytes()),
            (false, RowKind::Added, false) => (194, 0xe2_f8_e6_u32.to_be_bytes()),
            (false, RowKind::Added, true) => (157, 0xae_ea_ba_u32.to_be_bytes()),
            (false, RowKind::Removed, false) => (224, 0xfe_e9_e7_u32.to_be_bytes()),
            (false, RowKind::Removed, true) => (217, 0xfb_c2_be_u32.to_be_bytes()),
        };
        Some(match self.true_colour {
            true => RgbColor(red, green, blue).into(),
            false => Ansi256Color(indexed).into(),
        })
    }

    /// The style of a row's sign and numbers.
    pub fn sign(self, kind: RowKind) -> Style {
        match kind {
            RowKind::Context => DIM,
            RowKind::Removed => RED,
            RowKind::Added => GREEN,
        }
    }

    pub fn piece(self, piece: &Piece, kind: RowKind) -> Style {
        let style = match (self.dark, kind) {
            (Some(_), _) | (_, RowKind::Context) => PLAIN,
            // Without a background colour to distinguish them, removed rows are red instead of
            // syntax-coloured.
            (None, RowKind::Removed) => RED,
            (None, RowKind::Added) => GREEN,
        };
        let ink = piece
            .token
            .filter(|_| style != RED)
            .and_then(|token| self.ink(token));
        let style = style.fg_color(ink.or(style.get_fg_color()));
        match (
            piece.escaped,
            piece.changed,
            self.row_background(kind, true),
        ) {
            (true, ..) => RED | Effects::INVERT | Effects::BOLD,
            (_, false, _) => style,
            (_, true, None) => style.invert(),
            (_, true, row_background) => style.bg_color(row_background),
        }
    }

    fn ink(self, token: Token) -> Option<Color> {
        let (on_dark, on_light, on_either) = match token {
            Token::Comment => (250, 240, None),
            Token::Keyword => (219, 90, Some(AnsiColor::Magenta)),
            Token::Function => (153, 25, Some(AnsiColor::Blue)),
            Token::Type => (123, 23, Some(AnsiColor::Cyan)),
            Token::String => (229, 58, Some(AnsiColor::Yellow)),
            Token::Constant | Token::Number => (216, 124, Some(AnsiColor::Cyan)),
            Token::Property => return None,
        };
        match self.dark {
            Some(dark) => Some(Ansi256Color(if dark { on_dark } else { on_light }).into()),
            None => on_either.map(Color::from),
        }
    }
}
