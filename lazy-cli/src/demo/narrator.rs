//! The demo's narration, styled differently from the commands' output.

use std::cell::Cell;

use lazy_core::internal::frontend::text::shorten;

use crate::ui::Ui;
use crate::ui::failure::Outcome;
use crate::ui::styled::{BOLD, CYAN, DIM, Line, MAGENTA, PLAIN, line};

/// Narration is wrapped to fit the narrowest usual terminal.
const WIDTH: usize = 80;

/// Who is speaking. An empty line separates speakers, but not an agent's steps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Voice {
    Nobody,
    Narrator,
    Agent,
}

pub struct Narrator<'a> {
    ui: &'a Ui,
    last: Cell<Voice>,
}

impl<'a> Narrator<'a> {
    pub fn new(ui: &'a Ui) -> Self {
        Self {
            ui,
            last: Cell::new(Voice::Nobody),
        }
    }

    pub fn say(&self, text: &str) -> Outcome {
        self.print(Voice::Narrator, Line::sentence(text, CYAN).wrap(WIDTH))
    }

    pub fn scene(&self, title: &str) -> Outcome {
        self.print(Voice::Narrator, [line(format!("── {title}"), CYAN.bold())])
    }

    /// Shows a command that is about to run.
    pub fn command(&self, typed: &str) -> Outcome {
        self.print(Voice::Narrator, [line("$ ", DIM).add(typed, BOLD)])
    }

    /// Shows a step of the agent's, with as much of `detail` as fits.
    pub fn agent(&self, action: &str, detail: &str) -> Outcome {
        let step = line("agent ", MAGENTA).add(format!("{action} "), PLAIN);
        let detail = shorten(detail, WIDTH - 1 - step.width());
        self.print(Voice::Agent, [step.add(detail, DIM)])
    }

    /// Lists commands to try, each with a comment that may be empty.
    pub fn suggest(&self, commands: &[(String, &str)]) -> Outcome {
        let lines = commands.iter().map(|(command, comment)| {
            let typed = line(format!("  {command}"), BOLD);
            if comment.is_empty() {
                typed
            } else {
                typed.pad(50).add(format!("# {comment}"), DIM)
            }
        });
        self.print(Voice::Narrator, lines)
    }

    fn print(&self, voice: Voice, lines: impl IntoIterator<Item = Line>) -> Outcome {
        let mut text = String::from(match (self.last.replace(voice), voice) {
            (Voice::Nobody, _) | (Voice::Agent, Voice::Agent) => "",
            _ => "\n",
        });
        for line in lines {
            line.print(&mut text, self.ui.colour());
        }
        self.ui.bytes(text.as_bytes())
    }
}
