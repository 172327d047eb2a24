//! Printing styled lines: through a pager on a terminal, and as plain text anywhere else.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use signal_hook::consts::SIGINT;

use super::styled::Line;
use super::{Page, Ui};
use crate::ui::failure::{Outcome, unwritten};

/// Stdout, or the pager in front of it. Dropping it waits for the person to leave the pager.
pub struct Pager {
    child: Option<Child>,
    colour: bool,
}

impl Ui {
    /// The width of the terminal, if stdout is one.
    pub fn width(&self) -> Option<usize> {
        let out = io::stdout();
        let columns = || rustix::termios::tcgetwinsize(&out).map_or(0, |size| size.ws_col);
        out.is_terminal().then(|| match columns() {
            0 => 80,
            columns => columns.into(),
        })
    }

    /// Whether stdout supports colour.
    pub fn colour(&self) -> bool {
        self.width().is_some()
            && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
    }

    /// Prints what `fill` writes.
    pub fn page(&self, fill: impl FnOnce(&mut Page)) -> Outcome {
        let mut page = Page::new(self.width());
        fill(&mut page);
        self.pager().print(&page.lines)
    }

    /// Prints a few lines without a pager.
    pub fn print(&self, lines: &[Line]) -> Outcome {
        let (child, colour) = (None, self.colour());
        Pager { child, colour }.print(lines)
    }

    pub fn pager(&self) -> Pager {
        Pager {
            child: self.width().and_then(|_| start()),
            colour: self.colour(),
        }
    }
}

/// Starts `$PAGER`, else `less`, if there is such a program.
fn start() -> Option<Child> {
    let pager = env::var("PAGER").unwrap_or_else(|_| "less".into());
    let program = pager.split_whitespace().next()?;
    // A shell starts even when its command does not, and the output would then be lost.
    let is_shell_syntax = program.contains(['=', '"', '\'', '$', '~']);
    if !is_shell_syntax && which::which(program).is_err() {
        return None;
    }
    let mut command = Command::new("sh");
    command.args(["-c", &pager]).stdin(Stdio::piped());
    for (name, default) in [("LESS", "FRX"), ("LESSCHARSET", "utf-8")] {
        command.env(name, env::var_os(name).unwrap_or_else(|| default.into()));
    }
    let child = command.spawn().ok()?;
    // Let the pager handle Ctrl-C. If lazy exited first, the shell and the pager would share the
    // terminal.
    let _ = signal_hook::flag::register(SIGINT, Arc::default());
    Some(child)
}

impl Pager {
    pub fn print(&mut self, lines: &[Line]) -> Outcome {
        let mut text = String::new();
        lines
            .iter()
            .for_each(|line| line.print(&mut text, self.colour));
        match self.child.as_mut().and_then(|child| child.stdin.as_mut()) {
            Some(pager) => pager.write_all(text.as_bytes()).map_err(unwritten),
            None => Ui.bytes(text.as_bytes()),
        }
    }
}

impl Drop for Pager {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            // This closes its stdin first.
            let _ = child.wait();
        }
    }
}
