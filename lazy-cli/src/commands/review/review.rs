//! `lazy review`

use std::io::{self, IsTerminal};

use lazy_core::TaskCode;
use lazy_core::internal::frontend::Action;

use crate::session::Session;
use crate::tui;
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

/// Review tasks in the terminal: read, comment, sign off and accept
///
/// Press ? to list the keys. Colours follow the terminal's background. If the terminal does not
/// report its background, set LAZY_THEME=dark or LAZY_THEME=light.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task to open [default: the one whose worktree this is, else the inbox]
    task: Option<TaskCode>,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    session.actor.may(Action::Decide, None)?;
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        let message = "`lazy review` needs a terminal, but stdin or stdout is not one. `lazy show` and `lazy diff` work anywhere.";
        return Err(Failure::Error("no-terminal", message.into()));
    }
    let task = match args.task {
        Some(code) => Some(code),
        None => session.project.tasks().task_here()?,
    };
    tui::run(ui, session, task)
}
