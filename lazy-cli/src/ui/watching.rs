//! Output that is kept up to date: redrawn on a terminal, and printed again anywhere else.

use std::time::Duration;
use std::{io, thread};

use lazy_core::Cancel;
use lazy_core::internal::frontend::text::{count, visible_json};

use super::failure::{Outcome, unwritten};
use super::styled::{DIM, Line, line};
use super::{Ui, cancel_on_signals};

/// A pause is this many ticks, so that Ctrl-C ends it soon.
const TICKS: usize = 20;
const TICK: Duration = Duration::from_millis(50);

const ALTERNATE_SCREEN: &str = "\x1b[?1049h";
const MAIN_SCREEN: &str = "\x1b[?1049l";
const CLEAR: &str = "\x1b[H\x1b[J";

pub struct Watching<'a> {
    ui: &'a Ui,
    redraws: bool,
    cancel: Cancel,
    shown: String,
}

impl<'a> Watching<'a> {
    pub fn start(ui: &'a Ui, as_json: bool) -> Outcome<Self> {
        let (cancel, redraws) = (cancel_on_signals(), !as_json && ui.width().is_some());
        if redraws {
            ui.bytes(ALTERNATE_SCREEN.as_bytes())?;
        }
        Ok(Self {
            ui,
            redraws,
            cancel,
            shown: String::new(),
        })
    }

    /// How many lines fit above the cursor, if this is a terminal.
    pub fn room(&self) -> Option<usize> {
        let height = rustix::termios::tcgetwinsize(io::stdout()).ok()?.ws_row;
        (self.redraws && height > 2).then(|| usize::from(height) - 1)
    }

    /// The last lines give way if not all fit.
    pub fn lines(&mut self, mut lines: Vec<Line>) -> Outcome {
        if let Some(room) = self.room().filter(|&room| lines.len() > room) {
            let hidden = lines.drain(room - 1..).count();
            lines.push(line(format!("... and {}", count(hidden, "more line")), DIM));
        }
        let (mut text, colour) = (String::new(), self.ui.colour());
        lines.iter().for_each(|line| line.print(&mut text, colour));
        match self.redraws {
            true => self.show(format!("{CLEAR}{text}")),
            false => self.show(text + "\n"),
        }
    }

    /// Each value takes one line.
    pub fn json(&mut self, value: &impl serde::Serialize) -> Outcome {
        let text = serde_json::to_string(value).map_err(|error| unwritten(error.into()))?;
        self.show(format!("{}\n", visible_json(&text)))
    }

    fn show(&mut self, text: String) -> Outcome {
        if text != self.shown {
            self.ui.bytes(text.as_bytes())?;
            self.shown = text;
        }
        Ok(())
    }

    /// Waits a second. Returns whether to go on.
    pub fn pause(&self) -> bool {
        (0..TICKS).all(|_| {
            thread::sleep(TICK);
            !self.cancel.is_cancelled()
        })
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        if self.redraws {
            let _ = self.ui.bytes(MAIN_SCREEN.as_bytes());
        }
    }
}
