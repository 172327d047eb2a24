//! The terminal. Results go to stdout and all else to stderr, and no text that passes through here
//! reaches either as an escape sequence.

mod diff;
pub mod done;
mod excerpt;
pub mod failure;
pub mod findings;
pub mod folds;
pub mod inbox;
pub mod input;
pub mod log;
mod markdown;
pub mod opinion;
mod page;
mod pager;
mod progress;
pub mod pull_request;
pub mod queue;
pub mod report;
pub mod rounds;
pub mod sizes;
pub mod styled;
pub mod talk;
mod theme;
pub mod watching;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
pub use diff::Painter;
pub use excerpt::Excerpt;
use lazy_core::internal::frontend::text::{visible, visible_json};
pub use markdown::Prose;
pub use page::Page;
pub use pager::Pager;
pub use progress::{Meter, cancel_on_signals, stop_on_background_reads};
pub use theme::Theme;

use self::failure::{Outcome, unwritten};

/// Where a command's output goes.
#[derive(Debug)]
pub struct Ui;

impl Ui {
    /// Prints a line of the result.
    pub fn say(&self, line: impl Display) -> Outcome {
        self.bytes(format!("{}\n", visible(&line.to_string())).as_bytes())
    }

    /// Prints the result as JSON.
    pub fn json(&self, value: &impl serde::Serialize) -> Outcome {
        let text = serde_json::to_string_pretty(value).map_err(|error| unwritten(error.into()))?;
        self.say(visible_json(&text))
    }

    /// Writes to stdout unchanged. The caller has made sure that this is safe there.
    pub fn bytes(&self, bytes: &[u8]) -> Outcome {
        let mut out = io::stdout().lock();
        out.write_all(bytes)
            .and_then(|()| out.flush())
            .map_err(unwritten)
    }

    /// Prints a message to stderr.
    pub fn tell(&self, message: impl Display) {
        self.aside("", Style::new(), &message);
    }

    pub fn note(&self, message: impl Display) {
        self.aside("note: ", AnsiColor::Cyan.on_default().bold(), &message);
    }

    pub fn warn(&self, message: impl Display) {
        self.aside("warning: ", AnsiColor::Yellow.on_default().bold(), &message);
    }

    pub fn error(&self, message: impl Display) {
        self.aside("error: ", AnsiColor::Red.on_default().bold(), &message);
    }

    fn aside(&self, label: &str, style: Style, message: &dyn Display) {
        let line = format!("{style}{label}{style:#}{}\n", visible(&message.to_string()));
        // If stderr is closed, there is nowhere to report that.
        let _ = anstream::stderr().write_all(line.as_bytes());
    }

    /// Whether a person is there to answer a question.
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks a yes/no question. Any answer other than yes means no.
    pub fn confirm(&self, question: &str) -> bool {
        let _ = write!(io::stderr(), "{question} [y/N] ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok()
            && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }
}
