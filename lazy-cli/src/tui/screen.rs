//! Taking the terminal over, painting styled lines on it, and giving it back.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;

use anstyle::Effects;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::style::{Color, Modifier, Style};

use crate::ui::styled::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

/// Dropping it restores the terminal, and so does a panic.
pub struct Screen {
    /// The terminal's own `drop` panics after a hang-up.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    colour: bool,
}

impl Screen {
    pub fn enter(colour: bool) -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout()));
        let screen = Self {
            terminal: ManuallyDrop::new(Terminal::new(backend)?),
            colour,
        };
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            // After a panic on another thread, the main one would draw over the shell.
            std::process::exit(101);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        Ok(screen)
    }

    /// Paints the lines that `frame` gives for the terminal's size.
    pub fn draw(&mut self, frame: impl FnOnce(Size) -> Vec<Line>) -> io::Result<()> {
        let colour = self.colour;
        self.terminal.draw(|canvas| {
            let area = canvas.area();
            let lines = frame(Size {
                width: area.width.into(),
                height: area.height.into(),
            });
            for (y, line) in (0..area.height).zip(lines) {
                let mut x = 0;
                for span in &line.spans {
                    let style = convert(span.style, colour);
                    (x, _) = canvas
                        .buffer_mut()
                        .set_stringn(x, y, &span.text, usize::MAX, style);
                }
            }
        })?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    // If this fails the terminal is gone, and needs no restoring.
    let _ = terminal::disable_raw_mode();
    let _ = execute!(
        io::stdout(),
        DisableBracketedPaste,
        LeaveAlternateScreen,
        Show
    );
}

fn convert(style: anstyle::Style, colour: bool) -> Style {
    let convert = |given: Option<anstyle::Color>| match given.filter(|_| colour)? {
        anstyle::Color::Ansi(named) => Some(Color::Indexed(named as u8)),
        anstyle::Color::Ansi256(indexed) => Some(Color::Indexed(indexed.0)),
        anstyle::Color::Rgb(rgb) => Some(Color::Rgb(rgb.0, rgb.1, rgb.2)),
    };
    let effects = [
        (Effects::BOLD, Modifier::BOLD),
        (Effects::DIMMED, Modifier::DIM),
        (Effects::ITALIC, Modifier::ITALIC),
        (Effects::UNDERLINE, Modifier::UNDERLINED),
        (Effects::INVERT, Modifier::REVERSED),
        (Effects::STRIKETHROUGH, Modifier::CROSSED_OUT),
    ];
    let effects = effects
        .into_iter()
        .filter(|(effect, _)| style.get_effects().contains(*effect));
    Style {
        fg: convert(style.get_fg_color()),
        bg: convert(style.get_bg_color()),
        add_modifier: effects.map(|(_, modifier)| modifier).collect(),
        ..Style::new()
    }
}
